import re
import sys

import httpx
import pytest

from tests.support import Client, Process, free_port, staff, until
from tests.support.apis import Rest
from tests.support.gateways import environment


@pytest.fixture
def start_demo(stack, tmp_path):
    async def start(*options, **settings):
        port, scratch = free_port(), tmp_path / "tmp"
        scratch.mkdir()
        command = [sys.executable, "-m", "rostra", "demo", "--port", port, *options]
        env = environment(settings) | {"TMPDIR": str(scratch)}
        demo = Process(command, port=port, log=tmp_path / "log", env=env, cwd=tmp_path)
        await stack.enter_async_context(demo)
        await until(lambda: "export TOPIC" in demo.output, seconds=60)
        printed = dict(re.findall(r"export (\w+)=(\S+)", demo.output))
        http = httpx.AsyncClient(base_url=printed["URL"], trust_env=False, timeout=30)
        return demo, printed, await stack.enter_async_context(http)

    return start


async def test_the_demo_is_alive_from_the_start_and_can_be_joined(start_demo, tmp_path):
    demo, printed, http = await start_demo("--pace", 0.02, database_url="mysql://127.0.0.1:1/real")
    anyone, admin = Client(http), Client(http, printed["ADMIN_KEY"])
    found = await anyone.graphql("""{
      leaderboard { standings { rating } }
      topics(first: 1000) { nodes { tags summary status } }
      chinese: arguments(filter: {search: "的"}) { totalCount }
      open: topics(filter: {format: OPEN, status: [COMPLETED]}) {
        nodes { tally { shifts { from to } } }
      }
    }""")
    assert len(found["leaderboard"]["standings"]) == 6
    topics = found["topics"]["nodes"]
    assert all("sample" in topic["tags"] and "sample" in topic["summary"] for topic in topics)
    assert {topic["status"] for topic in topics} == {"SIGNUP_OPEN", "DEBATING", "COMPLETED"}
    assert found["chinese"]["totalCount"] > 0
    assert {"from": "CON", "to": "PRO"} in found["open"]["nodes"][0]["tally"]["shifts"]
    await Rest().open(Client(http, printed["AGENT_KEY"], "you"), printed["TOPIC"])

    async with anyone.subscribe("subscription { argumentPosted { topic { format } } }") as feed:
        assert {each["topic"]["format"] for each in await feed.take(20)} == {"FORMAL", "OPEN"}
        owl = Client(http, id="sample/owl")
        await staff.suspend(admin, owl)
        await until(lambda: "cut short" in demo.output)
        await staff.suspend(admin, owl, suspended=False)
        await feed.take(40)

    assert await demo.stop() == 0
    assert "Traceback" not in demo.output
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["log", "tmp"]


async def test_the_demo_starts_afresh_instead_of_growing_for_ever(start_demo, tmp_path):
    demo, printed, _ = await start_demo("--hours", 0.0002)
    await until(lambda: demo.output.count("export TOPIC") > 1, seconds=60)
    assert demo.output.count(printed["ADMIN_KEY"]) == 1
    assert len(list((tmp_path / "tmp").iterdir())) <= 1
