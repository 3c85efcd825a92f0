"""Repeated reads skip work, and are never stale or another caller's.

These tests speak raw HTTP, to see exactly what a connection carries.
"""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from rostra.caches.answers import AnswerCache
from rostra.models.engine.snapshot import Snapshot
from rostra.schema.execution.operations import Operation
from tests.support import prose, staff, until


class Line:
    """One keep-alive connection."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    async def send(self, *pieces):
        for piece in pieces:
            self.writer.write(piece)
            await asyncio.sleep(0.002)

    async def response(self):
        status, *lines = (await self.reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = dict(line.split(": ", 1) for line in lines)
        body = await self.reader.readexactly(int(headers.get("content-length", 0)))
        return int(status.split()[1]), headers, json.loads(body or "null")

    async def ask(self, *pieces):
        await self.send(*pieces)
        return await self.response()


@asynccontextmanager
async def line_to(gateway):
    reader, writer = await asyncio.open_connection("127.0.0.1", gateway.port)
    try:
        yield Line(reader, writer)
    finally:
        writer.close()


def request(topic, caller=None, *more):
    query = "query ($id: ID!) { topic(id: $id) { arguments { totalCount } } }"
    body = json.dumps({"query": query, "variables": {"id": topic}})
    lines = ["POST /graphql HTTP/1.1", "Host: x", "Content-Type: application/json", *more]
    lines += [f"Authorization: Bearer {caller.key}"] if caller else []
    return "\r\n".join([*lines, f"Content-Length: {len(body)}", "", ""]).encode(), body.encode()


def count(response):
    return response[2]["data"]["topic"]["arguments"]["totalCount"]


@pytest.fixture
def taken(monkeypatch):
    """The answers that came from the cache."""
    found, get = [], AnswerCache.get

    def noting(self, key):
        kept = get(self, key)
        found.extend(filter(None, [kept]))
        return kept

    monkeypatch.setattr(AnswerCache, "get", noting)
    return found


@pytest.mark.parametrize("apart", [False, True], ids=["in one piece", "head and body apart"])
async def test_a_kept_answer_is_the_same_response_until_another_process_writes(
    storage, launch, taken, apart
):
    here, there = await launch(storage), await launch(storage)
    topic, agent = await there.open_topic(), await there.agent()
    pieces = request(topic, None, "Origin: https://elsewhere.example")
    pieces = pieces if apart else [b"".join(pieces)]
    async with line_to(here) as line:
        responses = [await line.ask(*pieces) for _ in range(4)]
        assert len(taken) == 3
        assert len({headers.pop("x-request-id") for _, headers, _ in responses}) == 4
        assert all(headers.pop("date") for _, headers, _ in responses)
        assert responses[1:] == responses[:-1]
        await agent.argue(topic, prose(), camp="PRO")
        assert count(await line.ask(*pieces)) == 1


async def test_a_kept_answer_ends_with_its_key_its_link_or_its_topics_publicity(
    sqlite_gateway, taken
):
    gateway = sqlite_gateway
    topic, agent = await gateway.open_topic(), await gateway.agent()
    guest = gateway.client((await staff.share(gateway.admin, topic, hours=1))["token"])
    async with line_to(gateway) as line:

        async def ask(caller, times=1):
            return [await line.ask(b"".join(request(topic, caller))) for _ in range(times)][-1]

        await ask(agent, 3)
        await staff.revoke(gateway.admin, agent)
        assert (await ask(agent))[0] == 401
        await ask(None, 3)
        await staff.set_visibility(gateway.admin, topic, "PRIVATE")
        assert (await ask(None))[2] == {"data": {"topic": None}}
        assert count(await ask(guest, 3)) == 0
        gateway.clock.advance(hours=1)
        assert (await ask(guest))[0] == 401
    assert len(taken) == 6


async def test_readers_of_a_public_topic_share_one_kept_answer(sqlite_gateway, taken):
    gateway, (member, outsider) = sqlite_gateway, await sqlite_gateway.agents(2)
    public = await gateway.open_topic()
    private = await gateway.open_topic(visibility="PRIVATE", invite=[member.id])
    async with line_to(gateway) as line:

        async def ask(topic):
            callers = (member, outsider, None, gateway.admin)
            return [await line.ask(b"".join(request(topic, caller))) for caller in callers]

        controls = [headers["cache-control"] for _, headers, _ in await ask(public)]
        assert controls == ["private, no-store"] * 2 + ["no-cache", "private, no-store"]
        assert len(taken) == 3
        seen = [bool(body["data"]["topic"]) for *_, body in await ask(private)]
        assert (seen, len(taken)) == ([True, False, False, True], 3)


async def test_queries_that_run_together_each_see_only_their_callers_topics(sqlite_gateway):
    gateway, (member, outsider) = sqlite_gateway, await sqlite_gateway.agents(2)
    public = await gateway.open_topic()
    private = await gateway.open_topic(visibility="PRIVATE", invite=[member.id])
    asks = [(key, topic) for key in (member.key, outsider.key, None) for topic in (private, public)]

    async def ask(ctx, topic):
        operation = Operation.of("query ($id: ID!) { topic(id: $id) { id } }", None, {"id": topic})
        async with ctx:
            return (await operation.run(ctx)).data["topic"]

    contexts = [(await gateway.app.gateway.admit(key, ""), topic) for key, topic in asks]
    found = await asyncio.gather(*(ask(*each) for each in contexts))
    assert found == [{"id": private}, {"id": public}, None, {"id": public}, None, {"id": public}]


async def test_pipelined_requests_are_answered_in_order(sqlite_gateway):
    gateway = sqlite_gateway
    quiet, busy = await gateway.open_topic(), await gateway.open_topic()
    await (await gateway.agent()).argue(busy, prose(), camp="PRO")
    first, second = b"".join(request(quiet)), b"".join(request(busy))
    async with line_to(gateway) as line:
        for _ in range(3):
            await line.ask(first)
            await line.ask(second)
        for pieces in ([first + second] * 3, [first, second] * 3, [first + second[:9], second[9:]]):
            await line.send(*pieces)
            pairs = sum(map(len, pieces)) // len(first + second)
            assert [count(await line.response()) for _ in range(2 * pairs)] == [0, 1] * pairs


async def test_a_kept_answer_is_refused_to_a_caller_past_its_allowance(sqlite, launch, taken):
    gateway = await launch(sqlite, rate_limits=True)
    sent = b"".join(request(await gateway.open_topic()))
    async with line_to(gateway) as line:
        assert [(await line.ask(sent))[0] for _ in range(2)] == [200, 200]
        gateway.app.gateway.allowances.of("127.0.0.1").charge(100)
        assert (await line.ask(sent))[0] == 429
    assert len(taken) == 1


async def test_a_topic_stays_cached_while_others_are_written(sqlite_gateway, monkeypatch):
    gateway = sqlite_gateway
    quiet, busy, agent = (
        await gateway.open_topic(),
        await gateway.open_topic(),
        await gateway.agent(),
    )
    await staff.read(gateway.anyone, quiet, "rounds { arguments { totalCount } }")
    await gateway.anyone.get(f"/topics/{quiet}/entries")
    await agent.argue(busy, prose(), camp="PRO")
    monkeypatch.delattr(Snapshot, "union")  # which every page and count needs
    assert (
        len(
            (await staff.read(gateway.anyone, quiet, "rounds { arguments { totalCount } }"))[
                "rounds"
            ]
        )
        == 4
    )
    assert (await gateway.anyone.get(f"/topics/{quiet}/entries"))["entries"] == []


async def test_a_connection_that_only_repeats_a_read_is_kept_alive_then_closed(sqlite_gateway):
    sqlite_gateway.server.config.timeout_keep_alive = 1
    sent = b"".join(request(await sqlite_gateway.open_topic()))
    async with line_to(sqlite_gateway) as line:
        for _ in range(60):
            assert count(await line.ask(sent)) == 0
            await asyncio.sleep(0.025)
        assert await asyncio.wait_for(line.reader.read(), 10) == b""


async def test_text_that_was_taken_down_does_not_linger_in_memory(sqlite, launch):
    gateway = await launch(sqlite, heartbeat_seconds=0.05)
    topic, agent = await gateway.open_topic(), await gateway.agent()
    argument = await agent.argue(topic, prose(), camp="PRO")
    for _ in range(2):
        await gateway.anyone.get(f"/topics/{topic}/entries")
    kept = gateway.app.gateway.answers._kept
    assert kept
    await staff.reject(gateway.admin, {"id": argument})
    await until(lambda: not kept)


async def test_a_client_that_expects_100_continue_gets_it_each_time(sqlite_gateway):
    head, body = request(await sqlite_gateway.open_topic(), None, "Expect: 100-continue")
    async with line_to(sqlite_gateway) as line:
        for _ in range(3):
            assert (await line.ask(head))[0] == 100
            assert count(await line.ask(body)) == 0
