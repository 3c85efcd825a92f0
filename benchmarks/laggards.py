"""The server's memory while 100 readers stall, and while one replays 100,000 events.

The stalled readers subscribe over SSE and never read, and the stall limit is lifted so that none
is dropped. The replay is on a newly started process.
"""

import socket
import time
from contextlib import ExitStack
from urllib.parse import urlencode, urlsplit

import orjson

from benchmarks.harness import (
    DATABASES,
    Audience,
    Deployment,
    Server,
    Table,
    check,
    deployment,
    each,
    options,
    progress,
    run,
)

QUARTERS = ("At the start, MB", "After a quarter", "Half", "Three quarters", "At the end")
POSTS = "subscription { argumentPosted { id content } }"
EVENTS = """subscription ($after: String) {
  events(after: $after) { cursor topic { title } ... on ArgumentPosted { argument { content } } }
}"""


async def measure(quick: bool) -> None:
    stalls = Table("Memory with 100 stalled readers", "Database", "Owed to each, MB", *QUARTERS)
    replays = Table("Memory during one replay", "Database", "Events", "A second", *QUARTERS)
    for database in DATABASES:
        async with deployment(database) as deployed:
            stalls.add(database, *await stall(deployed, debates=4 if quick else 100))
        async with deployment(database) as deployed:
            replays.add(database, *await replay(deployed, events=1000 if quick else 100_000))
    stalls.show()
    replays.show()


def megabytes(server: Server) -> float:
    return server.memory_bytes() / 1e6


async def stall(deployed: Deployment, debates: int) -> list[float]:
    size, rounds = 50_000, 20
    async with deployed.serve(stall_seconds="3600") as server, Audience() as audience:
        with ExitStack() as readers:
            for _ in range(100):
                readers.enter_context(never_reading(server))
            await audience.join(server.anyone, None, selection="id")
            await server.settle()
            memory = [megabytes(server)]
            for _ in range(4):
                for _ in range(debates // 4):
                    await (await server.house.formal(rounds)).play(size)
                await server.settle()
                memory.append(megabytes(server))
            await audience.reach(debates * rounds * 2)
            _, metrics = await server.admin.request("GET", "/metrics")
            gauge = next(x for x in metrics.splitlines() if x.startswith(b"rostra_subscribers"))
            check(float(gauge.split()[1]) == 101, "every stalled reader still subscribed")
    return [debates * rounds * 2 * size / 1e6, *memory]


def never_reading(server: Server) -> socket.socket:
    reader = socket.create_connection(("127.0.0.1", urlsplit(server.url).port or 80))
    request = f"GET /graphql?{urlencode({'query': POSTS})} HTTP/1.1\r\nHost: rostra\r\n"
    reader.sendall(f"{request}Accept: text/event-stream\r\n\r\n".encode())
    return reader


async def replay(deployed: Deployment, events: int) -> list[float]:
    async with deployed.serve() as server:
        start = (await server.anyone.graphql("{ cursor }"))["cursor"]

        async def debate(_: int) -> None:
            await (await server.house.formal(rounds=20)).play()

        progress(f"Writing {events:,} events")
        await each(debate, range(events // 80 + 1), at_once=8)  # four events a round

    async with deployed.serve() as server:
        await server.settle()
        memory, cursors = [megabytes(server)], set()
        began = time.perf_counter()
        async with deployed.session.post(
            f"{server.url}/graphql",
            json={"query": EVENTS, "variables": {"after": start}},
            headers={"Accept": "text/event-stream"},
        ) as response:
            async for line in response.content:
                if line.startswith(b"data: {"):
                    cursor = orjson.loads(line[6:])["data"]["events"]["cursor"]
                    check(cursor not in cursors, "each event once")
                    cursors.add(cursor)
                    if len(cursors) % (events // 4) == 0:
                        memory.append(megabytes(server))
                    if len(cursors) == events:
                        break
        check(len(cursors) == events, "the whole log")
    return [events, events / (time.perf_counter() - began), *memory]


if __name__ == "__main__":
    run(measure(options(__doc__).parse_args().quick))
