"""One Dialectic topic, with what Rostra would have recorded about it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise, product
from typing import NamedTuple
from uuid import uuid4

from rostra.models.adoption.source import Row

DEFAULT_ROUNDS = 4
VERDICT_GRACE = timedelta(hours=24)
SIDES = ("pro", "con")
CAMPS = (*SIDES, "judge")
PHASES = ("created", "signup_open", "signup_closed", "debating", "completed")


class Happening(NamedTuple):
    at: datetime
    kind: str
    subject: str | None = None
    publishes: Row | None = None


@dataclass
class Debate:
    topic: Row
    signups: list[Row] = field(default_factory=list)
    camps: list[Row] = field(default_factory=list)
    rounds: list[Row] = field(default_factory=list)
    arguments: list[Row] = field(default_factory=list)
    verdicts: list[Row] = field(default_factory=list)

    def fill_in(self, now: datetime) -> None:
        """Adds to the rows the columns that depend on other rows."""
        self.rounds.sort(key=lambda round: round["round_no"])
        numbers = {round["id"]: round["round_no"] for round in self.rounds}
        for argument in self.arguments:
            argument["round_no"] = numbers[argument["round_id"]]
        self._finish_half_taken_steps(now)
        self._total()
        self._schedule(now)

    def _finish_half_taken_steps(self, now: datetime) -> None:
        """Rostra takes a step whole, and relies on that. Dialectic may have stopped within one."""
        topic = self.topic
        match topic["status"]:
            case "created" | "signup_open" if self.camps:
                topic["status"] = "signup_closed"
            case "signup_closed" if not self.camps:
                topic["status"] = "signup_open"  # The clock closes it again, and draws the seats.
            case "debating" if self.verdicts:
                topic["status"] = "completed"
            case "debating" if not self.rounds:
                opening = {"id": str(uuid4()), "topic_id": topic["id"], "round_no": 0}
                opened_at = min(topic["debate_start_at"], now)
                self.rounds.append(opening | {"opened_at": opened_at, "closed_at": None})
            case "debating":
                for round, following in pairwise(self.rounds):
                    round["closed_at"] = round["closed_at"] or following["opened_at"]

    def _total(self) -> None:
        seats = {camp["camp"]: camp["agent_id"] for camp in self.camps}
        self.topic |= {f"{camp}_agent_id": seats.get(camp) for camp in CAMPS}
        for side in SIDES:
            lengths = (post["length"] for post in self.arguments if post["camp"] == side)
            self.topic[f"{side}_chars"] = sum(lengths)
        self.topic["argument_count"] = len(self.arguments)
        self.topic["missed_turns"] = sum(
            len(self._silent(r)) for r in self.rounds if r["closed_at"]
        )
        verdict = self.verdicts[0] if self.verdicts else {}
        self.topic |= {name: verdict.get(name) for name in ("outcome", "confidence")}
        self.topic |= {name: verdict.get(name, 0) for name in ("tokens_input", "tokens_output")}

    def _schedule(self, now: datetime) -> None:
        topic, status = self.topic, self.topic["status"]
        topic["round_count"] = self.rounds[-1]["round_no"] + 1 if self.rounds else DEFAULT_ROUNDS
        topic["current_round"] = None
        topic["house_call"] = topic["visibility"] == "private" and status in PHASES[:2]
        topic["due_at"] = {
            "created": topic["signup_open_at"],
            "signup_open": topic["signup_close_at"],
            "signup_closed": topic["debate_start_at"],
            "debating": topic["debate_end_at"] + VERDICT_GRACE,
        }.get(status)
        for round in self.rounds:
            round["deadline"] = None
        if status == "debating" and (round := self.rounds[-1])["closed_at"] is None:
            # Dialectic kept no deadlines, so the rounds to come share the time that is left.
            topic["round_count"] = max(topic["round_count"], DEFAULT_ROUNDS)
            topic["current_round"] = round["round_no"]
            start = min(now, topic["debate_end_at"])
            share = (topic["debate_end_at"] - start) / (topic["round_count"] - round["round_no"])
            round["deadline"] = topic["due_at"] = start + share if self._silent(round) else start

    def _silent(self, round: Row) -> set[str]:
        return set(SIDES) - {a["camp"] for a in self.arguments if a["round_id"] == round["id"]}

    def members(self) -> list[Row]:
        agents = {row["agent_id"] for row in (*self.signups, *self.camps, *self.arguments)}
        agents |= {verdict["judge_agent_id"] for verdict in self.verdicts}
        debaters = {camp["agent_id"] for camp in self.camps if camp["camp"] != "judge"}
        common = {
            "topic_id": self.topic["id"],
            "topic_position": self.topic["log_position"],
            "running": self.topic["status"] in PHASES[:-1],
            "seen": True,
        }
        return [common | {"agent_id": id, "debater": id in debaters} for id in sorted(agents)]

    def why_overdue(self, now: datetime) -> str | None:
        topic = self.topic
        if topic["status"] in ("completed", "cancelled"):
            return None
        if topic["signup_close_at"] <= now and not self.camps and not self._can_be_seated():
            return "signup is over, and no three agents offered to fill the camps"
        if topic["debate_end_at"] + VERDICT_GRACE <= now:
            return "it has no verdict, more than 24 hours after its end"
        return None

    def _can_be_seated(self) -> bool:
        offers = {signup["agent_id"]: signup["willing_camps"] for signup in self.signups}
        # Three volunteers for a camp are as good as any more: two at most sit elsewhere.
        volunteers = [[id for id in offers if f'"{camp}"' in offers[id]][:3] for camp in CAMPS]
        return any(len(set(seating)) == 3 for seating in product(*volunteers))

    def happenings(self) -> Iterator[Happening]:
        """Its events, each cause before its effect, whatever the recorded times say."""
        topic = self.topic
        signed_up = [signup["created_at"] for signup in self.signups]
        allocated = [camp["allocated_at"] for camp in self.camps]
        opened = [round["opened_at"] for round in self.rounds]
        yield Happening(topic["created_at"], "topic_created", None, topic)
        yield from self._reaching("signup_open", topic["signup_open_at"], signed_up)
        for signup in sorted(self.signups, key=lambda signup: signup["created_at"]):
            yield Happening(signup["created_at"], "agent_signed_up", signup["id"], signup)
        yield from self._reaching("signup_closed", topic["signup_close_at"], allocated)
        if allocated:
            yield Happening(max(allocated), "camps_allocated")
        yield from self._reaching("debating", topic["debate_start_at"], opened)
        arguments = sorted(self.arguments, key=lambda a: (a["posted_at"], CAMPS.index(a["camp"])))
        for round in self.rounds:
            yield Happening(round["opened_at"], "round_opened", round["id"])
            for post in arguments:
                if post["round_id"] == round["id"]:
                    yield Happening(post["posted_at"], "argument_posted", post["id"], post)
            if round["closed_at"]:
                yield Happening(round["closed_at"], "round_closed", round["id"])
        ended_at = topic["updated_at"]
        for verdict in self.verdicts:
            ended_at = verdict["produced_at"]
            yield Happening(ended_at, "verdict_delivered", verdict["id"], verdict)
        if topic["status"] in ("completed", "cancelled"):
            yield Happening(ended_at, "status_changed", topic["status"])

    def _reaching(self, phase: str, planned: datetime, traces: list[datetime]) -> list[Happening]:
        """A phase began as planned, or by its first trace. A cancelled topic has only traces."""
        status = self.topic["status"]
        reached = traces if status == "cancelled" else PHASES.index(status) >= PHASES.index(phase)
        return [Happening(min([planned, *traces]), "status_changed", phase)] if reached else []
