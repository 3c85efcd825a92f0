"""The model client, against an endpoint with the habits of real ones."""

import asyncio
import json
import time
from email.utils import formatdate

import pytest
from aiohttp import web

from rostra.client.errors import Stopped
from rostra.runner import answers, model_settings, plans
from rostra.runner.model import Model, ModelFailed
from rostra.runner.model_settings import ModelSettings
from rostra.runner.quirks import Quirks
from rostra.runner.slots import Slots
from rostra.runner.spending import Usage
from rostra.runner.turns import Conversation
from tests.runner.endpoint import QUIRKS, Endpoint, completion, error
from tests.support import free_port

SCHEMA = {
    "properties": {
        "decision": {"type": "string", "enum": ["pro", "con", "draw"]},
        "confidence": {"type": "number", "minimum": 0, "maximum": 1},
        "key_reasoning": {"type": "string"},
    }
}
VERDICT = {"decision": "con", "confidence": 0.85, "key_reasoning": "A {brace}."}
BRIEFING = dict.fromkeys(["proClaim", "conClaim", "context", "debaterContext"]) | {
    "title": "Buses",
    "summary": "Buses",
    "transcript": [],
}


@pytest.fixture
def connect(stack, endpoint):
    async def connect(**settings):
        settings = ModelSettings(**{"model": "m", "url": endpoint.url} | settings)
        return await stack.enter_async_context(Model("m", settings, Quirks(), print))

    return connect


def talk(model, **briefing):
    return Conversation(model, BRIEFING | briefing, lambda usage: None)


@pytest.mark.parametrize("quirk", QUIRKS)
async def test_each_quirk_is_handled_and_met_only_once(endpoint, connect, quirk):
    endpoint.quirks["m"] = {quirk}
    model = await connect(max_tokens=50)
    for _ in range(3):
        conversation = talk(model)
        assert (await conversation.write("Speak.")).startswith("Strength 0, says m.")
        conversation.tell("That was refused.")
        assert (await conversation.fill("Rule.", SCHEMA))["confidence"] == 0.75
    assert endpoint.refused["m"] <= (2 if quirk == "refuses response_format" else 1)
    assert all(50 in each.values() for each in endpoint.requests)


async def test_calls_wait_for_a_slot(endpoint, connect):
    model, endpoint.seconds = await connect(concurrency=3), 0.02
    await asyncio.gather(*(talk(model).write("Speak.") for _ in range(12)))
    assert endpoint.calls == 12
    assert endpoint.most_in_flight <= 3


@pytest.mark.parametrize("turns", range(1, 8))
async def test_a_call_stops_whenever_it_is_cancelled(endpoint, connect, turns):
    model = await connect()
    await talk(model).write("Speak.")
    call = asyncio.create_task(talk(model).write("Speak."))
    for _ in range(turns):
        await asyncio.sleep(0)
    if call.cancel():
        await asyncio.wait([call])
        assert call.cancelled()


async def test_a_wait_is_kept_to_unless_it_is_too_long(endpoint, connect):
    model, then = await connect(), int(time.time()) + 2
    endpoint.script["m"] = [error(429, "Slow", {"Retry-After": formatdate(then, usegmt=True)})]
    await talk(model).write("Speak.")
    assert time.time() >= then
    endpoint.script["m"] = [error(429, "Daily limit", {"Retry-After": "86400"})]
    with pytest.raises(ModelFailed, match=r"Daily limit.*86,400 s"):
        await talk(model).write("Speak.")


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (lambda: error(402, "Pay up"), "out of quota. HTTP 402: Pay up"),
        (lambda: error(401, "Bad key hunter2-hunter2"), "its key was refused. HTTP 401: Bad key …"),
        (lambda: error(400, "Flagged by the filter"), "HTTP 400: Flagged by the filter"),
        (lambda: error(200, "The provider is down"), "The provider is down"),
        (lambda: web.Response(text="<html>Hello</html>"), "not a chat completion"),
        (lambda: web.Response(text="{", content_type="application/json"), "cannot be read"),
        (lambda: completion("<think>Hmm, so", "length"), "finish_reason: length"),
        (lambda: completion("Fine.", prompt_tokens=4096), "read only 4,096 tokens"),
    ],
)
async def test_a_failure_gives_its_cause(endpoint, connect, monkeypatch, response, cause):
    monkeypatch.setenv("KEY", "hunter2-hunter2")
    endpoint.always["m"] = response
    with pytest.raises(ModelFailed) as failed:
        await talk(await connect(key_env="KEY"), context="Long. " * 9000).write("Speak.")
    assert cause in str(failed.value)


async def test_an_address_with_nothing_at_it_is_named(connect):
    url = f"http://127.0.0.1:{free_port()}/v1"
    with pytest.raises(ModelFailed, match=f"no answer from {url}"):
        await talk(await connect(url=url)).write("Speak.")


async def test_reasoning_that_is_cut_off_before_its_only_mark_is_not_an_answer(endpoint, connect):
    endpoint.script["m"] = ["Hmm.</think>Yes.", completion("Hmm, so", "length")]
    model = await connect()
    assert await talk(model).write("Speak.") == "Yes."
    with pytest.raises(ModelFailed, match="max_tokens"):
        await talk(model).write("Speak.")


