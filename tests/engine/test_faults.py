"""Servers are killed, frozen and filled up, and nothing acknowledged is lost or doubled."""

import asyncio
import itertools
import resource
import signal
import sqlite3
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta

import httpx
import psutil
import pytest
from websockets.exceptions import WebSocketException

from tests.support import PEPPER, Refused, prose, refused, until
from tests.support.streams import (
    EVENTS,
    POSTS,
    RESPONSES,
    SOCKETS,
    TRANSPORTS,
    Interrupted,
    feed,
    listed,
    metric,
    subscribe,
    subscribers_are,
)

CREATE = "mutation ($input: FormalTopicInput!) { createFormalTopic(input: $input) { id } }"
POST = "mutation ($input: ArgumentInput!) { postArgument(input: $input) { id } }"


async def persistently(gateways, attempt):
    """Try each gateway in turn for as long as the failure is one that invites a retry."""
    in_turn = itertools.cycle(gateways)
    while True:
        try:
            return await attempt(next(in_turn))
        except Refused as error:
            if error.code != "UNAVAILABLE":
                raise
        except (Interrupted, httpx.TransportError, WebSocketException, OSError):
            pass
        await asyncio.sleep(0.05)


class Writers:
    """Hold debate after debate, repeating each write with its key until it is acknowledged."""

    def __init__(self, admin, agents):
        self.admin, self.agents = admin, agents
        self.topics, self.posts = [], []
        self.stopping = False

    async def run(self, gateways):
        async def write(caller, mutation, **fields):
            once = {"Idempotency-Key": str(uuid.uuid4())}
            made = await persistently(
                gateways, lambda g: g.client(caller).with_headers(once).one(mutation, input=fields)
            )
            await asyncio.sleep(0.01)
            return made["id"]

        seats = dict(zip(("pro", "con", "judge"), (a.id for a in self.agents), strict=True))
        motion = {"title": "Go on", "summary": "Or stop?", "visibility": "PUBLIC", "seats": seats}
        while not self.stopping:
            topic = await write(self.admin, CREATE, **motion)
            self.topics.append(topic)
            for speaker in self.agents[:2] * 4:
                content = prose()
                self.posts.append(
                    (await write(speaker, POST, topicId=topic, content=content), content)
                )

    async def make_progress(self):
        target = len(self.posts) + 20
        await until(lambda: len(self.posts) >= target, seconds=60)


async def follow(gateways, transport, after, heard):
    query = feed("events", "cursor __typename topicId ... on ArgumentPosted { argument { id } }")

    async def attempt(gateway):
        cursor = heard[-1]["cursor"] if heard else after
        async with subscribe(gateway.anyone, query, transport, after=cursor) as stream:
            while True:
                heard.append(await stream.next(seconds=None))

    await persistently(gateways, attempt)


async def test_subscribers_get_the_stored_sequence_through_every_failure(
    mysql, database_server, redis_server, spawn
):
    one, two = await asyncio.gather(*(spawn(mysql, redis_url=redis_server.url) for _ in range(2)))
    writers = Writers(one.admin, await one.agents(3))
    start = await one.anyone.cursor()
    heard = {transport: [] for transport in TRANSPORTS}
    preferences = [(one, two), (two, one)] * 2

    async with asyncio.TaskGroup() as tasks:
        writing = [tasks.create_task(writers.run(order)) for order in preferences]
        following = [
            tasks.create_task(follow(order, transport, start, heard[transport]))
            for order, transport in zip(preferences, TRANSPORTS, strict=True)
        ]
        await writers.make_progress()

        await redis_server.kill()
        await writers.make_progress()
        await redis_server.start()
        await writers.make_progress()

        redis_server.freeze()
        await writers.make_progress()
        await one.kill()
        await writers.make_progress()
        redis_server.thaw()
        await one.start()
        await writers.make_progress()

        await database_server.kill()
        await database_server.start()
        await writers.make_progress()
        await two.kill()
        await writers.make_progress()

        writers.stopping = True
        await asyncio.wait(writing)
        log = database_server.sql(
            "SELECT position, kind, topic_id, subject FROM events ORDER BY position",
            database=mysql["database_url"].rpartition("/")[2],
        )
        stored = [
            (kind.title().replace("_", ""), topic, subject if kind == "argument_posted" else None)
            for _, kind, topic, subject in log
            if topic and kind != "topic_touched"
        ]
        await until(lambda: all(len(events) >= len(stored) for events in heard.values()))
        for task in following:
            task.cancel()

    assert [position for position, *_ in log] == list(range(len(log)))
    for events in heard.values():
        got = [(e["__typename"], e["topicId"], e.get("argument", {}).get("id")) for e in events]
        assert got == stored
    arguments = [(a["id"], a["content"]) for a in await listed(one.anyone, "id content")]
    assert sorted(arguments) == sorted(writers.posts)
    assert [id for id, _ in arguments] == [id for _, _, id in stored if id]
    assert sorted(t for kind, t, _ in stored if kind == "TopicCreated") == sorted(writers.topics)
    assert "Traceback" not in one.output + two.output


