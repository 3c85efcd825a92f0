"""Judges, their ballots, and verdicts."""

from datetime import datetime
from typing import Any

from sqlalchemy import Double, Index, UniqueConstraint

from rostra.models.columns import INSTANT, JSON, LINE, NAME, PROSE, Choice, column
from rostra.models.enums import (
    Outcome,
)
from rostra.models.tables.base import Published, Row, topic_reference
from rostra.models.tables.topics import TopicIndex


class VerdictSchema(Row, table=True):
    __tablename__ = "verdict_schemas"

    id: str = column(NAME, primary_key=True)
    description: str = column(PROSE)
    shape_json: dict[str, str] = column(JSON)
    created_at: datetime = column(INSTANT)


class Judge(TopicIndex, table=True):
    """A seat on a topic's panel."""

    __tablename__ = "judges"
    __table_args__ = (Index("idx_judges_agent", "agent_id", "topic_position", "topic_id"),)

    agent_id: str = column(NAME, primary_key=True)
    seat: int  # the order of seating; 0 is the chair
    model: str | None = column(LINE, default=None)  # the agent's, when it was seated
    is_due: bool = True  # it has not ruled, and still may


class Ruling(Published):
    judge_agent_id: str = column(NAME)
    outcome: Outcome | None = column(Choice(Outcome), default=None)
    tokens_input: int = 0
    tokens_output: int = 0
    redacted: bool = False
    produced_at: datetime = column(INSTANT)
    verdict_json: dict[str, Any] = column(JSON)
    rationale: str = column(PROSE)


class Ballot(Ruling, table=True):
    """One judge's ruling. It is sealed until it has a place in the log."""

    __tablename__ = "ballots"
    __table_args__ = (
        UniqueConstraint("topic_id", "judge_agent_id", name="uq_ballots"),
        Index("idx_ballots_judge", "judge_agent_id", "log_position"),
        # All that figures read, so that they never touch a ballot's long texts.
        Index(
            "idx_ballots_figures",
            "topic_id",
            "judge_agent_id",
            "log_position",
            "outcome",
            "judge_model",
            "confidence",
            "tokens_input",
            "tokens_output",
        ),
    )

    topic_id: str = topic_reference()
    seat: int  # these two repeat its `Judge`, so that figures need no join
    judge_model: str | None = column(LINE, default=None)
    confidence: float | None = column(Double, default=None)  # if from 0 to 1

    @property
    def was_published(self) -> bool:
        return self.log_position is not None


class Verdict(Ruling, table=True):
    """A copy, under the same id, of the ballot that completed a topic."""

    __tablename__ = "verdicts"
    __table_args__ = (Index("idx_verdicts_log", "log_position"),)

    topic_id: str = topic_reference(unique=True)
