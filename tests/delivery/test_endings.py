"""A stream that ends says why, and leaves nothing behind."""

import asyncio
import json

import pytest

from tests.support import prose, refused, until
from tests.support.streams import (
    EVENTS,
    POSTS,
    RESPONSES,
    SOCKETS,
    TRANSPORTS,
    Interrupted,
    feed,
    subscribe,
    subscribers_are,
)

REVOKE = "mutation ($id: ID!) { revokeAgentKey(agentId: $id) { id } }"
HIDE = "mutation ($id: ID!) { setTopicVisibility(topicId: $id, visibility: PRIVATE) { id } }"


async def every_transport(stack, client, query, **variables):
    return [
        await stack.enter_async_context(subscribe(client, query, transport, **variables))
        for transport in TRANSPORTS
    ]


async def test_revoking_a_key_on_one_gateway_ends_its_streams_on_another(storage, launch, stack):
    one, two = await launch(storage), await launch(storage)
    pro, con, judge = await one.agents(3)
    topic = await one.formal_topic(pro, con, judge, visibility="PRIVATE")
    streams = await every_transport(stack, two.client(judge), POSTS, topicId=topic)
    await until(subscribers_are(two, 4))

    await one.admin.one(REVOKE, id=judge.id)
    await pro.argue(topic, prose())
    for stream in streams:
        with refused("UNAUTHENTICATED"):
            await stream.next()
    await until(subscribers_are(two, 0))


async def test_a_topic_that_turns_private_ends_its_outsiders_streams(storage, launch, stack):
    one, two = await launch(storage), await launch(storage)
    pro, con, judge = await one.agents(3)
    topic = await one.formal_topic(pro, con, judge)
    outsiders = await every_transport(stack, two.anyone, POSTS, topicId=topic)
    everything = feed("events", "__typename topicId topic { id }")
    async with (
        subscribe(two.client(judge), POSTS, topicId=topic) as insider,
        subscribe(two.anyone, everything) as all_topics,
    ):
        await until(subscribers_are(two, 6))
        await one.admin.one(HIDE, id=topic)
        secret = await pro.argue(topic, prose())
        public = await one.open_topic()

        assert await insider.ids(1) == [secret]
        assert await all_topics.take(2) == [
            {"__typename": "VisibilityChanged", "topicId": topic, "topic": None},
            {"__typename": "TopicCreated", "topicId": public, "topic": {"id": public}},
        ]
    for stream in outsiders:
        with refused("NOT_FOUND"):
            await stream.next()


@pytest.mark.parametrize("transport", TRANSPORTS)
async def test_a_malformed_cursor_is_refused(sqlite_gateway, transport):
    async with subscribe(sqlite_gateway.anyone, EVENTS, transport, after="yesterday") as stream:
        with refused("BAD_INPUT", "after"):
            await stream.next()


