"""The kinds of work. Each prepares its debates once, then yields one result for each run."""

import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from typing import ClassVar

from benchmarks.harness import Api, Audience, Debate, House, Meter, Server, check, each, repeat
from benchmarks.peers.contenders import Contender

TRANSCRIPT = """query ($id: ID!) { topic(id: $id) { id title summary status rounds {
  number arguments { nodes { id camp content postedAt agent { id name } } } } } }"""


@dataclass
class Work(ABC):
    runs: int
    quick: bool

    title: ClassVar[str]
    unit: ClassVar[str]
    target: ClassVar[str]

    @abstractmethod
    async def prepare(self, house: House) -> None:
        """Make the debates, through Rostra. The peers get a copy of its rows."""

    @abstractmethod
    def measure(self, contender: Contender) -> AsyncGenerator[Meter | float, None]:
        """Start the server, warm it up, and pause after each run."""

    def sized(self, full: int) -> int:
        return max(full // 10, 1) if self.quick else full


class RepeatedRead(Work):
    title = "A 10 KB transcript again and again, never stale, by 64 keys"
    unit = "reads per CPU-second"
    target = "2x Mercurius with its cache"

    async def prepare(self, house: House) -> None:
        self.keys = await _keys(house, 64)
        self.debate = await house.formal(rounds=5)
        while self.debate.turns_left > 1:
            await self.debate.post()

    async def measure(self, contender: Contender) -> AsyncGenerator[Meter, None]:
        request = {"query": TRANSCRIPT, "variables": {"id": self.debate.id}}

        async def read_for(seconds: int) -> int:
            return await repeat(server.anyone, "/graphql", request, seconds=seconds, keys=self.keys)

        async with contender.serve_with_cache() as server:
            [debate] = _own([self.debate], server)
            await read_for(self.sized(3))
            # The cache is as warm as it can be, and the very next read must show the last post.
            if await _posts_stored(server.anyone, debate) == len(debate.posts):
                await debate.post()
                await _read(server.anyone, debate, afresh=False)
            for _ in range(self.runs):
                with server.meter() as meter:
                    meter.done = await read_for(self.sized(2))
                await server.settle()
                yield meter


class FirstRead(Work):
    title = "A 10 KB transcript's first read, on 64 connections with a key each"
    unit = "reads per CPU-second"
    target = "level with Mercurius"
    connections = 64

    async def prepare(self, house: House) -> None:
        async def played(_: int) -> Debate:
            debate = await house.formal(rounds=5)
            await debate.play()
            return debate

        self.keys = await _keys(house, self.connections)
        self.debates = await each(played, range(20 if self.quick else 100))

    async def measure(self, contender: Contender) -> AsyncGenerator[Meter, None]:
        async with contender.serve() as server:
            await self._read_for(self.sized(3), server)
            for _ in range(self.runs):
                yield await self._read_for(self.sized(2), server)

    async def _read_for(self, seconds: int, server: Server) -> Meter:
        deadline, debates = time.monotonic() + seconds, cycle(self.debates)

        async def keep_reading(key: str) -> None:
            while time.monotonic() < deadline:
                await _read(server.anyone.using(key), next(debates))
                meter.done += 1

        with server.meter() as meter:
            await each(keep_reading, self.keys, at_once=self.connections)
        return meter


class LoneFirstRead(FirstRead):
    title = "The same, on one connection"
    connections = 1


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
    unit = "posts per CPU-second"
    target = "0.8x Mercurius"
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


WORK = {
    "repeated-read": RepeatedRead,
    "first-read": FirstRead,
    "lone-first-read": LoneFirstRead,
    "idle": Idle,
    "posts": Posts,
}


def _own(debates: list[Debate], server: Server) -> list[Debate]:
    """Each server plays its own copy of a debate, with the same text."""
    return [replace(debate.at(server.url), posts=dict(debate.posts)) for debate in debates]


async def _keys(house: House, count: int) -> list[str]:
    readers = await house.enrol(*(f"reader-{number}" for number in range(count)))
    return [str(reader.key) for reader in readers]


async def _posts_stored(api: Api, debate: Debate) -> int:
    """Servers that share a database find the last post made by the first of them."""
    rounds = (await api.graphql(TRANSCRIPT, id=debate.id))["topic"]["rounds"]
    return sum(len(round["arguments"]["nodes"]) for round in rounds)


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
