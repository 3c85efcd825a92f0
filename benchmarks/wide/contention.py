"""Reads while other topics are being written, and the bound on total writes."""

import asyncio
import itertools
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack, closing
from functools import partial

from benchmarks.harness import (
    Debate,
    Deployment,
    House,
    Server,
    Table,
    check,
    deployment,
    each,
    progress,
    repeat,
    rostra,
)
from benchmarks.harness.running import CORES
from benchmarks.peers.work import TRANSCRIPT

WRITERS = 32


async def measure(databases: Sequence[str], quick: bool) -> None:
    seconds = 1 if quick else 2
    table = Table(
        "One 10 KB transcript, read on 64 connections",
        "Read",
        "Database",
        "Reads a second",
        "With 50 posts a second offered elsewhere",
        "Posts a second made",
    )
    for database in databases:
        progress(f"Reads during writes on {database}")
        async with rostra(database) as server:
            for name, figures in (await reads_during_writes(server, seconds)).items():
                table.add(name, database, *figures)
    table.show()

    table = Table(
        f"Total writes: {WRITERS} writers on separate topics, {len(CORES)} cores for everything",
        "Database",
        "Processes",
        "Posts a second",
    )
    for database in databases:
        progress(f"Total writes on {database}")
        async with deployment(database, redis=True) as deployed:
            for processes in (1, 2) if quick else (1, 2, 4):
                rate = await total_writes(deployed, processes, rounds=2 if quick else 20)
                table.add(database, processes, rate)
            if deployed.mariadb:
                table.add(database, "the log's counter alone", await counter(deployed, seconds))
    table.show()


async def reads_during_writes(server: Server, seconds: int) -> dict[str, tuple[float, ...]]:
    public = await server.house.formal()
    private = await server.house.formal(visibility="PRIVATE")
    await each(Debate.play, [public, private])
    reads = {}
    for whose, api, debate in (("public", server.anyone, public), ("keyed", private.pro, private)):
        request = {"query": TRANSCRIPT, "variables": {"id": debate.id}}
        reads[f"GraphQL, {whose}"] = partial(repeat, api, "/graphql", request)
        reads[f"REST, {whose}"] = partial(repeat, api, f"/api/v1/topics/{debate.id}/entries")
    figures = {}
    for name, read in reads.items():
        quiet = await read(seconds=seconds)
        others = [await server.house.formal(rounds=20) for _ in range(5)]
        with server.meter() as meter:
            busy, *_ = await asyncio.gather(
                read(seconds=seconds), *(post_steadily(other, seconds) for other in others)
            )
        meter.done = sum(len(other.posts) for other in others)
        figures[name] = quiet / seconds, busy / seconds, meter.per_second
    return figures


async def post_steadily(debate: Debate, seconds: int) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        await asyncio.gather(debate.post(), asyncio.sleep(0.1))


async def total_writes(deployed: Deployment, processes: int, rounds: int) -> float:
    async with AsyncExitStack() as stack:
        servers = [
            await stack.enter_async_context(deployed.serve(cores=CORES)) for _ in range(processes)
        ]
        debates = await each(
            lambda writer: seated(servers[writer % processes].house, writer, rounds), range(WRITERS)
        )
        with servers[0].meter(sum(debate.turns_left for debate in debates)) as meter:
            await each(Debate.play, debates, at_once=WRITERS)
        count = "query ($id: ID!) { topic(id: $id) { arguments { totalCount } } }"
        for debate, server in zip(debates, itertools.cycle(reversed(servers))):
            stored = (await server.anyone.graphql(count, id=debate.id))["topic"]["arguments"]
            check(stored["totalCount"] == len(debate.posts), "every post, on every process")
    return meter.per_second


async def seated(house: House, writer: int, rounds: int) -> Debate:
    return await house.formal(rounds, (f"pro-{writer}", f"con-{writer}", "judge"))


async def counter(deployed: Deployment, seconds: int) -> float:
    """Commits a second of only what a write does while it holds the row that all writes share."""
    database = deployed.database_name
    deadline = time.monotonic() + seconds

    def append() -> int:
        commits = 0
        with closing(deployed.mariadb.connect(database)) as connection, connection.cursor() as db:
            while time.monotonic() < deadline:
                connection.begin()
                db.execute("UPDATE log_head SET position = LAST_INSERT_ID(position + 1)")
                db.execute(
                    "INSERT INTO events (position, nonce, kind, at)"
                    " VALUES (LAST_INSERT_ID(), 1, 'topic_touched', NOW(6))"
                )
                connection.commit()
                commits += 1
        return commits

    return sum(await asyncio.gather(*(asyncio.to_thread(append) for _ in range(4)))) / seconds
