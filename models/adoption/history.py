"""Everything in a Dialectic database but its prose, with the agents and the log that it implies."""

import json
import secrets
from datetime import UTC, datetime
from typing import Any

from rostra.models.adoption.debate import Debate, Happening
from rostra.models.adoption.source import DialecticDatabase, Row

_PARTS = ("signups", "camps", "rounds", "arguments", "verdicts")
_OUTCOMES = {
    ("decision", "pro"): "pro",
    ("decision", "con"): "con",
    ("decision", "draw"): "draw",
    ("verdict", "resolved-toward-A"): "pro",
    ("verdict", "resolved-toward-B"): "con",
    ("verdict", "irreducibly-contested"): "draw",
}


class History:
    def __init__(self, source: DialecticDatabase, now: datetime) -> None:
        self.now = now.astimezone(UTC).replace(tzinfo=None)  # as the driver gives times
        self.spellings: dict[str, str] = {}
        self.agents: dict[str, datetime] = {}
        for spelling, agent, since in source.agents():
            self.spellings[spelling] = agent
            self.agents[agent] = min(since, self.agents.get(agent, since))

        self.debates = {topic["id"]: Debate(topic) for topic in self._read(source, "topics")}
        for table in _PARTS:
            for row in self._read(source, table):
                getattr(self.debates[row["topic_id"]], table).append(row)
        shapes = {row["id"]: row["shape_json"] for row in self._read(source, "verdict_schemas")}
        for debate in self.debates.values():
            for verdict in debate.verdicts:
                verdict |= _reading(
                    verdict["verdict_json"], shapes[debate.topic["verdict_schema_id"]]
                )
            debate.fill_in(self.now)
        self.events = self._log()

    def rows(self, table: str) -> list[Row]:
        if table == "topics":
            return [debate.topic for debate in self.debates.values()]
        return [row for debate in self.debates.values() for row in getattr(debate, table)]

    def overdue(self) -> list[tuple[str, str, str]]:
        return [
            (id, debate.topic["title"], why)
            for id, debate in self.debates.items()
            if (why := debate.why_overdue(self.now))
        ]

    def _read(self, source: DialecticDatabase, table: str) -> list[Row]:
        rows = [row for page in source.pages(table, prose=False) for row in page]
        for row in rows:
            for name in row.keys() & {"agent_id", "judge_agent_id"}:
                row[name] = self.spellings[row[name]]
        return rows

    def _log(self) -> list[Row]:
        """Merges the topics' events by time, and gives each published row its event's place."""
        timeline: list[tuple[datetime, str, Happening]] = []
        for id, debate in self.debates.items():
            latest = datetime.min  # noqa: DTZ901
            for happening in debate.happenings():
                latest = max(latest, happening.at)
                timeline.append((latest, id, happening))
        timeline.sort(key=lambda entry: entry[0])

        events = []
        for position, (_, topic_id, (at, kind, subject, row)) in enumerate(timeline, 1):
            nonce = secrets.randbits(48)
            place = {"position": position, "nonce": nonce}
            events.append(
                place | {"kind": kind, "topic_id": topic_id, "subject": subject, "at": at}
            )
            if row:
                row.update(log_position=position, log_nonce=nonce)
        return events


def _reading(verdict_json: str, shape_json: str) -> Row:
    """Dialectic's database held any JSON, whatever the schema said."""
    value, shape = _fields(verdict_json), _fields(shape_json)
    outcome = next((to for (key, was), to in _OUTCOMES.items() if value.get(key) == was), None)
    confidence: Any = value.get("confidence") if shape.get("confidence") == "number 0..1" else None
    is_chance = type(confidence) in (int, float) and 0 <= confidence <= 1
    return {"outcome": outcome, "confidence": confidence if is_chance else None}


def _fields(text: str) -> Row:
    value = json.loads(text)
    return value if isinstance(value, dict) else {}
