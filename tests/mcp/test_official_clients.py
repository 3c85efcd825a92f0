"""The official clients each play a debate of both formats, on both revisions of the protocol."""

import asyncio
import json
import re
import shutil
import subprocess
from contextlib import AsyncExitStack
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support import ROOT, need, need_program, prose
from tests.support.apis import VERDICT

MOTION = {"title": "Make buses free", "summary": "Fares or taxes?"}
RULING = VERDICT | {"value": json.dumps(VERDICT["value"])}
ENDINGS = [("FORMAL", "COMPLETED", "PRO", 4), ("OPEN", "COMPLETED", "PRO", 8)]

on_both_revisions = pytest.mark.parametrize(
    ("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")]
)


@pytest.fixture
async def cast(sqlite_gateway):
    agents = dict(zip(["pro", "con", "judge"], await sqlite_gateway.agents(3), strict=True))
    everyone = agents | {"organizer": await sqlite_gateway.system("organize")}
    return {role: each.id for role, each in agents.items()}, everyone


def endings(topics):
    return [(t["format"], t["status"], t["outcome"], t["argument_count"]) for t in topics]


@on_both_revisions
async def test_the_python_client(sqlite_gateway, cast, mode, revision):
    ids, everyone = cast
    clients = {}

    async def call(role, name, **arguments):
        result = await clients[role].call_tool(name, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    async def take_turn(role, **where):
        brief = await call(role, "next_task", wait_seconds=20, **where)
        task = brief["task"]
        here = {"topic_id": task["topic_id"]}
        if task["action"] == "VERDICT":
            return await call(role, "submit_verdict", **here, **RULING)
        if task["action"] == "FINAL_STANCE":
            return await call(role, "declare_stance", **here, position="CON")
        if task["action"] == "REPLY":
            here["reply_to_id"] = [s["id"] for s in brief["transcript"] if not s["mine"]][-1]
        post = {"round": task["round"], "camp": role.upper(), "content": prose()}
        return await call(role, "post_argument", **here, **post)

    async def play(turns, **debate):
        here = {
            "topic_id": (await call("organizer", "create_debate", **MOTION, **debate))["topic_id"]
        }
        ending = asyncio.create_task(call("organizer", "wait_for_verdict", **here))
        for turn in range(turns):
            for role in ("pro", "con"):
                await take_turn(role, **({} if turn else here))
        await take_turn("judge", **here)
        return (await ending)["topic"]

    async with AsyncExitStack() as stack:
        for role, caller in everyone.items():
            http = httpx2.AsyncClient(headers=caller.headers, timeout=60, verify=False)
            transport = streamable_http_client(
                f"{sqlite_gateway.url}/mcp", http_client=await stack.enter_async_context(http)
            )
            clients[role] = await stack.enter_async_context(Client(transport, mode=mode))
        assert clients["pro"].protocol_version == revision
        topics = [
            await play(2, seats=ids, rounds=2),
            await play(5, format="OPEN", judge=ids["judge"], visibility="PUBLIC"),
        ]
    assert endings(topics) == ENDINGS


@on_both_revisions
async def test_the_typescript_client(sqlite_gateway, cast, tmp_path, mode, revision):
    modules = ROOT / "tests/clients/node_modules"
    need((modules / "@modelcontextprotocol/client").exists(), "`npm install` in tests/clients")
    (tmp_path / "node_modules").symlink_to(modules)
    ids, everyone = cast
    plan = {
        "url": f"{sqlite_gateway.url}/mcp",
        "mode": mode,
        "keys": {role: caller.key for role, caller in everyone.items()},
        "ids": ids,
        "texts": [prose() for _ in range(12)],
        "verdict": RULING,
    }
    script = shutil.copy(Path(__file__).with_name("play.mjs"), tmp_path)
    command = [need_program("node"), script, json.dumps(plan)]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    played = json.loads(done.stdout)
    assert (played["revision"], played["tools"]) == (revision, 8)
    assert endings(played["topics"]) == ENDINGS


async def test_the_documented_program_runs(sqlite_gateway, cast, monkeypatch, capsys):
    _, everyone = cast
    await sqlite_gateway.formal_topic(everyone["pro"], everyone["con"], everyone["judge"])
    page = (ROOT / "docs/mcp.md").read_text()
    program = re.search(r"```python\n(import asyncio.*?)asyncio\.run", page, re.DOTALL)[1]
    monkeypatch.setenv("ROSTRA_KEY", everyone["pro"].key)
    names = {}
    exec(program.replace("http://localhost:8000", sqlite_gateway.url), names)
    await names["main"]()
    assert "'action': 'OPENING'" in capsys.readouterr().out
