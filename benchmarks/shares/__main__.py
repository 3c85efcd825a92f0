"""Careless loads on default settings, from one address and from 20, and what a bystander notices.

The goals: the process stays under 512 MB; a bystander's post reaches its subscriber within 100 ms
(p99), and no bystander is refused; the clock takes each step within a second; and work has stopped
a second after its callers hang up. The first row has no load, and shows the machine's own noise.
"""

import asyncio
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from benchmarks import archive
from benchmarks.harness import (
    DATABASES,
    Audience,
    Refused,
    Server,
    Table,
    check,
    deployment,
    options,
    percentile,
    progress,
    prose,
    run,
)
from benchmarks.shares.loads import LOADS, Load, keep_asking
from rostra.settings import Settings

MEMORY_CAP = 1024 * 10**6


def _posts_of(characters: int) -> Callable[[Random], str]:
    texts = [prose(characters, seed, chinese=seed % 10 == 0) for seed in range(20)]
    return lambda draw: draw.choice(texts)


DATA: dict[str, dict[str, Any]] = {
    "debates": {"debates": 500, "text": _posts_of(3000)},
    "long": {"debates": 100, "text": _posts_of(100_000), "searchable": False},
    "agents": {"debates": 10_000, "agents": 2000, "posts": False, "searchable": False},
}
WHERE = ("data_dir", "database_url")
TIMES = "query ($id: ID!) { topic(id: $id) { status createdAt debateStartAt updatedAt } }"


class Bystander:
    """Agents who debate, a subscriber, a reader, and debates that the clock is due to start."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.delays: list[float] = []
        self.refusals = 0

    async def prepare(self, audience: Audience, seconds: int) -> None:
        house, self.audience = self.server.house, audience
        self.reader = (await house.enrol("reader"))[0]
        self.debates = [await house.formal(rounds=20) for _ in range(seconds // 2 + 1)]
        after = (await self.reader.graphql("{ cursor }"))["cursor"]
        self.listener = await audience.join(self.reader, None, after=after)
        starts = [datetime.now(UTC) + timedelta(seconds=0.5 + n) for n in range(seconds)]
        self.timed = [await house.formal(debateStartAt=start.isoformat()) for start in starts]

    async def take_part(self, seconds: int) -> None:
        ends = time.monotonic() + seconds
        while time.monotonic() < ends:
            debate = next(each for each in self.debates if each.turns_left)
            try:
                sent = time.perf_counter()
                await debate.post()
                await self.audience.reach(len(self.delays) + 1)
                self.delays.append((self.listener.heard_at - sent) * 1000)
                await self.reader.get(f"/topics/{debate.id}/entries")
            except Refused:
                self.refusals += 1
            await asyncio.sleep(0.05)

    async def latest_step(self) -> float:
        topics = [(await self.reader.graphql(TIMES, id=each.id))["topic"] for each in self.timed]
        check(all(each["status"] == "DEBATING" for each in topics), "every debate to have started")
        parse = datetime.fromisoformat
        late = [
            parse(each["updatedAt"]) - max(parse(each["debateStartAt"]), parse(each["createdAt"]))
            for each in topics
        ]
        return max(late).total_seconds() * 1000


async def endure(
    server: Server, load: Load, callers: int, seconds: int, cursor: str
) -> list[object]:
    outcomes, peak, bystander = Counter[str](), 0, Bystander(server)

    async def watch_memory() -> None:
        nonlocal peak
        while True:
            peak = max(peak, server.memory_bytes())
            check(peak < MEMORY_CAP, "the process to stay under the cap on its memory")
            await asyncio.sleep(0.05)

    async with Audience() as audience:
        await bystander.prepare(audience, seconds)
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(keep_asking(load, server.url, f"127.0.1.{n}", cursor, outcomes))
                for n in range(1, callers + 1)
                for _ in range(load.at_once)
            ]
            tasks.append(group.create_task(watch_memory()))
            await bystander.take_part(seconds)
            for task in tasks:
                task.cancel()
    await asyncio.sleep(1)
    with server.meter() as afterwards:
        await asyncio.sleep(0.25)
    return [
        peak / 10**6,
        percentile(bystander.delays, 50),
        percentile(bystander.delays, 99),
        bystander.refusals,
        await bystander.latest_step(),
        100 * (afterwards.server_seconds + afterwards.database_seconds) / afterwards.seconds,
        ", ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common()),
    ]


async def measure(chosen: Namespace) -> None:
    table = Table(
        f"On {chosen.database}, at {chosen.scale:g} times the data",
        *("Load", "Callers", "Peak MB", "Post to subscriber, median ms", "p99 ms", "Refusals"),
        *("Latest step, ms", "CPU after hang-up, %", "The load's outcomes"),
    )
    for name, data in DATA.items():
        if not (loads := [LOADS[each] for each in chosen.loads if LOADS[each].data == name]):
            continue
        async with deployment(chosen.database) as deployed:
            progress(f"Writing the {name}")
            async with deployed.serve() as server:
                cursor = (await server.anyone.graphql("{ cursor }"))["cursor"]
            where = {k: deployed.environment.get(f"ROSTRA_{k.upper()}") for k in WHERE}
            sized = data | {"debates": int(data["debates"] * chosen.scale)}
            await asyncio.to_thread(archive.fill, Settings(**where), characters=100, **sized)
            async with deployed.serve(rate_limits="on") as server:
                for load in loads:
                    for callers in chosen.callers if load.at_once else [0]:
                        figures = await endure(server, load, callers, chosen.seconds, cursor)
                        progress(f"{load.title}, {callers}: {figures}")
                        table.add(load.title, callers, *figures)
    table.show()


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--loads", nargs="+", choices=LOADS, default=list(LOADS))
    parser.add_argument("--callers", nargs="+", type=int, default=[1, 20])
    parser.add_argument("--scale", type=float, default=1, help="times the data (default 1)")
    parser.add_argument("--seconds", type=int, default=2, help="of each load (default 2)")
    chosen = parser.parse_args()
    if chosen.quick:
        chosen.scale, chosen.callers, chosen.seconds = 0.1, [2], 1
    run(measure(chosen), limit_seconds=3600)
