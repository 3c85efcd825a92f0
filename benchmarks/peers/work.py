"""The kinds of work. Each prepares its debates once, then yields one result for each run."""

import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from benchmarks.harness import Api, Audience, Debate, House, Meter, Server, check, each, repeat
from benchmarks.peers.contenders import Contender

TRANSCRIPT = """query ($id: ID!) { topic(id: $id) { id title summary status rounds {
  number arguments { nodes { id camp content postedAt agent { id name } } } } } }"""


@dataclass
class Work(ABC):
    runs: int
    quick: bool
    connections: int

    title: ClassVar[str]
    unit: ClassVar[str]
    target: ClassVar[str]

    @abstractmethod
    async def prepare(self, house: House) -> None:
        """Make the debates, through Rostra. The peers get a copy of its rows."""

    @abstractmethod
    def measure(self, contender: Contender) -> AsyncGenerator[Meter | float, None]:
        """Start the server, warm it up, and pause after each run."""

    def headline(self, result: Meter) -> float:
        return result.per_cpu_second

    def sized(self, full: int) -> int:
        return max(full // 10, 1) if self.quick else full


class FanOut(Work):
    title = "Fan-out of 1 KB posts to 2,000 WebSocket subscribers, the writes included"
    unit = "deliveries per CPU-second"
    target = "2x Mercurius"

    async def prepare(self, house: House) -> None:
        self.debates = [await house.formal(rounds=20) for _ in range(self.runs)]

    async def measure(self, contender: Contender) -> AsyncGenerator[Meter, None]:
        subscribers = self.sized(2000)
        async with contender.serve() as server:
            for debate in _own(self.debates, server):
                async with Audience() as audience:
                    await _seat(audience, server, debate, subscribers)
                    await self._broadcast(debate, audience, posts=10, seconds=1)
                    with server.meter() as meter:
                        posts = await self._broadcast(debate, audience, posts=30, seconds=3)
                    meter.done = posts * subscribers
                    audience.verify({debate.id: debate.posts})
                await server.settle()
                yield meter

    async def _broadcast(self, debate: Debate, audience: Audience, posts: int, seconds: int) -> int:
        """A post waits until all have the one before, so no server can send two in one write."""
        deadline, before = time.monotonic() + seconds, len(debate.posts)
        while len(debate.posts) < before + posts and time.monotonic() < deadline:
            await debate.post()
            await audience.reach(len(debate.posts) * len(audience.listeners))
        return len(debate.posts) - before


class RepeatedRead(Work):
    title = "The same 10 KB transcript again and again, never stale"
    unit = "reads per CPU-second"
    target = "2x Mercurius with its cache"
    traced = False

    async def prepare(self, house: House) -> None:
        self.debate = await house.formal(rounds=5)
        while self.debate.turns_left > 1:
            await self.debate.post()

    async def measure(self, contender: Contender) -> AsyncGenerator[Meter, None]:
        request = {"query": TRANSCRIPT, "variables": {"id": self.debate.id}}

        async def read_for(seconds: int) -> int:
            return await repeat(
                server.anyone,
                "/graphql",
                request,
                seconds=seconds,
                connections=self.connections,
                traced=self.traced,
            )

        async with contender.serve_with_cache() as server:
            [debate] = _own([self.debate], server)
            await read_for(self.sized(3))
            # The cache is as warm as it can be, and the very next read must show the last post.
            await debate.post()
            await _read(server.anyone, debate, afresh=False)
            for _ in range(self.runs):
                with server.meter() as meter:
                    meter.done = await read_for(self.sized(2))
                await server.settle()
                yield meter


class TracedRead(RepeatedRead):
    title = "The same, with a header that differs in each request"
    target = "none"
    traced = True


class FirstRead(Work):
    title = "A 10 KB transcript's first read"
    unit = "reads per CPU-second"
    target = "level with Mercurius, toward 2x"

    async def prepare(self, house: House) -> None:
        async def played(_: int) -> Debate:
            debate = await house.formal(rounds=5)
            await debate.play()
            return debate

        self.debates = await each(played, range(self.sized(600)))

    async def measure(self, contender: Contender) -> AsyncGenerator[Meter, None]:
        async with contender.serve() as server:
            await self._read_for(self.sized(5), server)
            for _ in range(self.runs):
                yield await self._read_for(self.sized(2), server)

    async def _read_for(self, seconds: int, server: Server) -> Meter:
        """Read every debate once, and again while there is time."""
        deadline = time.monotonic() + seconds
        with server.meter() as meter:
            while not meter.done or time.monotonic() < deadline:
                await each(partial(_read, server.anyone), self.debates, at_once=self.connections)
                meter.done += len(self.debates)
        return meter


class Idle(Work):
    title = "10,000 idle subscribers on one process"
    unit = "KB each"
    target = "under 30 KB"

    async def prepare(self, house: House) -> None:
        self.debate = await house.formal()

    async def measure(self, contender: Contender) -> AsyncGenerator[float, None]:
        """One run: a process does not give back what its first audience took."""
        subscribers = self.sized(10_000)
        async with contender.serve() as server, Audience() as audience:
            [debate] = _own([self.debate], server)
            await _seat(audience, server, debate, 100)
            before = server.memory_bytes()
            await _seat(audience, server, debate, subscribers)
            grown = server.memory_bytes() - before
            await debate.post()
            await audience.reach(len(audience.listeners))
            audience.verify({debate.id: debate.posts})
        yield grown / subscribers / 1000


class Posts(Work):
    title = "Posts, with 16 writers on separate topics"
    unit = "posts a second"
    target = "300 a second"
    WARM_UPS = 2

    async def prepare(self, house: House) -> None:
        async def seated(writer: int) -> Debate:
            seats = (f"pro-{writer}", f"con-{writer}", "judge")
            return await house.formal(rounds=self.sized(20), seats=seats)

        self.batches = [await each(seated, range(16)) for _ in range(self.WARM_UPS + self.runs)]

    async def measure(self, contender: Contender) -> AsyncGenerator[Meter, None]:
        async with contender.serve() as server:
            for run, batch in enumerate(self.batches, -self.WARM_UPS):
                debates = _own(batch, server)
                with server.meter(sum(debate.turns_left for debate in debates)) as meter:
                    await each(Debate.play, debates)
                await each(partial(_read, server.anyone), debates)
                if run >= 0:
                    yield meter

    def headline(self, result: Meter) -> float:
        return result.per_second


WORK = {
    "fan-out": FanOut,
    "repeated-read": RepeatedRead,
    "traced-read": TracedRead,
    "first-read": FirstRead,
    "idle": Idle,
    "posts": Posts,
}


def _own(debates: list[Debate], server: Server) -> list[Debate]:
    """Each server plays its own copy of a debate, with the same text."""
    return [replace(debate.at(server.url), posts=dict(debate.posts)) for debate in debates]


async def _seat(audience: Audience, server: Server, debate: Debate, subscribers: int) -> None:
    await each(lambda _: audience.join(server.anyone, debate.id), range(subscribers))
    await server.settle()


async def _read(api: Api, debate: Debate, *, afresh: bool = True) -> None:
    """A variable that the query does not use makes a request one that no cache has seen."""
    salt = {"unused": time.monotonic_ns()} if afresh else {}
    topic = (await api.graphql(TRANSCRIPT, id=debate.id, **salt))["topic"]
    posts = [post for round in topic["rounds"] for post in round["arguments"]["nodes"]]
    check(
        [(post["id"], post["content"]) for post in posts] == list(debate.posts.items()),
        "the whole transcript, in order",
    )
