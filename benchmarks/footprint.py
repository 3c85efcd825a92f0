"""Time until ready, memory when idle, and the delay from a post to its subscriber."""

import asyncio
import time

from benchmarks.harness import (
    DATABASES,
    Audience,
    Deployment,
    Server,
    Table,
    deployment,
    options,
    percentile,
    run,
    spread,
)
from benchmarks.harness.audience import TRANSPORTS


async def measure(quick: bool) -> None:
    starts, posts = (1, 10) if quick else (5, 200)
    starting = Table(
        "Starting",
        "Database",
        "Ready on a new database, s",
        "Ready on its own database, s",
        "Idle memory, MB",
        "Idle CPU, %",
    )
    delays = Table(
        "From sending a post until a subscriber has it",
        "Database",
        "Subscriber",
        "Median, ms",
        "99th percentile, ms",
    )
    for database in DATABASES:
        async with deployment(database, redis=database == "mariadb") as deployed:
            alone = {"redis_url": ""}
            first = [await start(deployed, **alone, **empty(deployed, n)) for n in range(starts)]
            later = [await start(deployed, **alone) for _ in range(starts)]
            async with deployed.serve(**alone) as server:
                idle = await at_rest(server, seconds=1 if quick else 3)
                starting.add(database, spread(first), spread(later), *idle)
                for transport in TRANSPORTS:
                    samples = await deliver(server, server, transport, posts)
                    delays.add(database, transport, *summary(samples))
            if database == "mariadb":
                async with deployed.serve() as writer, deployed.serve() as reader:
                    samples = await deliver(writer, reader, "graphql-transport-ws", posts)
                delays.add(database, "on another process, woken by Redis", *summary(samples))
    starting.add("target", "under 2", "under 2", "under 150", None)
    delays.add("target", None, "under 20", None)
    starting.show()
    delays.show()


def empty(deployed: Deployment, number: int) -> dict[str, str]:
    """The setting that points a server at a database with no tables."""
    if mariadb := deployed.mariadb:
        return {"database_url": mariadb.url(mariadb.create_database())}
    return {"data_dir": str(deployed.folder / f"empty-{number}")}


async def start(deployed: Deployment, **settings: str) -> float:
    began = time.perf_counter()
    async with deployed.serve(**settings):
        return time.perf_counter() - began


async def at_rest(server: Server, seconds: int) -> tuple[float, float]:
    await server.settle()
    with server.meter() as meter:
        await asyncio.sleep(seconds)
    return server.memory_bytes() / 1e6, 100 * meter.server_seconds / meter.seconds


async def deliver(writer: Server, reader: Server, transport: str, posts: int) -> list[float]:
    samples: list[float] = []
    while len(samples) < posts:
        debate = await writer.house.formal(rounds=min(posts // 2, 20))
        async with Audience() as audience:
            listener = await audience.join(reader.anyone, debate.id, transport=transport)
            await reader.settle()
            while debate.turns_left:
                sent = time.perf_counter()
                await debate.post()
                await audience.reach(len(debate.posts))
                samples.append((listener.heard_at - sent) * 1000)
                # Real posts find the server at rest.
                await asyncio.sleep(0.01)
            audience.verify({debate.id: debate.posts})
    return samples


def summary(samples: list[float]) -> tuple[float, float]:
    return percentile(samples, 50), percentile(samples, 99)


if __name__ == "__main__":
    run(measure(options(__doc__).parse_args().quick))