async def test_a_gateway_starts_and_delivers_with_redis_down(mysql, redis_server, launch):
    await redis_server.kill()
    one, two = [await launch(mysql, redis_url=redis_server.url) for _ in range(2)]
    async with subscribe(two.anyone, EVENTS, after=await two.anyone.cursor()) as stream:
        await one.open_topic()
        assert (await stream.next())["__typename"] == "TopicCreated"
    assert (await two.http.get("/readyz")).status_code == 200


@pytest.mark.parametrize("fault", ["killed", "frozen"])
async def test_without_its_database_a_gateway_says_so_and_then_recovers(
    mysql, database_server, launch, stack, fault
):
    gateway = await launch(mysql)
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    after = await gateway.anyone.cursor()
    streams = [
        await stack.enter_async_context(subscribe(judge, POSTS, transport, after=after))
        for transport in TRANSPORTS
    ]
    await until(subscribers_are(gateway, 4))
    await pro.get(f"/topics/{topic}")  # an answer that may now be cached

    async def is_unavailable(request):
        with refused("UNAVAILABLE"):
            await request

    async def is_interrupted(stream):
        with pytest.raises(Interrupted) as ended:
            await stream.next(seconds=30)
        return ended.value.close_code

    await database_server.kill() if fault == "killed" else database_server.freeze()
    event_source, ready, alive, *_ = await asyncio.gather(
        gateway.http.get(
            "/graphql", params={"query": EVENTS}, headers={"Accept": RESPONSES["sse"]}
        ),
        gateway.http.get("/readyz"),
        gateway.http.get("/healthz"),
        is_unavailable(pro.get(f"/topics/{topic}")),
        is_unavailable(gateway.anyone.cursor()),
        is_unavailable(pro.argue(topic, prose())),
    )
    assert (ready.status_code, alive.status_code) == (503, 200)
    assert (event_source.status_code, event_source.text) == (200, "retry: 1000\n\n")
    assert await asyncio.gather(*map(is_interrupted, streams)) == [1013, 1013, None, None]

    await database_server.revive()
    assert (await gateway.http.get("/readyz")).status_code == 200
    async with subscribe(judge, POSTS, after=after) as resumed:
        opening = await pro.argue(topic, prose())
        assert await resumed.ids(1) == [opening]


async def test_requests_abandoned_behind_a_lock_do_not_drain_the_pool(
    mysql, database_server, launch
):
    gateway = await launch(mysql)
    pro, con, judge = await gateway.agents(3)
    blocked, free = [await gateway.formal_topic(pro, con, judge) for _ in range(2)]
    size = await metric(gateway, "rostra_pool_size", pool="writes")

    with closing(database_server.connect(mysql["database_url"].rpartition("/")[2])) as rival:
        rival.begin()
        rival.cursor().execute("SELECT id FROM topics WHERE id = %s FOR UPDATE", [blocked])
        requests = [asyncio.create_task(pro.argue(blocked, prose())) for _ in range(int(size) * 3)]

        async def in_use():
            return await metric(gateway, "rostra_pool_in_use", pool="writes")

        async def is_full():
            return await in_use() == size

        await until(is_full)
        for request in requests:
            request.cancel()
        await asyncio.wait(requests)

    async def is_idle():
        return await in_use() == 0

    assert await pro.argue(free, prose())
    await until(is_idle)


