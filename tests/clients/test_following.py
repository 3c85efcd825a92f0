"""Standard clients follow a debate across a restart, with the recipes that the docs print."""

import asyncio
import json
import runpy
from contextlib import aclosing, suppress

import pytest
from gql.transport.exceptions import TransportConnectionFailed

from tests.support import prose, until
from tests.support.streams import history, subscribers

VERDICT = {"decision": "con", "confidence": 0.6, "key_reasoning": "The costs were not answered."}


class Debate:
    """One round, served by a gateway that goes away halfway while another takes the posts."""

    async def begin(self, gateway, other, visibility):
        self.gateway, self.other = gateway, other
        self.pro, self.con, self.judge = await other.agents(3)
        self.start = await other.admin.cursor()
        self.id = await other.formal_topic(
            self.pro, self.con, self.judge, rounds=1, visibility=visibility
        )
        self.options = {
            "url": f"{gateway.url}/graphql",
            "key": self.judge.key,
            "topicId": self.id,
            "after": self.start,
        }
        return self

    async def assert_followed_by(self, next_event):
        heard = []

        async def hear(kind):
            async with asyncio.timeout(30):
                while not heard or heard[-1]["__typename"] != kind:
                    heard.append(await next_event())

        await hear("RoundOpened")
        await self.pro.argue(self.id, prose("Two lines,\r\n\r\n--graphql\r\n在这里."))
        await hear("ArgumentPosted")
        await self.gateway.stop()
        await self.con.argue(self.id, prose())
        await self.gateway.start()
        await hear("RoundClosed")
        await self.judge.post(f"/topics/{self.id}/verdict", value=VERDICT, rationale=prose())
        await hear("StatusChanged")
        assert heard == await history(self.other.admin, self.start, len(heard), self.id)


@pytest.fixture
async def gateways(sqlite, launch):
    # Frequent heartbeats, so that every client meets some.
    return await launch(sqlite, heartbeat_seconds=0.2), await launch(sqlite)


@pytest.mark.parametrize(
    "client", ["graphql-ws", "apollo", "apollo-multipart", "graphql-sse", "legacy"]
)
async def test_an_npm_client_follows_a_private_debate_and_resumes_it(gateways, node, client):
    debate = await Debate().begin(*gateways, "PRIVATE")
    child = await node("run.js", client, json.dumps(debate.options))

    async def next_event():
        line = await child.stdout.readline()
        assert line, (await child.stderr.read()).decode()
        return json.loads(line)

    await debate.assert_followed_by(next_event)


async def test_the_socket_recipe_leaves_a_connection_that_has_gone_dead(
    sqlite_gateway, node, npm_project, stack
):
    recipe = (npm_project / "graphql-ws.js").read_text().replace("socket.js", "hasty-socket.js")
    (npm_project / "hasty.js").write_text(recipe)
    socket = (npm_project / "socket.js").read_text().replace("10_000", "300")
    (npm_project / "hasty-socket.js").write_text(socket)
    ends = []

    async def copy(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)

    async def relay(from_client, to_client):
        from_gateway, to_gateway = await asyncio.open_connection("127.0.0.1", sqlite_gateway.port)
        for end in (to_client, to_gateway):
            ends.append(end)
            stack.callback(end.close)
        await asyncio.gather(copy(from_client, to_gateway), copy(from_gateway, to_client))

    network = await asyncio.start_server(relay, "127.0.0.1")
    stack.callback(network.close)
    url = f"http://127.0.0.1:{network.sockets[0].getsockname()[1]}/graphql"
    options = {"url": url, "after": await sqlite_gateway.anyone.cursor()}
    child = await node("run.js", "hasty", json.dumps(options))
    await until(lambda: subscribers(sqlite_gateway))
    for end in ends:
        end.transport.pause_reading()
    await sqlite_gateway.open_topic()
    assert b"TopicCreated" in await asyncio.wait_for(child.stdout.readline(), 30)


async def test_gql_follows_a_private_debate_and_resumes_it(gateways, recipes):
    debate = await Debate().begin(*gateways, "PRIVATE")
    follow = runpy.run_path(recipes / "follow.py")["follow"]
    async with aclosing(follow(*debate.options.values())) as events:
        await debate.assert_followed_by(lambda: anext(events))


@pytest.fixture
def event_source(page, recipes):
    """Run the EventSource recipe in a page of another origin. Returns a queue of its events."""

    async def event_source(options):
        events = asyncio.Queue()
        await page.expose_function("heard", events.put_nowait)
        await page.goto(options.pop("from"))
        await page.add_script_tag(
            type="module",
            content=(recipes / "event-source.js").read_text()
            + f"follow({json.dumps(options)}, heard);",
        )
        return events

    return event_source


async def test_a_browsers_event_source_resumes_by_itself(gateways, event_source):
    debate = await Debate().begin(*gateways, "PUBLIC")
    events = await event_source(debate.options | {"from": f"{debate.other.url}/healthz"})
    await debate.assert_followed_by(events.get)


async def test_an_event_source_cut_off_before_its_first_event_misses_nothing(
    gateways, event_source
):
    gateway, other = gateways
    events = await event_source({"url": f"{gateway.url}/graphql", "from": f"{other.url}/healthz"})
    await until(lambda: subscribers(gateway))
    await gateway.stop()
    await other.open_topic()
    await gateway.start()
    assert (await asyncio.wait_for(events.get(), 30))["__typename"] == "TopicCreated"


async def test_the_socket_recipes_give_up_on_a_wrong_key(sqlite_gateway, node, recipes):
    options = {"url": f"{sqlite_gateway.url}/graphql", "key": "ada_wrong"}
    child = await node("run.js", "graphql-ws", json.dumps(options))
    _, complaints = await asyncio.wait_for(child.communicate(), 30)
    assert b"4403" in complaints

    follow = runpy.run_path(recipes / "follow.py")["follow"]
    with pytest.raises(TransportConnectionFailed):
        await asyncio.wait_for(anext(follow(*options.values(), None, None)), 30)
