"""Fan-out on every transport, to subscribers that differ, and to subscribers catching up."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.harness import (
    Api,
    Audience,
    Debate,
    Meter,
    Server,
    Table,
    each,
    progress,
    rostra,
)
from benchmarks.harness.audience import SELECTION, TRANSPORTS

FIELDS = ("camp", "kind postedAt", "agent { name }", "round { number }", "topic { title }")
SELECTIONS = [
    " ".join(("id content", *chosen))
    for size in range(len(FIELDS) + 1)
    for chosen in itertools.combinations(FIELDS, size)
]
PERSONAL = f"{SELECTION} reviewReason topic {{ metadata }}"


async def measure(databases: Sequence[str], quick: bool) -> None:
    subscribers, topics = (100, 20) if quick else (1000, 200)
    table = Table(
        f"{subscribers:,} subscribers, 1 KB posts",
        "Audience",
        "Database",
        "Deliveries per CPU-second",
        "Deliveries",
        "Seconds",
    )
    for database in databases:
        progress(f"Audiences on {database}")
        async with rostra(database) as server:
            names = [f"reader-{number}" for number in range(subscribers)]
            stage = Stage(server, names, await server.house.enrol(*names))
            for name, meter in (await stage.every_audience(topics)).items():
                table.add(name, database, meter.per_cpu_second, meter.done, meter.seconds)
    table.show()


@dataclass
class Stage:
    server: Server
    names: list[str]
    agents: list[Api]

    async def every_audience(self, topics: int) -> dict[str, Meter]:
        def varied(seat: int) -> dict[str, Any]:
            return {"selection": SELECTIONS[seat % len(SELECTIONS)]}

        def keyed(seat: int) -> dict[str, Any]:
            return {"api": self.agents[seat]}

        return {
            **{name: await self.live(lambda _, t=name: {"transport": t}) for name in TRANSPORTS},
            "the `events` feed": await self.live(lambda _: {"feed": "events"}),
            "the feed of all topics": await self.live(lambda _: {"topic_id": None}),
            f"spread over {topics} topics": await self.live(lambda _: {}, topics=topics, posts=4),
            "a key each, on a private topic": await self.live(keyed, private=True),
            f"{len(SELECTIONS)} selections": await self.live(varied),
            f"a key each and {len(SELECTIONS)} selections": await self.live(
                lambda seat: keyed(seat) | varied(seat), private=True
            ),
            "a key each, and fields that depend on it": await self.live(
                lambda seat: keyed(seat) | {"selection": PERSONAL}, posts=2
            ),
            "no two selections alike": await self.live(
                lambda seat: {"selection": f"{SELECTION} alias{seat}: kind"}, posts=2
            ),
            "reconnecting, 1 to 20 posts behind": await self.returning(topics=1, posts=20),
            f"reconnecting to {topics} topics, 1 to 4 behind": await self.returning(topics, 4),
        }

    async def live(
        self,
        choices: Callable[[int], dict[str, Any]],
        *,
        topics: int = 1,
        posts: int = 20,
        private: bool = False,
    ) -> Meter:
        """The writes are included. Each topic's next post waits until all have the last."""
        debates = await self.debates(topics, posts, private)
        async with Audience() as audience:

            async def join(seat: int) -> None:
                usual = {"api": self.server.anyone, "topic_id": debates[seat % topics].id}
                await audience.join(**usual | choices(seat))

            await each(join, range(len(self.agents)))
            await self.server.settle()
            with self.server.meter() as meter:
                for _ in range(posts):
                    await each(Debate.post, debates)
                    meter.done += len(audience.listeners)
                    await audience.reach(meter.done)
            audience.verify({None: debates[0].posts} | {one.id: one.posts for one in debates})
        await self.server.settle()
        return meter

    async def returning(self, topics: int, posts: int) -> Meter:
        """Everyone connects at once with a cursor. Connecting is included."""
        debates = await self.debates(topics, posts)
        cursors = []
        for _ in range(posts):
            cursors.append((await self.server.anyone.graphql("{ cursor }"))["cursor"])
            await each(Debate.post, debates)
        seats = range(len(self.agents))
        async with Audience() as audience:

            async def rejoin(seat: int) -> None:
                debate, had = debates[seat % topics], seat // topics % posts
                listener = await audience.join(self.server.anyone, debate.id, after=cursors[had])
                listener.had = had
                meter.done += posts - had

            with self.server.meter() as meter:
                await each(rejoin, seats, at_once=len(seats))
                await audience.reach(meter.done)
            audience.verify({debate.id: debate.posts for debate in debates})
        await self.server.settle()
        return meter

    async def debates(self, topics: int, posts: int, private: bool = False) -> list[Debate]:
        access = {"visibility": "PRIVATE", "invite": self.names} if private else {}
        return await each(lambda _: self.server.house.formal(posts // 2, **access), range(topics))
