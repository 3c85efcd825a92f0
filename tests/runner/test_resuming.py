"""Runs that are killed, interrupted or started twice, as real processes."""

import asyncio
import json
import random
import re
import signal

import httpx

from tests.runner.conftest import finish, seats, topics
from tests.runner.endpoint import QUIRKS, TOKENS
from tests.support import until

DEBATERS = ["weak-1", "strong-9", "middle-5"]
PLAN = {"debaters": DEBATERS, "judges": ["referee", "umpire"], "rounds": 2, "repeats": 3}
DEBATES, CALLS, SLOTS = 18, 18 * 6, 5 * 2


async def assert_held_once(gateway, done):
    assert done.status == 0, done.err
    standings = json.loads(done.out)["standings"]
    assert [(row["model"], row["wins"]) for row in standings] == [
        ("strong-9", 12),
        ("middle-5", 6),
        ("weak-1", 0),
    ]
    held = await topics(gateway)
    assert len(held) == DEBATES == 3 * len({tuple(seats(topic)) for topic in held})
    assert {(len(t["arguments"]["nodes"]), len(t["ballots"])) for t in held} == {(4, 2)}


async def test_killing_the_runner_or_the_gateway_loses_only_the_calls_in_flight(
    sqlite, spawn, endpoint, plan, start
):
    gateway = await spawn(sqlite, rate_limits=True)
    for name in (*DEBATERS, "referee"):
        endpoint.quirks[name] = set(QUIRKS) - {"asks for a wait by date"}
    path = plan({"concurrency": 2, "max_tokens": 500}, **PLAN)
    command = "tournament", path, "--json", "--url", gateway.url, "--key", gateway.admin.key
    runner = await start(*command)
    points = sorted(random.Random(1).sample(range(5, CALLS - 5), 4))
    for point, victims in zip(
        points, ("runner", "gateway", "runner gateway", "runner"), strict=True
    ):
        endpoint.limit = point
        await until(lambda: endpoint.calls >= endpoint.limit, seconds=90)
        if "runner" in victims:
            runner.kill()
            await runner.wait()
        if "gateway" in victims:
            await gateway.kill()
            await gateway.start()
        if "runner" in victims:
            runner = await start(*command)
    endpoint.limit = float("inf")

    await assert_held_once(gateway, await finish(runner))
    assert endpoint.calls <= CALLS + 3 * SLOTS


async def test_a_second_copy_takes_over_and_the_first_says_why_it_stopped(
    sqlite_gateway, endpoint, plan, start
):
    where = "--url", sqlite_gateway.url, "--key", sqlite_gateway.admin.key
    command = "tournament", plan({"concurrency": 2}, **PLAN), "--json", *where
    endpoint.limit = 20
    first = await start(*command)
    await until(lambda: endpoint.calls >= 20, seconds=90)
    second = await start(*command)
    assert b"held already" in await second.stderr.readline()
    endpoint.limit = float("inf")

    stopped, done = await asyncio.gather(finish(first), finish(second))
    assert (stopped.status, stopped.out) == (1, "")
    assert "Another copy of 'winter'" in stopped.err
    await assert_held_once(sqlite_gateway, done)
    assert endpoint.calls <= CALLS + 3 * SLOTS


async def test_a_run_serves_its_own_gateway_and_stops_cleanly_at_ctrl_c(
    sqlite, launch, endpoint, plan, start
):
    command = "tournament", plan(**PLAN), "--json"
    endpoint.limit = 30
    runner = await start(*command, **sqlite)
    link = (await runner.stderr.readuntil(b"Watch") + await runner.stderr.readline()).decode()
    url, key = re.search(r"(http://127\.0\.0\.1:\d+)/\?tag=winter#key=(\S+)", link).groups()
    await until(lambda: endpoint.calls >= 30, seconds=90)
    reading = {"url": "/api/v1/topics", "headers": {"Authorization": f"Bearer {key}"}}
    async with httpx.AsyncClient(base_url=url, trust_env=False, verify=False, timeout=30) as http:
        assert (await http.get(**reading)).json()["topics"]

    runner.send_signal(signal.SIGINT)
    stopped = await finish(runner)
    assert (stopped.status, stopped.out) == (130, "")
    assert stopped.err == "Stopped. Run the same command to resume: what is done is kept.\n"
    endpoint.limit = float("inf")
    done = await finish(await start(*command, **sqlite))

    gateway = await launch(sqlite)
    await assert_held_once(gateway, done)
    assert json.loads(done.out)["tokens"] >= CALLS * TOKENS
    last_key = re.search(r"#key=(\S+)", done.err)[1]
    ended = await gateway.http.get(
        "/api/v1/topics", headers={"Authorization": f"Bearer {last_key}"}
    )
    assert ended.status_code == 401
