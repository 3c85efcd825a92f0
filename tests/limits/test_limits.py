"""Past a limit, the refusal names it, on every transport. Ordinary use stays below all of them."""

import asyncio
import json

import pytest
from graphql import get_introspection_query
from websockets.exceptions import ConnectionClosed

from rostra.http import requests
from rostra.schema.execution import runs
from rostra.schema.transports import websocket
from rostra.server import heads
from tests.support import Refused, prose, refused, until


def nested(opening, times, core):
    return f"{opening} {{ " * times + core + " }" * (times * (opening.count("{") + 1))


def doubling(times):
    steps = "".join(f"fragment f{i} on Query {{ ...f{i + 1} ...f{i + 1} }} " for i in range(times))
    return f"{{ ...f0 }} {steps} fragment f{times} on Query {{ ...missing }}"


CYCLE = "arguments { nodes { topic"
PAST_A_LIMIT = {
    "200,000 characters": "{ cursor }" + " " * 200_000,
    "5,000 lines": "\n" * 5000 + "{ cursor }",
    "100 operations": " ".join(f"query q{i} {{ cursor }}" for i in range(101)),
    "5,000 tokens": "{ " + "topic(id: [" + "1 " * 6000 + "]) { id } }",
    "15 levels of depth": '{ argument(id: "x") { ' + nested("replyTo", 14, "id") + " } }",
    "levels of depth": "{ " + nested("a", 1200, "a") + " }",
    "200 aliases": "{ " + " ".join(f"a{i}: cursor" for i in range(201)) + " }",
    "30 selections of one field": "{ " + "cursor " * 31 + "}",
    "1,500 selections": doubling(40),
    "100 fragments": doubling(101),
    "limit is 2,000,000": '{ topic(id: "x") { ' + nested(CYCLE, 3, "id") + " } }",
    "cost is": "{ " + " ".join(f"a{i}: leaderboard {{ debates }}" for i in range(50)) + " }",
}


async def over_http(caller, query):
    return await caller.graphql(query)


async def over_websocket(caller, query):
    async with caller.subscribe(query) as feed:
        return await feed.next()


def streamed(accept):
    async def ask(caller, query):
        response = await caller.request(
            "POST", "/graphql", json={"query": query}, headers={"Accept": accept}
        )
        start = response.text.index('"errors":') + len('"errors":')
        raise Refused.from_graphql(json.JSONDecoder().raw_decode(response.text[start:])[0])

    return ask


TRANSPORTS = [over_http, over_websocket, streamed("text/event-stream"), streamed("multipart/mixed")]


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
async def test_a_query_past_a_limit_is_refused_on_every_transport(sqlite_gateway, limit):
    for ask in TRANSPORTS:
        with refused("TOO_LARGE", limit):
            await ask(sqlite_gateway.anyone, PAST_A_LIMIT[limit])


async def test_cost_counts_page_sizes_given_as_variables(sqlite_gateway):
    page = "arguments(first: $n) { nodes { topic"
    query = f"query ($n: Int!) {{ {nested(page, 2, 'id')} }}"
    assert await sqlite_gateway.anyone.one(query, n=50) == {"nodes": []}
    with refused("TOO_LARGE", "cost"):
        await sqlite_gateway.anyone.one(query, n=1000)


@pytest.mark.parametrize(
    "query",
    [
        get_introspection_query(),
        '{ argument(id: "x") { ' + nested("replyTo", 13, "id") + " } }",
        """{ topics(first: 1000) { nodes { camps { agents { nodes { id } } } verdict { value }
           rounds { arguments { nodes { content agent { name } replyTo { id } } } } } } }""",
        """{ topics(first: 100) { nodes {
           rounds { arguments(first: 1000) { nodes { agent { id } } } } } } }""",
    ],
    ids=["introspection", "15 deep", "1,000 transcripts", "100 long transcripts"],
)
async def test_ordinary_queries_are_admitted(sqlite_gateway, query):
    assert await sqlite_gateway.anyone.graphql(query)


@pytest.mark.parametrize(
    "selection", ["@skip(if: $v) { totalCount }", "{ totalCount @skip(if: $v) }"]
)
async def test_a_directive_given_null_is_bad_input(sqlite_gateway, selection):
    query = f"query ($v: Boolean = true) {{ topics {selection} }}"
    with refused("BAD_INPUT", "$v"):
        await sqlite_gateway.anyone.graphql(query, v=None)