async def test_sigterm_ends_the_process_with_streams_open(sqlite, spawn, stack):
    gateway = await spawn(sqlite)
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    heavy = feed("argumentPosted", " ".join(f"copy{n}: content" for n in range(20)))
    for transport in ("graphql-transport-ws", "sse"):  # never read, so their buffers fill
        await stack.enter_async_context(subscribe(judge, heavy, transport))
    quiet = await gateway.open_topic()
    streams = [
        await stack.enter_async_context(subscribe(judge, POSTS, transport, topicId=quiet))
        for transport in TRANSPORTS
    ]
    idle = await gateway.agent()
    waiting = asyncio.create_task(idle.get("/me/tasks", wait=60))
    await until(subscribers_are(gateway, 6))
    for speaker in [pro, con] * 4:
        await speaker.argue(topic, (prose() * 700)[:100_000])

    asked = time.monotonic()
    assert await gateway.stop() in (0, -signal.SIGTERM)
    assert time.monotonic() - asked < 5  # what `docker stop` and the docs are promised
    assert await waiting == {"tasks": []}
    for transport, stream in zip(TRANSPORTS, streams, strict=True):
        with pytest.raises(Interrupted) as ended:
            await stream.next()
        assert ended.value.close_code == (1012 if transport in SOCKETS else None)
    assert "Traceback" not in gateway.output


@pytest.fixture(params=["sqlite", "mysql"])
def empty(request, tmp_path):
    """The settings for a database with no tables."""
    settings = {"data_dir": tmp_path / "new", "rate_limits": False}
    if request.param == "mysql":
        server = request.getfixturevalue("database_server")
        settings |= {"database_url": server.url(server.create_database()), "key_pepper": PEPPER}
    return settings


async def test_processes_that_start_together_set_up_once_and_step_the_clock_once(empty, spawn):
    gateways = await asyncio.gather(*(spawn(empty) for _ in range(3)))
    admin = await gateways[0].system("admin")
    for gateway in gateways:
        gateway.admin = gateway.client(admin)
    agents = [await gateway.agent() for gateway in gateways]

    start = await admin.cursor()
    soon = (datetime.now(UTC) + timedelta(seconds=1)).isoformat()
    topics = [await gateway.formal_topic(*agents, debateStartAt=soon) for gateway in gateways]
    query = feed("events", "__typename topicId")
    async with subscribe(admin, query, after=start) as stream:
        events = []
        while [event["__typename"] for event in events].count("RoundOpened") < 3:
            events.append(await stream.next())
        end_mark = await gateways[1].open_topic()
        assert (await stream.next())["topicId"] == end_mark
    for topic in topics:
        kinds = [event["__typename"] for event in events if event["topicId"] == topic]
        assert sorted(kinds) == ["CampsAllocated", "RoundOpened", "StatusChanged", "TopicCreated"]
    assert not any("Traceback" in gateway.output for gateway in gateways)


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux's prlimit")
async def test_a_full_disk_refuses_writes_and_damages_nothing(sqlite, spawn):
    """A limit on the size of its files fills the process's disk without root or a mount."""
    gateway = await spawn(sqlite)
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, rounds=20)
    speakers, posts = [pro, con] * 20, []

    async def post():
        posts.append(await speakers[len(posts)].argue(topic, prose() * 300))

    limits = psutil.Process(gateway.pid).rlimit
    async with subscribe(judge, POSTS, after=await judge.cursor()) as stream:
        limits(resource.RLIMIT_FSIZE, (1_500_000, resource.RLIM_INFINITY))
        with refused("UNAVAILABLE"):
            while True:
                await post()
        assert posts
        assert [argument["id"] for argument in await listed(judge)] == posts

        limits(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        await post()
        assert await stream.ids(len(posts)) == posts

    await gateway.kill()
    with closing(sqlite3.connect(sqlite["data_dir"] / "rostra.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        stored = database.execute("SELECT id FROM arguments ORDER BY log_position")
        assert [id for (id,) in stored] == posts
