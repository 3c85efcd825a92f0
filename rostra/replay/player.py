"""The steps that both formats share. The gateway holds the rules: a replay tries, and reports."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections import deque
from typing import Any

from rostra.client import limits
from rostra.client.agents import Agent
from rostra.client.errors import Refused
from rostra.client.graphql import Json
from rostra.replay.ballots import Ballot, Panel
from rostra.replay.report import Notes
from rostra.replay.session import Session
from rostra.replay.transcripts import PostDetails, Result, Transcript

POSTS = """
query ($id: ID!, $after: String) {
  arguments(filter: {topicId: $id}, first: 200, after: $after) {
    nodes { id agent { id } content }
    pageInfo { hasNextPage endCursor }
  }
}
"""
POST = """
mutation ($input: ArgumentInput!) {
  postArgument(input: $input) { id topic { currentRound { number } } }
}
"""
OWN_BALLOT = "query ($id: ID!) { participation(topicId: $id) { ballot { id } } }"
VERDICT = "mutation ($input: VerdictInput!) { submitVerdict(input: $input) { id } }"
CANCEL = "mutation ($id: ID!, $why: String!) { cancelTopic(topicId: $id, reason: $why) { id } }"


class Player(ABC):
    """Plays one transcript, from its start or from where an earlier run left it."""

    panel: Panel

    def __init__(self, session: Session, transcript: Transcript, notes: Notes) -> None:
        self.session, self.transcript, self.notes = session, transcript, notes
        self.topic: Json = {}
        self.has_played = False
        self._earlier_posts: deque[Json] = deque()
        self._is_resumed = False

    @abstractmethod
    async def seat(self) -> tuple[str, Json]:
        """Gets the agents ready, and gives this format's mutation and its part of the input."""

    @abstractmethod
    async def play(self) -> None: ...

    @property
    def is_private(self) -> bool:
        return self.transcript.rostra.private or not self.session.options.public

    async def prepare(self) -> None:
        """Creates the agents and the verdict schema, which debates share."""
        self._creation = await self.seat()
        if schema := self.panel.schema:
            await self.session.require_schema(schema)

    async def open(self, external_id: str, earlier: Json | None) -> None:
        if earlier:
            self.topic, self._is_resumed = earlier, True
            posts = self.session.client.nodes(self.session.admin_key, POSTS, id=earlier["id"])
            self._earlier_posts = deque([post async for post in posts])
            return
        document, input = self._creation
        input |= self._description() | {"externalId": external_id}
        self.topic = await self.session.call(document, input=input)
        self._count("topic")

    def _description(self) -> Json:
        transcript, details = self.transcript, self.transcript.rostra
        title, summary = transcript.title, transcript.summary or ""
        if not summary.strip():
            summary = title
            if not isinstance(transcript, Result):
                self.notes.assumed("there is no summary, so the title stands for it")
        if len(title) > limits.LINE:
            summary = summary if title in summary else f"{title}\n\n{summary}"
            title = f"{title[: limits.LINE - 1]}…"
            self.notes.assumed("the title is too long, so it is cut, and whole in the summary")
        return {
            "title": title,
            "summary": summary,
            "proClaim": details.pro_claim,
            "conClaim": details.con_claim,
            "context": details.context,
            "tags": list(dict.fromkeys([*details.tags, *self.session.options.tags])),
            "metadata": details.metadata,
            "verdictSchemaId": self.panel.schema.id if self.panel.schema else "binary",
            "expectedOutcome": transcript.meta.correct_camp,
            "visibility": "PRIVATE" if self.is_private else "PUBLIC",
        }

    async def agent(self, speaker: str, suffix: str = "") -> Agent:
        """Its model is its speaker's name, except in an export, which says what each was."""
        transcript = self.transcript
        model = transcript.rostra.models.get(speaker) if transcript.names_its_seats else speaker
        return await self.session.speakers.agent(speaker + suffix, model)

    async def judge(self, name: str | None) -> Agent:
        """Never one of the debaters' agents, even when a model judges itself."""
        if name is None:
            return await self.session.speakers.agent("unnamed (judge)", None)
        return await self.agent(name, "" if self.transcript.names_its_seats else " (judge)")

    async def post(self, agent: Agent, part: str, details: PostDetails, **input: Any) -> str | None:
        """The argument's id, or None if the gateway refused it."""
        if self._earlier_posts:
            next_post = self._earlier_posts[0]
            if (next_post["agent"]["id"], next_post["content"]) == (agent.id, input["content"]):
                return str(self._earlier_posts.popleft()["id"])
            self.notes.skipped("An earlier run skipped it, or it has been taken down.", part)
            return None
        input |= {"topicId": self.topic["id"], "sources": details.sources, **details.as_input()}
        try:
            argument = await self.session.client.write(agent.key, POST, input=input)
        except Refused as refusal:
            # Without each post's own length, the posts that are too short share one reason.
            self.notes.skipped(re.sub(r", not [\d,]+", "", str(refusal)), part)
            return None
        self.topic |= argument["topic"]
        self._count("post")
        await asyncio.sleep(self.session.options.pace)
        return str(argument["id"])

    async def cast(self, ballot: Ballot, judge: Agent) -> bool:
        """Whether the ballot is now in the gateway."""
        client, topic_id = self.session.client, self.topic["id"]
        input = {"topicId": topic_id, "value": ballot.value, "rationale": ballot.rationale}
        try:
            await client.call(judge.key, VERDICT, input=input | ballot.details.as_input())
        except Refused as refusal:
            # A judge rules once, so an earlier run or a lost answer ends in a refusal too.
            if not (await client.call(judge.key, OWN_BALLOT, id=topic_id))["ballot"]:
                part = f"ballot of {ballot.judge}" if self.panel.others else "verdict"
                self.notes.lost(str(refusal), part)
                return False
            if self._is_resumed:
                return True
        self._count("verdict")
        await asyncio.sleep(self.session.options.pace)
        return True

    async def cancel_if_cancelled(self) -> None:
        if reason := self.transcript.rostra.cancelled_reason:
            await self.session.write(CANCEL, id=self.topic["id"], why=reason)
            self.has_played = True

    def _count(self, noun: str) -> None:
        self.notes.report.played[noun] += 1
        self.has_played = True