async def test_tokens_are_counted_however_they_are_reported(endpoint, connect):
    said = {"choices": [{"message": {"content": "x" * 40}}]}
    hidden = {"prompt_tokens": 5, "completion_tokens": 1, "total_tokens": 25}
    endpoint.script["m"] = [web.json_response(said), web.json_response(said | {"usage": hidden})]
    model, asked = await connect(), [{"role": "user", "content": "y" * 400}]
    assert (await model.complete(asked)).usage == Usage(100, 10)
    assert (await model.complete(asked)).usage == Usage(5, 20)


async def test_a_key_goes_only_to_the_endpoint_that_it_is_set_for(endpoint, connect, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"openai-secret-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: openai-secret-header")
    monkeypatch.setenv("OTHER_KEY", "other-secret\r\n")
    async with Endpoint() as other:
        for settings in ({}, {"url": other.url}, {"url": other.url, "key_env": "OTHER_KEY"}):
            await talk(await connect(**settings)).write("Speak.")
        moved = {"Location": f"{other.url}/chat/completions"}
        endpoint.script["m"] = [web.Response(status=307, headers=moved)]
        with pytest.raises(ModelFailed, match="HTTP 307"):
            await talk(await connect()).write("Speak.")

    assert endpoint.headers[0]["Authorization"] == "Bearer openai-secret-API_KEY"
    assert [each["Authorization"] for each in other.headers] == [
        "Bearer none",
        "Bearer other-secret",
    ]
    assert "openai-secret" not in str(other.headers)


def test_the_default_endpoint_follows_the_environment(monkeypatch):
    def chosen(**settings):
        found = ModelSettings(model="m", **settings)
        return found.url, found.key()

    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    assert chosen() == (model_settings.OLLAMA_URL, None)
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    assert chosen() == (model_settings.OPENAI_URL, "secret")
    assert chosen(url="https://api.openai.com.example/v1")[1] is None
    monkeypatch.setenv("OPENAI_BASE_URL", "https://router.example/v1/")
    assert chosen() == ("https://router.example/v1", "secret")
    assert chosen(url=model_settings.OPENAI_URL)[1] is None
    with pytest.raises(Stopped, match="Set the environment variable UNSET_KEY"):
        chosen(url=model_settings.OLLAMA_URL, key_env="UNSET_KEY")


def test_another_providers_key_never_goes_to_the_default_endpoint(endpoint, tmp_path):
    with pytest.raises(Stopped, match="OTHER_KEY needs the address that it is for"):
        model_settings.from_options("m", None, "OTHER_KEY", 0)
    (tmp_path / "plan.toml").write_text('[models.m]\nkey_env = "OTHER_KEY"')
    with pytest.raises(Stopped, match=r"models\.m: the key in OTHER_KEY needs the address"):
        plans.read_models(tmp_path / "plan.toml")


def test_options_fill_in_a_table_and_keep_a_key_with_its_address(endpoint):
    def seat(**table):
        table = ModelSettings(model="real", **table)
        found = model_settings.from_options("m", "https://a.example/v1", "A_KEY", 50, table)
        return found.model, found.url, found.key_env, found.max_tokens

    assert seat() == ("real", "https://a.example/v1", "A_KEY", 50)
    assert seat(url=endpoint.url, max_tokens=9) == ("real", endpoint.url, None, 9)


@pytest.mark.parametrize(
    "written",
    [
        "<think>x</think>Yes.",
        "<THINKING>x</THINKING>\nYes.",
        "x</think>Yes.",
        "x, which mentions a <think> tag</think>Yes.",
        "<think>a tag, </think>, is in x</think>Yes.",
        "<think>x</think>Ye<think>x</think>s.",
        "Yes.<reasoning>x, and never closed",
        "[THINK]x[/THINK]Yes.",
        "<|channel|>analysis<|message|>x<|end|><|start|>assistant<|channel|>final<|message|>Yes.",
    ],
)
def test_reasoning_is_removed(written):
    assert answers.without_reasoning(written) == "Yes."


@pytest.mark.parametrize(
    "written",
    [
        json.dumps(VERDICT | {"decision": " Con", "confidence": "85%", "extra": 1}),
        json.dumps(VERDICT | {"confidence": "0.85"}, indent=2),
        f"By {json.dumps(SCHEMA)}, it is {json.dumps(VERDICT)}. So: {json.dumps(VERDICT)}",
    ],
)
def test_a_verdict_is_read_where_it_leaves_no_doubt(written):
    assert answers.json_in(written, SCHEMA) == VERDICT


@pytest.mark.parametrize(
    "written",
    [
        json.dumps(VERDICT)[:-3],
        json.dumps({"decision": "con"}),
        json.dumps(VERDICT | {"decision": "pro or con"}),
        json.dumps(VERDICT | {"confidence": 8}),
        json.dumps(VERDICT | {"confidence": float("nan")}),
        f"Pro wrote {json.dumps(VERDICT | {'decision': 'pro'})}, but I say {json.dumps(VERDICT)}",
    ],
)
def test_any_other_is_unreadable(written):
    with pytest.raises(answers.Unreadable):
        answers.json_in(written, SCHEMA)


async def test_the_oldest_debate_gets_the_next_slot_and_a_cancelled_wait_takes_none():
    slots, served = Slots(1), []

    async def call(rank):
        async with slots.hold(rank):
            served.append(rank)

    async with slots.hold(9):
        calls = [asyncio.create_task(call(rank)) for rank in (5, 2, 3, 1)]
        await asyncio.sleep(0)
        calls[1].cancel()
    calls[3].cancel()  # it has the slot, and has not yet woken
    await asyncio.gather(*calls, return_exceptions=True)
    assert served == [3, 5]
