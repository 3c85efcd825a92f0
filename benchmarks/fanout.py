"""Fan-out of 1 KB posts to WebSocket subscribers, beside Mercurius, with the writes included.

The server `asgi` is Rostra on uvicorn's own WebSocket class, which shows what ours buys.
"""

import sys
from argparse import Namespace
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial

from benchmarks.harness import (
    Audience,
    Debate,
    Deployment,
    Meter,
    Server,
    Table,
    deployment,
    each,
    median,
    options,
    progress,
    run,
    spread,
)
from benchmarks.harness.audience import SELECTION
from benchmarks.peers.contenders import CONTENDERS, Contender

RUNS = 3
ON_PLAIN_ASGI = """
import rostra.cli, rostra.server
rostra.server.WebSocketProtocol = "websockets-sansio"
rostra.cli.main()
"""


@dataclass
class Row:
    title: str
    target: str
    selection: Callable[[int], str] = lambda _: SELECTION
    keyed: bool = False
    topics: int = 1
    posts: int = 10  # to each topic, in each run and in the warm-up


ROWS = {
    "audience": Row("One audience", "3.5x, toward 5x"),
    "selections": Row(
        "No two selections alike", "level, toward 2x", lambda seat: f"{SELECTION} a{seat}: kind"
    ),
    "keys": Row(
        "A key each, and a field that depends on it",
        "level, toward 2x",
        lambda _: f"{SELECTION} topic {{ title debaterContext }}",
        keyed=True,
    ),
    "topics": Row("Spread over 200 topics", "level, toward 2x", topics=200, posts=3),
}


def on_plain_asgi(deployed: Deployment) -> Contender:
    serve = partial(deployed.serve, program=(sys.executable, "-c", ON_PLAIN_ASGI, "serve"))
    return Contender(serve, serve)


SERVERS = CONTENDERS | {"asgi": on_plain_asgi}


async def compare(chosen: Namespace) -> None:
    subscribers = 400 if chosen.quick else 2000
    rows = {name: ROWS[name] for name in chosen.rows}
    table = Table(
        f"Deliveries per CPU-second to {subscribers:,} subscribers: median (lowest to highest)",
        "Work",
        *map(str.title, chosen.servers),
        *(f"{chosen.servers[0].title()} ÷ {name.title()}" for name in chosen.servers[1:]),
        "Target beside Mercurius",
    )
    async with deployment("mariadb") as deployed:
        progress("Writing the debates")
        async with deployed.serve() as organizer:
            house, debates = organizer.house, {}
            readers = subscribers if any(row.keyed for row in rows.values()) else 0
            agents = await house.enrol(*(f"reader-{number}" for number in range(readers)))
            for name, row in rows.items():
                rounds = [row.posts * (RUNS + 1) // 2] * row.topics
                # Both of Rostra's servers use one database, so each server has its own debates.
                for server in chosen.servers:
                    debates[name, server] = await each(house.formal, rounds)
        deployed.refresh_statistics()
        contenders = {name: SERVERS[name](deployed) for name in chosen.servers}
        for name, row in rows.items():
            progress(row.title)
            keys = [agent.key for agent in agents] if row.keyed else [None] * subscribers
            async with AsyncExitStack() as stack:
                stages = [
                    await stack.enter_async_context(staged(row, one, debates[name, server], keys))
                    for server, one in contenders.items()
                ]
                # The servers alternate, so that a busy minute costs them all alike.
                runs = [[await stage.run() for stage in stages] for _ in range(RUNS)]
            rates = [[m.per_cpu_second for m in meters] for meters in zip(*runs, strict=True)]
            ratios = [median(rates[0]) / median(other) for other in rates[1:]]
            table.add(row.title, *map(spread, rates), *ratios, row.target)
    table.show()


@dataclass
class Stage:
    row: Row
    server: Server
    debates: list[Debate]
    audience: Audience

    async def run(self) -> Meter:
        """A post waits until all have the one before, so no server can send two in one write."""
        listeners = len(self.audience.listeners)
        with self.server.meter(self.row.posts * listeners) as meter:
            for _ in range(self.row.posts):
                await each(Debate.post, self.debates)
                await self.audience.reach(len(self.debates[0].posts) * listeners)
        return meter


@asynccontextmanager
async def staged(
    row: Row, contender: Contender, debates: list[Debate], keys: list[str | None]
) -> AsyncIterator[Stage]:
    """A server with its audience seated and warmed up. Afterwards, what they heard is checked."""
    async with contender.serve() as server, Audience() as audience:
        debates = [replace(debate.at(server.url), posts={}) for debate in debates]

        async def join(seat: int) -> None:
            api, topic = server.anyone.using(keys[seat]), debates[seat % len(debates)].id
            await audience.join(api, topic, selection=row.selection(seat))

        await each(join, range(len(keys)))
        await server.settle()
        stage = Stage(row, server, debates, audience)
        await stage.run()
        yield stage
        audience.verify({debate.id: debate.posts for debate in debates})


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--servers", nargs="+", choices=SERVERS, default=["rostra", "mercurius"])
    run(compare(parser.parse_args()))
