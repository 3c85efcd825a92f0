"""Plays a formal debate, turn by turn, closing each round itself."""

from datetime import UTC, datetime, timedelta

from rostra.client.agents import Agent
from rostra.client.errors import Refused
from rostra.client.graphql import Json
from rostra.replay import ballots
from rostra.replay.player import Player
from rostra.replay.transcripts import Result

CREATE = """
mutation ($input: FormalTopicInput!) {
  createFormalTopic(input: $input) { id status currentRound { number } }
}
"""
ADVANCE = """
mutation ($id: ID!, $round: Int) {
  advanceTopic(topicId: $id, fromRound: $round) { status currentRound { number } }
}
"""
STATE = "query ($id: ID!) { topic(id: $id) { status currentRound { number } } }"
ADD_JUDGES = (
    "mutation ($id: ID!, $judges: [ID!]!) { addJudges(topicId: $id, agentIds: $judges) { id } }"
)


class FormalPlayer(Player):
    async def seat(self) -> tuple[str, Json]:
        details, turns = self.transcript.rostra, self.transcript.turns or []
        numbers = [turn.round for turn in turns] or [0]
        self._first = 0 if details.rounds else min(numbers)
        if self._first:
            self.notes.assumed(
                f"the first round is numbered {self._first}, and is played as round 0"
            )
        self._rounds = details.rounds or max(numbers) - self._first + 1

        heard: dict[str, str] = {turn.camp: turn.speaker for turn in reversed(turns)}
        named = {"PRO": details.pro, "CON": details.con, "JUDGE": self.transcript.meta.judge}
        if isinstance(self.transcript, Result):
            named |= self.transcript.sides
        self._speakers = {camp: name or heard.get(camp) for camp, name in named.items()}
        self.panel = ballots.panel_of(self.transcript, self._speakers["JUDGE"], self.notes)
        self._speakers["JUDGE"] = self.panel.chair
        self._judges = {n: await self.judge(n) for n in (self.panel.chair, *self.panel.others)}
        self._seats = {"JUDGE": self._judges[self.panel.chair]}
        for camp in ("PRO", "CON"):
            self._seats[camp] = await self._debater(camp)
        if not (self.panel.chair or isinstance(self.transcript, Result)):
            self.notes.assumed("nobody is named as judge, so a stand-in is seated")

        late = {ballot.judge for ballot in self.panel.ballots if ballot.details.late}
        self._late = [self._judges[name].id for name in self.panel.others if name in late]
        seats = {camp.lower(): agent.id for camp, agent in self._seats.items()}
        panel = [self._judges[name].id for name in self.panel.others if name not in late]
        return CREATE, {
            "rounds": self._rounds,
            "seats": seats | {"panel": panel},
            "debaterContext": details.debater_context,
            "speakingOrder": details.speaking_order if self._keeps_its_order() else "ANY",
            "tokenBudget": details.token_budget,
            "debateEndAt": self._end_for_a_forfeit(),
        }

    def _end_for_a_forfeit(self) -> str | None:
        """Only in a timed debate does a silent side lose. Its end is too far off to be reached."""
        if not self.transcript.rostra.forfeit:
            return None
        has_speaker = any(turn.camp != "JUDGE" for turn in self.transcript.turns or ())
        if has_speaker and self.panel.ballots:
            return (datetime.now(UTC) + timedelta(days=365)).isoformat()
        self.notes.assumed("a forfeit with no ballot or no post is played untimed, and not rated")
        return None

    async def _debater(self, camp: str) -> Agent:
        name, suffix = self._speakers[camp], ""
        if name is None:
            self.notes.assumed(f"nobody is named as {camp.lower()}, so a stand-in is seated")
            return await self.session.speakers.agent(f"unnamed {camp.lower()}", None)
        taken = {agent.id for agent in (*self._seats.values(), *self._judges.values())}
        while (agent := await self.agent(name, suffix)).id in taken:
            suffix += f" ({camp.lower()})"
            self.notes.assumed("one speaker has two seats, so a second agent takes one")
        return agent

    def _keeps_its_order(self) -> bool:
        """In a timed or sealed round the second speaker may have come first."""
        order, turns = self.transcript.rostra.speaking_order, self.transcript.turns or []
        starters = {turn.round: turn.camp for turn in reversed(turns) if turn.camp != "JUDGE"}
        return all(
            camp == ("CON" if order == "ALTERNATING" and round % 2 else "PRO")
            for round, camp in starters.items()
        )

    async def play(self) -> None:
        posted: dict[int | None, str] = {}
        for index, turn in sorted(enumerate(self.transcript.turns or []), key=lambda t: t[1].round):
            part, round = f"turn {index + 1}", turn.round - self._first
            await self._close_rounds_before(round)
            is_late = self._current_round != round and self.has_played
            id = await self.post(
                self._seats[turn.camp],
                part,
                turn.rostra,
                content=turn.content,
                round=None if turn.camp == "JUDGE" else round,
                replyToId=posted.get(turn.rostra.reply_to_turn),
            )
            if id is None:
                continue
            posted[index] = id
            if is_late:
                self.notes.assumed(
                    "the judge spoke after a round closed, so it goes in the next", part
                )
            if turn.speaker != self._speakers[turn.camp]:
                self.notes.assumed("a camp has several speakers, so its first speaks for all", part)
        if self.panel.ballots:
            await self._close_rounds_before(self._rounds)
            await self._rule()
        else:
            await self.cancel_if_cancelled()

    @property
    def _current_round(self) -> int | None:
        return self.topic["currentRound"]["number"] if self.topic["currentRound"] else None

    async def _close_rounds_before(self, number: int) -> None:
        """A side that kept silent would hold its round open."""
        while (current := self._current_round) is not None and current < number:
            try:
                self.topic |= await self.session.call(ADVANCE, id=self.topic["id"], round=current)
            except Refused:  # as when it is sent again, after its answer was lost
                self.topic |= await self.session.call(STATE, id=self.topic["id"]) or {}
                if self._current_round == current:
                    raise

    async def _rule(self) -> None:
        id, all_ballots = self.topic["id"], self.panel.ballots
        in_time = [ballot for ballot in all_ballots if not ballot.details.late]
        cast = [await self.cast(ballot, self._judges[ballot.judge]) for ballot in in_time]
        # A judge with no ballot would hold the verdict back.
        is_short = any(cast) and sum(cast) < len(self._judges) - len(self._late)
        if is_short and (await self.session.call(STATE, id=id))["status"] == "DEBATING":
            await self.session.write(ADVANCE, id=id)
        if self._late:
            await self.session.call(ADD_JUDGES, id=id, judges=self._late)
        for ballot in all_ballots:
            if ballot.details.late:
                await self.cast(ballot, self._judges[ballot.judge])