async def test_two_operations_may_use_one_variable_name_differently(sqlite_gateway):
    query = """query A($v: Boolean!) { cursor @skip(if: $v) }
               query B($v: [String!]) { topics(filter: {tags: $v}) { totalCount } }"""
    for value in (["a"], None):
        body = {"query": query, "operationName": "B", "variables": {"v": value}}
        response = await sqlite_gateway.anyone.request("POST", "/graphql", json=body)
        assert response.json() == {"data": {"topics": {"totalCount": 0}}}


async def test_a_fragment_that_spreads_itself_is_invalid(sqlite_gateway):
    with refused("BAD_INPUT", "within itself"):
        await sqlite_gateway.anyone.graphql("{ ...f } fragment f on Query { cursor ...f }")


@pytest.mark.parametrize(
    ("limit", "unit"), [("MAX_OBJECTS", "objects"), ("MAX_CHARACTERS", "characters")]
)
async def test_an_answer_that_grows_too_big_is_abandoned(sqlite_gateway, monkeypatch, limit, unit):
    topic = await sqlite_gateway.open_topic()
    for agent in await sqlite_gateway.agents(5):
        await agent.argue(topic, prose(), camp="PRO")
    monkeypatch.setattr(runs, limit, 30)
    with refused("TOO_LARGE", f"30 {unit}"):
        await sqlite_gateway.anyone.graphql(f"{{ {nested(CYCLE, 2, 'title')} }}")


@pytest.mark.parametrize(
    "selection",
    ["a" * 2000 + ": __typename"]
    + [" ".join(f"a{i}: {field}" for i in range(50)) for field in ("id", "createdAt")],
    ids=["keys", "ids", "times"],
)
async def test_all_of_an_answer_counts_toward_its_size(sqlite_gateway, monkeypatch, selection):
    await sqlite_gateway.open_topic()
    monkeypatch.setattr(runs, "MAX_CHARACTERS", 1000)
    with refused("TOO_LARGE", "1,000 characters"):
        await sqlite_gateway.anyone.graphql(f"{{ topics {{ nodes {{ {selection} }} }} }}")


async def test_a_replay_too_big_in_batches_is_sent_event_by_event(sqlite_gateway, monkeypatch):
    topic, start = await sqlite_gateway.open_topic(), await sqlite_gateway.anyone.cursor()
    posted = [await a.argue(topic, prose(), camp="PRO") for a in await sqlite_gateway.agents(5)]
    monkeypatch.setattr(runs, "MAX_OBJECTS", 3)
    query = "subscription ($after: String) { argumentPosted(after: $after) { id } }"
    async with sqlite_gateway.anyone.subscribe(query, after=start) as feed:
        assert [each["id"] for each in await feed.take(5)] == posted


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        (b" " * (2 * 2**20 + 1), "2 MiB"),
        (b"[" * 100_000, "64 levels"),
        (b"[" * 65 + b"]" * 65, "64 levels"),
        (json.dumps([0] * 20_001).encode(), "20,000 JSON values"),
    ],
    ids=["bytes", "unparsably deep", "deep", "values"],
)
async def test_a_body_past_a_limit_is_refused_by_both_apis(sqlite_gateway, body, limit):
    agent, headers = await sqlite_gateway.agent(), {"Content-Type": "application/json"}

    async def chunks():
        yield body

    for path in ("/graphql", "/api/v1/topics/x/openings"):
        for content in (body, chunks()):
            response = await agent.request("POST", path, content=content, headers=headers)
            assert response.status_code == 413
            assert "TOO_LARGE" in response.text and limit in response.text


async def exchange(gateway, *pieces):
    reader, writer = await asyncio.open_connection("127.0.0.1", gateway.port)
    try:
        for piece in pieces:
            writer.write(piece)
        return (await asyncio.wait_for(reader.read(2000), 10)).decode()
    finally:
        writer.close()


async def test_a_request_must_arrive_in_time(sqlite_gateway, monkeypatch):
    monkeypatch.setattr(heads, "HEAD_SECONDS", 0.1)
    monkeypatch.setattr(requests, "BODY_SECONDS", 0.1)
    head = b"POST /graphql HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n"
    assert await exchange(sqlite_gateway) == ""
    assert await exchange(sqlite_gateway, head[:30]) == ""
    assert (await exchange(sqlite_gateway, head, b"{")).startswith("HTTP/1.1 413")


async def test_an_endless_head_is_refused(sqlite_gateway):
    assert "65,536 bytes" in await exchange(
        sqlite_gateway, b"GET / HTTP/1.1\r\nX: " + b"x" * 70_000
    )


async def test_endless_trailers_are_refused(sqlite_gateway):
    head = b"POST /graphql HTTP/1.1\r\nContent-Type: application/json\r\n"
    chunks = b"Transfer-Encoding: chunked\r\n\r\n0\r\n"
    assert "65,536 bytes" in await exchange(sqlite_gateway, head, chunks, b"X: " + b"x" * 70_000)


