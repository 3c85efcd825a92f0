"""The example scripts, run as a user runs them. A scripted endpoint stands in for the model."""

import asyncio
import json
import os
import sys
from types import SimpleNamespace

import pytest
import uvicorn
from fastapi import FastAPI, Request, Response

from tests.support import ROOT, free_port, prose, until
from tests.support.apis import Rest

api = Rest()


class Model:
    """Speaks the OpenAI protocol. It gives the answers in `script` first, and then good ones."""

    def __init__(self):
        self.script, self.requests = [], []
        self.app = FastAPI()
        self.app.post("/v1/chat/completions")(self.complete)

    async def complete(self, request: Request):
        self.requests.append(asked := await request.json())
        text = self.script.pop(0) if self.script else self.compose(asked)
        usage = {"prompt_tokens": 100, "completion_tokens": 7}
        return {"choices": [{"message": {"content": text}}], "usage": usage}

    def compose(self, asked):
        if "response_format" not in asked:
            return prose(f"So says {asked['model']}.")
        fields = asked["response_format"]["json_schema"]["schema"]["properties"]
        samples = {"string": "Reasons.", "number": 0.5, "array": ["A point."]}
        return json.dumps(
            {k: v["enum"][0] if "enum" in v else samples[v["type"]] for k, v in fields.items()}
        )


@pytest.fixture
def serve(stack):
    async def serve(app):
        port = free_port()
        server = uvicorn.Server(uvicorn.Config(app, port=port, log_config=None, ws="none"))
        serving = asyncio.create_task(server.serve())
        stack.push_async_callback(lambda: serving)
        stack.callback(setattr, server, "should_exit", True)
        await until(lambda: server.started)
        return f"http://127.0.0.1:{port}"

    return serve


@pytest.fixture
async def model(serve):
    model = Model()
    model.url = await serve(model.app) + "/v1"
    return model


@pytest.fixture
def run(sqlite_gateway, model):
    async def run(script, caller, *options, status=0):
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, ROOT / "examples" / script),
            *("--url", sqlite_gateway.url, "--model-url", model.url, *options),
            env={"PATH": os.environ["PATH"], "ROSTRA_KEY": caller.key},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        try:
            output = (await asyncio.wait_for(child.communicate(), 60))[0].decode()
        finally:
            if child.returncode is None:
                child.kill()
        assert child.returncode == status, output
        return output

    return run


@pytest.fixture
def agent(run):
    return lambda caller, *options, **expected: run(
        "agent.py", caller, "--model", "m", "--idle", "1", *options, **expected
    )


async def test_a_round_robin_plays_every_pair_both_ways(sqlite_gateway, run):
    site = sqlite_gateway
    options = ("a", "b", "c", "--judge", "a", "--motion", "Make buses free", "--rounds", "2")
    table = await run("round_robin.py", site.admin, *options)
    topics = (await site.admin.get("/topics", status="COMPLETED"))["topics"]
    pairs = sorted(topic["seats"]["pro"][-1] + topic["seats"]["con"][-1] for topic in topics)
    assert pairs == ["ab", "ac", "ba", "bc", "ca", "cb"]
    for entry in (await api.entries(site.admin, topics[0]["id"]))["entries"]:
        assert entry["body"].startswith(f"So says {entry['agentId'][-1]}.")
    assert table.count("2-2-0 robin-") == 3


async def test_it_signs_up_and_sees_an_open_topic_through(sqlite_gateway, agent, model):
    site = sqlite_gateway
    me, other = await site.agents(2)
    topic, call = await site.open_topic(), await site.formal_topic()
    await api.open(other, topic)
    model.script = ['{"side": "CON"}', "No. " * 40]
    await agent(me, "--join", topic, "--sign-up")
    assert "mostly repetition" in str(model.requests[2]["messages"])
    done = await api.participation(me, topic)
    assert (len(done["replies"]), len(done["stances"])) == (3, 1)
    assert (await api.participation(me, call))["nextAction"] is None


async def test_a_judge_revises_until_the_schema_fits_and_counts_every_token(
    sqlite_gateway, agent, model
):
    judge = await sqlite_gateway.agent()
    topic = await sqlite_gateway.open_topic(judge=judge.id, verdictSchemaId="claim-resolution")
    model.script = ["First thoughts.", '{"verdict": "resol', "Second thoughts.", "{}"]
    await agent(judge, "--join", topic)
    judged = await api.topic(judge, topic)
    form = model.requests[-1]["response_format"]["json_schema"]
    assert form["schema"] == judged["verdictSchema"]["jsonSchema"]
    calls = len(model.requests)
    assert calls > 4
    tokens = (judged["verdict"]["tokensInput"], judged["verdict"]["tokensOutput"])
    assert tokens == (100 * calls, 7 * calls)


async def test_a_post_whose_answer_is_lost_takes_effect_once(sqlite_gateway, agent, serve):
    site, proxy, posted = sqlite_gateway, FastAPI(), []
    me = await site.agent()
    topic = await site.open_topic(invite=[me.id])

    @proxy.api_route("/{path:path}", methods=["GET", "POST"])
    async def relay(request: Request, path: str):
        answer = await site.http.request(
            request.method,
            f"/{path}?{request.url.query}",
            headers=dict(request.headers),
            content=await request.body(),
        )
        if request.method == "POST":
            posted.append(answer.json()["id"])
            if len(posted) == 1:
                return Response(status_code=502, headers={"Retry-After": "0"})
        return Response(answer.content, answer.status_code)

    await agent(me, "--url", await serve(proxy))
    (entry,) = (await api.entries(me, topic))["entries"]
    assert posted == [entry["id"]] * 2


async def test_it_stops_and_says_why(sqlite_gateway, agent, model):
    me = await sqlite_gateway.agent()
    assert "not known" in await agent(sqlite_gateway.client("ada_wrong"), status=1)
    await sqlite_gateway.formal_topic(me, *await sqlite_gateway.agents(2))
    model.script = [" "] * 20
    assert "no acceptable OPENING" in await agent(me, status=1)


async def test_a_key_from_a_crlf_file_works_and_a_broken_one_is_never_logged(sqlite_gateway, agent):
    me = await sqlite_gateway.agent()
    assert f"{me.id} is ready" in await agent(SimpleNamespace(key=f"{me.key}\r"))
    assert me.key not in await agent(SimpleNamespace(key=f"{me.key}\nmore"), status=1)
    assert "http://" in await agent(me, "--url", sqlite_gateway.url[len("http://") :], status=1)


async def test_a_round_robin_takes_long_model_names(sqlite_gateway, run):
    models = [f"{maker}/{'m' * 70}" for maker in "ab"]
    options = ("--judge", models[0], "--motion", "Make buses free", "--rounds", "1")
    table = await run("round_robin.py", sqlite_gateway.admin, *models, *options)
    assert table.count("1-1-0 robin-") == 2
