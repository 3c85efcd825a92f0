"""The delay from sending a post to one process until a subscriber on another has it.

Two processes share MariaDB, with durable commits, and a Redis that is up, frozen or killed.
"""

import asyncio
import random
import time

from benchmarks.harness import Audience, Server, Table, deployment, options, percentile, run
from tests.support.servers import RedisServer


async def measure(quick: bool) -> None:
    healthy, impaired = (40, 10) if quick else (1000, 200)
    table = Table(
        "From a post on one process to a subscriber on another",
        "Redis",
        "Posts",
        "Median, ms",
        "99th percentile, ms",
        "Target, ms",
    )
    async with (
        deployment("mariadb") as deployed,
        RedisServer(deployed.folder) as redis,
        deployed.serve(redis_url=redis.url) as writer,
        deployed.serve(redis_url=redis.url) as reader,
    ):

        async def row(state: str, posts: int, pause: float, target: int) -> None:
            delays = await relay(writer, reader, posts, pause)
            table.add(state, len(delays), percentile(delays, 50), percentile(delays, 99), target)

        await relay(writer, reader, 10, 0)
        await row("up", healthy, 0.02, 25)
        redis.freeze()
        await row("frozen", impaired, 0.5, 1000)
        await redis.kill()
        await row("killed", impaired, 0.5, 1000)
    table.show()


async def relay(writer: Server, reader: Server, posts: int, pause: float) -> list[float]:
    """Pauses are random, so that posts do not fall in step with the reader's timer."""
    draw = random.Random(0)
    delays: list[float] = []
    while len(delays) < posts:
        debate = await writer.house.formal(rounds=min(posts // 2, 20))
        async with Audience() as audience:
            listener = await audience.join(reader.anyone, debate.id)
            await reader.settle()
            while debate.turns_left:
                await asyncio.sleep(draw.uniform(0, pause))
                sent = time.perf_counter()
                await debate.post()
                await audience.reach(len(debate.posts))
                delays.append((listener.heard_at - sent) * 1000)
            audience.verify({debate.id: debate.posts})
    return delays


if __name__ == "__main__":
    run(measure(options(__doc__).parse_args().quick))
