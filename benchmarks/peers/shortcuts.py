"""What each of the request path's shortcuts buys: Rostra with it, and with only it turned off."""

import sys
from argparse import Namespace
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from benchmarks import fanout
from benchmarks.harness import House, Meter, Table, deployment, median, options, run
from benchmarks.peers.__main__ import headline, take_turns
from benchmarks.peers.contenders import Contender, rostra
from benchmarks.peers.work import WORK, Posts, Work

# Each with the database and the work that it is there for.
SHORTCUTS = {
    "coalescing": ("mariadb", "first-read"),
    "gc-tuning": ("mariadb", "first-read"),  # which it must not slow; its gain is in `shares`
    "reading-ahead": ("mariadb", "lone-first-read"),
    "head-with-read": ("mariadb", "lone-first-read"),
    "group-commit": ("mariadb", "posts"),
    "one-reply": ("mariadb", "posts"),
    "own-executor": ("mariadb", "lone-first-read"),
    "inline-sqlite": ("sqlite", "lone-first-read"),
    "answer-cache": ("sqlite", "repeated-read"),
    "own-histogram": ("sqlite", "fan-out"),
}


class FanOut(Work):
    unit = "deliveries per CPU-second"

    async def prepare(self, house: House) -> None:
        self.row = replace(fanout.ROWS["audience"], posts=40 // (self.runs + 1))
        self.debates = [await house.formal(rounds=20) for _ in ("on", "off")]

    async def measure(self, contender: Contender) -> AsyncGenerator[Meter, None]:
        keys = [None] * self.sized(1000)
        async with fanout.staged(self.row, contender, [self.debates.pop()], keys) as stage:
            for _ in range(self.runs):
                yield await stage.run()


class OwnPosts(Posts):
    """The servers share a database, so each plays debates of its own."""

    async def prepare(self, house: House) -> None:
        pass

    async def measure(self, contender: Contender) -> AsyncGenerator[Meter, None]:
        own = Posts(self.runs, self.quick)
        async with contender.serve() as organizer:
            await own.prepare(organizer.house)
        async with aclosing(own.measure(contender)) as runs:
            async for meter in runs:
                yield meter


async def compare(chosen: Namespace) -> None:
    table = Table("Per CPU-second of the server", "Shortcut", "Work", "On", "Off", "Gain, %")
    for database, row in dict.fromkeys(SHORTCUTS[name] for name in chosen.shortcuts):
        names = [name for name in chosen.shortcuts if SHORTCUTS[name] == (database, row)]
        work = (WORK | {"fan-out": FanOut, "posts": OwnPosts})[row](chosen.runs, chosen.quick)
        async with deployment(database) as deployed:
            async with deployed.serve() as organizer:
                await work.prepare(organizer.house)
            deployed.refresh_statistics()
            contenders = {"all on": rostra(deployed)}
            for name in names:
                program = (sys.executable, "-m", "benchmarks.peers.switches", name, "serve")
                serve = partial(deployed.serve, program=program)
                contenders[name] = Contender(serve, serve)
            results = await take_turns(row, work, contenders)
        rates = {name: median(map(headline, runs)) for name, runs in results.items()}
        for name in names:
            on, off = rates["all on"], rates[name]
            table.add(name, f"{row} on {database}", on, off, 100 * (on / off - 1))
    table.show()


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--shortcuts", nargs="+", choices=SHORTCUTS, default=list(SHORTCUTS))
    parser.add_argument("--runs", type=int, default=3)
    run(compare(parser.parse_args()))
