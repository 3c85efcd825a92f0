"""Ten minutes of debates, with subscribers coming and going over every transport.

After each minute the load stops, and the server's memory, tasks and connections are read. A leak
shows as a column that keeps rising, and fails the run.
"""

import asyncio
import random
import time
from collections import Counter

import psutil
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.harness import (
    DATABASES,
    Audience,
    Server,
    Table,
    check,
    deployment,
    options,
    progress,
    run,
)
from benchmarks.harness.audience import TRANSPORTS

TRANSCRIPT = "query ($id: ID!) { topic(id: $id) { rounds { arguments { nodes { content } } } } }"
SELECTIONS = ("id", "id content", "id agent { id }", "id topic { status currentRound { number } }")
GAUGES = ("rostra_subscribers", "rostra_tasks", "rostra_pool_in_use")


async def measure(quick: bool, database: str) -> None:
    periods, seconds = (4, 2) if quick else (10, 60)
    table = Table(
        f"A soak on {database}",
        "Seconds",
        "Posts so far",
        "Subscribers so far",
        "Memory, MB",
        "Subscribers",
        "Tasks",
        "Database connections in use",
        "Open files",
    )
    done: Counter[str] = Counter()
    readings = []
    async with deployment(database, redis=database != "sqlite") as db, db.serve() as server:
        for period in range(1, periods + 1):
            end = time.monotonic() + seconds
            draws = [random.Random(f"{period}.{n}") for n in range(4)]
            await asyncio.gather(*(debate_until(end, server, draw, done) for draw in draws))
            readings.append(await at_rest(server))
            table.add(period * seconds, done["posts"], done["subscribers"], *readings[-1])
            progress(f"{period * seconds} s: {readings[-1][0]:.0f} MB")
    table.show()

    # Bounded caches and pools fill during the first half.
    memory, _, tasks, _, files = readings[periods // 2]
    last_memory, subscribers, last_tasks, _, last_files = readings[-1]
    check(subscribers == 0, "no subscriber left")
    check(last_tasks <= tasks + 5 and last_files <= files + 20, "flat tasks and connections")
    check(last_memory <= memory * 1.1, "flat memory")


async def debate_until(end: float, server: Server, draw: random.Random, done: Counter[str]) -> None:
    """Some subscribers hear all of a debate, some leave early, and some resume it late."""
    while time.monotonic() < end:
        debate = await server.house.formal(rounds=5)
        start = (await server.anyone.graphql("{ cursor }"))["cursor"]

        async def gather(audience: Audience, topic: str = debate.id, after: str = start) -> None:
            for transport in TRANSPORTS:
                caller = draw.choice([server.anyone, server.admin])
                selection = draw.choice(SELECTIONS)
                await audience.join(
                    caller, topic, transport=transport, selection=selection, after=after
                )
                done["subscribers"] += 1

        async with Audience() as staying:
            await gather(staying)
            while debate.turns_left:
                async with Audience() as passing:
                    await gather(passing)
                    await debate.post()
                await server.anyone.graphql(TRANSCRIPT, id=debate.id)
                done["posts"] += 1
                await asyncio.sleep(0.02)
            await gather(staying)
            await staying.reach(len(staying.listeners) * len(debate.posts))
            staying.verify({debate.id: debate.posts})
        await debate.decide()


async def at_rest(server: Server) -> list[float]:
    await server.settle()
    _, text = await server.admin.request("GET", "/metrics")
    totals = {
        family.name: int(sum(sample.value for sample in family.samples))
        for family in text_string_to_metric_families(text.decode())
    }
    files = psutil.Process(server.pid).num_fds()
    return [server.memory_bytes() / 1e6, *(totals[name] for name in GAUGES), files]


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--database", choices=DATABASES, default="mariadb")
    arguments = parser.parse_args()
    run(measure(arguments.quick, arguments.database))