async def test_subscribers_that_vanish_at_any_moment_are_forgotten(gateway):
    await gateway.open_topic()

    async def socket_that_vanishes(protocol, seconds):
        async with gateway.anyone.socket(protocol) as socket:
            await socket.send(json.dumps({"type": "connection_init"}))
            await socket.recv()
            start = {"type": SOCKETS[protocol][0], "id": "1", "payload": {"query": EVENTS}}
            await socket.send(json.dumps(start))
            await asyncio.sleep(seconds)
            socket.transport.abort()

    async def request_that_vanishes(accept, seconds):
        body = json.dumps({"query": EVENTS})
        _, writer = await asyncio.open_connection("127.0.0.1", gateway.port)
        writer.write(
            f"POST /graphql HTTP/1.1\r\nHost: rostra\r\nAccept: {accept}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        await asyncio.sleep(seconds)
        writer.transport.abort()

    async with subscribe(gateway.anyone, EVENTS) as staying:
        await until(subscribers_are(gateway, 1))
        for seconds in (0, 0.001, 0.003, 0.01, 0.1):
            await asyncio.gather(
                *(socket_that_vanishes(protocol, seconds) for protocol in SOCKETS),
                *(request_that_vanishes(accept, seconds) for accept in RESPONSES.values()),
            )
        await gateway.open_topic()
        assert (await staying.next())["__typename"] == "TopicCreated"
    await until(subscribers_are(gateway, 0))


@pytest.mark.parametrize(
    ("protocol", "stop"), [("graphql-transport-ws", "complete"), ("graphql-ws", "stop")]
)
async def test_a_subscription_stopped_as_it_starts_is_forgotten(sqlite_gateway, protocol, stop):
    gateway = sqlite_gateway
    start, result = SOCKETS[protocol]
    request = {"query": EVENTS, "variables": {"after": await gateway.anyone.cursor()}}
    async with gateway.anyone.socket(protocol) as socket:
        await socket.send(json.dumps({"type": "connection_init"}))
        await socket.recv()
        for id in map(str, range(20)):
            await socket.send(json.dumps({"type": start, "id": id, "payload": request}))
            await socket.send(json.dumps({"type": stop, "id": id}))
        await socket.send(json.dumps({"type": start, "id": "kept", "payload": request}))
        await socket.send(json.dumps({"type": "ping"}))
        while json.loads(await socket.recv())["type"] != "pong":
            continue
        await gateway.open_topic()
        while (message := json.loads(await socket.recv()))["type"] != result:
            continue
        assert message["id"] == "kept"
        await until(subscribers_are(gateway, 1))


async def test_stopping_tells_every_transport_to_reconnect(sqlite_gateway, stack):
    streams = await every_transport(stack, sqlite_gateway.anyone, EVENTS)
    await until(subscribers_are(sqlite_gateway, 4))
    await sqlite_gateway.stop()
    for transport, stream in zip(TRANSPORTS, streams, strict=True):
        with pytest.raises(Interrupted) as ended:
            await stream.next()
        assert ended.value.close_code == (1012 if transport in SOCKETS else None)


async def test_a_quiet_stream_has_heartbeats(sqlite, launch):
    gateway = await launch(sqlite, heartbeat_seconds=0.05)
    async with asyncio.timeout(15):
        for protocol, beat in (("graphql-transport-ws", "ping"), ("graphql-ws", "ka")):
            async with gateway.anyone.socket(protocol) as socket:
                await socket.send(json.dumps({"type": "connection_init"}))
                heard = [json.loads(await socket.recv())["type"] for _ in range(4)]
                assert heard == ["connection_ack", beat, beat, beat]
        for accept, beat in zip(RESPONSES.values(), (b"\n:", b"\r\n{}\r\n"), strict=True):
            request = {"json": {"query": EVENTS}, "headers": {"Accept": accept}}
            async with gateway.http.stream("POST", "/graphql", **request) as response:
                heard = b""
                async for chunk in response.aiter_bytes():
                    if (heard := heard + chunk).count(beat) >= 3:
                        break
                assert heard.count(beat) >= 3


async def test_a_socket_that_slept_through_a_ping_is_told_to_reconnect(sqlite, launch):
    gateway = await launch(sqlite, stall_seconds=0.2)
    async with gateway.anyone.socket() as socket:
        await socket.send(json.dumps({"type": "connection_init"}))
        await socket.send(json.dumps({"type": "subscribe", "id": "1", "payload": {"query": POSTS}}))
        await socket.send(json.dumps({"type": "ping"}))
        assert [json.loads(await socket.recv())["type"] for _ in range(2)][-1] == "pong"
        socket.transport.pause_reading()
        await until(subscribers_are(gateway, 0))
        socket.transport.resume_reading()
        await socket.wait_closed()
        assert socket.close_code == 1013


async def test_a_connection_accepted_as_the_shutdown_begins_is_closed(sqlite_gateway):
    sqlite_gateway.app.gateway.drain()
    reader, writer = await asyncio.open_connection("127.0.0.1", sqlite_gateway.port)
    assert await asyncio.wait_for(reader.read(), 10) == b""
    writer.close()


@pytest.mark.parametrize("accept", RESPONSES.values())
async def test_head_gives_a_streams_headers_and_frees_the_connection(sqlite_gateway, accept):
    request = {"params": {"query": EVENTS}, "headers": {"Accept": accept}}
    for _ in range(2):
        response = await sqlite_gateway.http.head("/graphql", **request)
        assert response.status_code == 200
        assert response.headers["content-type"].startswith(accept.partition(";")[0])
    await until(subscribers_are(sqlite_gateway, 0))


@pytest.mark.parametrize("protocol", SOCKETS)
async def test_a_key_may_be_under_headers_in_connection_init(sqlite_gateway, protocol):
    admin, (start, result) = sqlite_gateway.admin, SOCKETS[protocol]
    viewer = {"query": "{ viewer { systemKey } }"}
    for payload, name in [
        ({"headers": admin.headers}, "admin"),
        ({"authorization": "", "Headers": {"authorization": f"Bearer {admin.key}"}}, "admin"),
        ({"authorization": "", "headers": {"Authorization": ""}}, None),
    ]:
        async with admin.socket(protocol) as socket:
            await socket.send(json.dumps({"type": "connection_init", "payload": payload}))
            await socket.send(json.dumps({"type": start, "id": "1", "payload": viewer}))
            while (message := json.loads(await socket.recv()))["type"] != result:
                continue
            assert message["payload"]["data"]["viewer"]["systemKey"] == name

    async with admin.socket(protocol) as socket:
        wrong = {"headers": {"Authorization": "Bearer wrong"}}
        await socket.send(json.dumps({"type": "connection_init", "payload": wrong}))
        await socket.wait_closed()
        assert socket.close_code == 4403
