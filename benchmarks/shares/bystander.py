"""The people and programs that a load must not disturb."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from itertools import count

from benchmarks.harness import Audience, Debate, Refused, Server, check, timed
from benchmarks.harness.tools import call_tool
from benchmarks.webhooks import Receiver

TIMES = "query ($id: ID!) { topic(id: $id) { status createdAt debateStartAt updatedAt } }"
SEARCH = '{ arguments(filter: {search: "night bus"}, first: 20) { nodes { id excerpt } } }'
RATINGS = '{ leaderboard(filter: {agentId: "pro"}, control: [LENGTH]) { debates } }'
EDIT = (
    "mutation ($id: ID!, $to: String!) { updateTopic(topicId: $id, changes: {title: $to}) { id } }"
)
FEATURES = ("Briefing", "Search", "Ratings", "MCP", "Edit", "Webhook")
_PAUSE_SECONDS = 0.02


class Bystander:
    """Agents who debate, a subscriber, a user of each feature, and debates due to start."""

    def __init__(self, server: Server, audience: Audience, receiver: Receiver) -> None:
        self.server, self.audience, self.receiver = server, audience, receiver
        self.delays: list[float] = []
        self.features: dict[str, list[float]] = defaultdict(list)
        self.refusals = 0

    async def prepare(self, seconds: int) -> None:
        house = self.server.house
        (self.reader,) = await house.enrol("reader")
        self.debates = [await house.formal(rounds=20) for _ in range(seconds + 1)]
        self.hooked = await house.formal(rounds=20, visibility="PRIVATE")
        await self.receiver.hook(self.server, f"/{self.hooked.id}", self.hooked.id)
        await self._use_features(0)  # MCP and webhooks load their libraries at first use
        self.features.clear()
        after = (await self.reader.graphql("{ cursor }"))["cursor"]
        self.listener = await self.audience.join(self.reader, None, after=after)
        starts = [datetime.now(UTC) + timedelta(seconds=0.5 + n) for n in range(seconds)]
        self.timed = [await house.formal(debateStartAt=start.isoformat()) for start in starts]

    async def take_part(self, seconds: int) -> None:
        ends = time.monotonic() + seconds
        await asyncio.gather(
            self._repeat(self._post, _PAUSE_SECONDS, ends),
            self._repeat(self._use_features, seconds / 20, ends),
        )

    async def latest_step(self) -> float:
        topics = [(await self.reader.graphql(TIMES, id=each.id))["topic"] for each in self.timed]
        check(all(each["status"] == "DEBATING" for each in topics), "every debate to have started")
        parse = datetime.fromisoformat
        late = [
            parse(each["updatedAt"]) - max(parse(each["debateStartAt"]), parse(each["createdAt"]))
            for each in topics
        ]
        return max(late).total_seconds() * 1000

    async def _repeat(
        self, work: Callable[[int], Awaitable[None]], pause: float, ends: float
    ) -> None:
        for number in count(1):
            try:
                await work(number)
            except Refused:
                self.refusals += 1
            await asyncio.sleep(pause)
            if time.monotonic() > ends:
                return

    async def _post(self, _: int) -> None:
        debate = next(each for each in self.debates if each.turns_left)
        sent = time.perf_counter()
        await debate.post()
        await self.audience.reach(len(self.delays) + 1)
        self.delays.append((self.listener.heard_at - sent) * 1000)

    async def _use_features(self, number: int) -> None:
        debate, admin = self.hooked, self.server.admin
        uses = (
            lambda: debate.pro.get(f"/topics/{debate.id}/briefing"),
            lambda: self.reader.graphql(SEARCH, unused=number),
            lambda: self.reader.graphql(RATINGS, unused=number),
            lambda: call_tool(debate.con, "read_topic", topic_id=debate.id),
            lambda: admin.graphql(EDIT, id=debate.id, to=f"Motion, wording {number}"),
            lambda: self._post_to_webhook(debate),
        )
        for name, use in zip(FEATURES, uses, strict=True):
            self.features[name].append((await timed(use()))[0])

    async def _post_to_webhook(self, debate: Debate) -> None:
        await debate.post()
        await self.receiver.receive(1)
