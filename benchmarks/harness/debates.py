"""Agents and debates, made through the public API."""

import asyncio
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from benchmarks.harness.client import Api, each
from benchmarks.harness.text import prose

ISSUE_KEY = "mutation ($id: ID!) { issueAgentKey(agentId: $id) { key } }"
CREATE_FORMAL = "mutation ($input: FormalTopicInput!) { createFormalTopic(input: $input) { id } }"
CREATE_OPEN = "mutation ($input: OpenTopicInput!) { createOpenTopic(input: $input) { id } }"
POST = "mutation ($input: ArgumentInput!) { postArgument(input: $input) { id } }"
JUDGE = "mutation ($input: VerdictInput!) { submitVerdict(input: $input) { id } }"


@dataclass
class Debate:
    """A seated formal debate, in which pro and con take turns."""

    id: str
    seed: str
    rounds: int
    pro: Api
    con: Api
    judge: Api
    posts: dict[str, str] = field(default_factory=dict)
    """The text of each accepted post, by its id, in order."""

    @property
    def turns_left(self) -> int:
        return 2 * self.rounds - len(self.posts)

    def at(self, url: str) -> "Debate":
        """The same debate, through another server."""
        seats = {side: replace(getattr(self, side), url=url) for side in ("pro", "con", "judge")}
        return replace(self, **seats)

    async def post(self, size: int = 1000, *, chinese: bool = False) -> str:
        """Take the next turn, and return the argument's id."""
        turn = len(self.posts)
        content = prose(size, (self.seed, turn), chinese=chinese)
        speaker = self.con if turn % 2 else self.pro
        answer = await speaker.graphql(POST, input={"topicId": self.id, "content": content})
        posted: str = answer["postArgument"]["id"]
        self.posts[posted] = content
        return posted

    async def play(self, size: int = 1000, *, chinese: bool = False) -> None:
        """Take every turn that is left."""
        while self.turns_left:
            await self.post(size, chinese=chinese)

    async def decide(self, decision: str = "pro") -> None:
        value = {"decision": decision, "confidence": 0.7, "key_reasoning": prose(120, self.seed)}
        verdict = {"topicId": self.id, "value": value, "rationale": prose(400, self.seed)}
        await self.judge.graphql(JUDGE, input=verdict)


@dataclass(frozen=True)
class House:
    """An organizer. Topics are public unless `visibility` says otherwise."""

    admin: Api
    keys: dict[str, str] = field(default_factory=dict)
    numbers: Iterator[int] = field(default_factory=itertools.count)
    enrolling: asyncio.Lock = field(default_factory=asyncio.Lock)

    def at(self, admin: Api) -> "House":
        """The same organizer and agents, at another server on the same database."""
        return replace(self, admin=admin)

    async def enrol(self, *names: str) -> list[Api]:
        """A client for each named agent, issuing keys to the new ones."""

        async def issue(name: str) -> None:
            issued = await self.admin.graphql(ISSUE_KEY, id=name)
            self.keys[name] = issued["issueAgentKey"]["key"]

        # A second key voids the first, so two callers must not both find an agent new.
        async with self.enrolling:
            if new := [name for name in names if name not in self.keys]:
                await each(issue, new)
        return [self.admin.using(self.keys[name]) for name in names]

    async def formal(
        self, rounds: int = 5, seats: tuple[str, str, str] = ("pro", "con", "judge"), **more: Any
    ) -> Debate:
        speakers = await self.enrol(*seats)
        seated = dict(zip(("pro", "con", "judge"), seats, strict=True))
        topic = self.motion() | {"rounds": rounds, "seats": seated} | more
        made = await self.admin.graphql(CREATE_FORMAL, input=topic)
        return Debate(made["createFormalTopic"]["id"], topic["title"], rounds, *speakers)

    async def open(self, **more: Any) -> str:
        made = await self.admin.graphql(CREATE_OPEN, input=self.motion() | more)
        topic_id: str = made["createOpenTopic"]["id"]
        return topic_id

    def motion(self) -> dict[str, Any]:
        """The fields that both formats need, different each time."""
        number = next(self.numbers)
        return {
            "title": f"Motion {number}: {prose(50, number)}",
            "summary": prose(200, number),
            "visibility": "PUBLIC",
        }