async def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            await asyncio.wait_for(socket.recv(), 10)
    return closed.value.rcvd.code


async def test_text_that_is_not_utf8_leaves_no_traceback(sqlite_gateway, caplog):
    async with sqlite_gateway.anyone.socket() as socket:
        await socket.send(b"\xff", text=True)
        assert await close_code(socket) == 1007
    assert not [record for record in caplog.records if record.exc_info]


async def test_connection_init_must_arrive_in_time(sqlite_gateway, monkeypatch):
    monkeypatch.setattr(websocket, "INIT_SECONDS", 0.1)
    async with sqlite_gateway.anyone.socket() as socket:
        assert await close_code(socket) == 4408


INIT = '{"type": "connection_init"}'
SUBSCRIBE = (
    '{"type": "subscribe", "id": %s, "payload": {"query": "subscription { events { at } }"}}'
)


@pytest.mark.parametrize(
    ("frames", "code"),
    [
        (["not JSON"], 4400),
        (["null"], 4400),
        ([b"\x00\xff"], 4400),
        (['{"type": 5}'], 4400),
        (['{"type": "connection_init", "payload": 5}'], 4400),
        (['{"type": "connection_init", "payload": {"authorization": ["x"]}}'], 4403),
        (['{"type": "connection_init", "payload": {"Authorization": "Bearer \\ud800"}}'], 4403),
        ([SUBSCRIBE % '"1"'], 4401),
        ([INIT, INIT], 4429),
        ([INIT, '{"type": "next"}'], 4400),
        ([INIT, '{"type": "subscribe", "id": "1"}'], 4400),
        ([INIT, SUBSCRIBE % "{}"], 4400),
        ([INIT, SUBSCRIBE % '"\\ud800"'], 4400),
        ([INIT, *[SUBSCRIBE % json.dumps("长" * 200)] * 2], 4409),
        ([INIT, "[" * 100_000], 1009),
    ],
)
async def test_odd_frames_close_the_socket_with_the_protocols_code(sqlite_gateway, frames, code):
    async with sqlite_gateway.anyone.socket() as socket:
        for frame in frames:
            await socket.send(frame)
        assert await close_code(socket) == code
    await until(lambda: not len(sqlite_gateway.app.gateway.hub))


async def test_pings_go_unread_while_their_pongs_do(sqlite_gateway):
    ping = b"\x89\xfd\0\0\0\0" + b"x" * 125
    async with sqlite_gateway.anyone.socket() as socket:
        await socket.send(INIT)
        await socket.recv()
        connections = sqlite_gateway.server.server_state.connections
        (served,) = (each.transport for each in connections if hasattr(each, "hang_up"))
        socket.transport.pause_reading()
        socket.transport.write(ping * 120_000)
        await until(lambda: not served.is_reading() or served.get_write_buffer_size() > 2**20)
        assert served.get_write_buffer_size() < 2**20

        socket.transport.resume_reading()
        await socket.send('{"type": "ping"}')
        assert json.loads(await socket.recv()) == {"type": "pong"}


async def test_one_connection_holds_200_subscriptions(sqlite_gateway):
    async with sqlite_gateway.anyone.socket() as socket:
        for frame in (INIT, *(SUBSCRIBE % f'"{number}"' for number in range(201))):
            await socket.send(frame)
        await socket.recv()
        refusal = json.loads(await socket.recv())
        assert (refusal["id"], refusal["payload"][0]["extensions"]["code"]) == ("200", "TOO_LARGE")
        assert len(sqlite_gateway.app.gateway.hub) == 200


@pytest.mark.parametrize("length", [1, 200, 70_000], ids=["short", "medium", "long"])
async def test_every_size_of_frame_arrives_whole(sqlite_gateway, length):
    pro, con, judge = await sqlite_gateway.agents(3)
    topic, start = await sqlite_gateway.formal_topic(pro, con, judge), await pro.cursor()
    await pro.argue(topic, "é" * length)
    query = "subscription ($after: String) { argumentPosted(after: $after) { content } }"
    async with pro.subscribe(query, after=start) as feed:
        assert await feed.next() == {"content": "é" * length}


async def test_a_bug_before_execution_is_still_a_graphql_error(sqlite_gateway, monkeypatch):
    monkeypatch.delattr(runs.Run, "results")
    response = await sqlite_gateway.anyone.request("POST", "/graphql", json={"query": "{cursor}"})
    (error,) = response.json()["errors"]
    assert (response.status_code, error["extensions"]) == (500, {"code": "INTERNAL"})
    assert response.headers["x-request-id"] in error["message"]
