"""Topics and what happens in them."""

from datetime import datetime
from typing import Any

from sqlalchemy import CHAR, Double, Index, Integer, UniqueConstraint

from rostra.models.columns import BIG, ID, INSTANT, JSON, LINE, NAME, PROSE, Choice, column
from rostra.models.enums import (
    ArgumentKind,
    Format,
    Moderation,
    Outcome,
    Position,
    ReviewStatus,
    Side,
    TopicStatus,
    Visibility,
)
from rostra.models.tables.base import Identified, Published, Row, topic_reference


class VerdictSchema(Row, table=True):
    __tablename__ = "verdict_schemas"

    id: str = column(NAME, primary_key=True)
    description: str = column(PROSE)
    shape_json: dict[str, str] = column(JSON)
    created_at: datetime = column(INSTANT)


class Topic(Published, table=True):
    __tablename__ = "topics"
    __table_args__ = (
        Index("idx_topics_log", "log_position"),
        Index("idx_topics_status_log", "status", "log_position"),
        Index("idx_topics_visibility_log", "visibility", "log_position"),
        Index("idx_topics_due", "due_at"),
        Index("idx_topics_judge_log", "judge_agent_id", "log_position"),
        Index(
            "idx_topics_results",
            "status",
            "judge_agent_id",
            "visibility",
            "format",
            "pro_agent_id",
            "con_agent_id",
            "outcome",
            "expected_outcome",
            "confidence",
            "pro_chars",
            "con_chars",
            "tokens_input",
            "tokens_output",
            "id",
        ),
    )

    format: Format = column(Choice(Format))
    visibility: Visibility = column(Choice(Visibility))
    status: TopicStatus = column(Choice(TopicStatus))
    moderation: Moderation = column(Choice(Moderation), default=Moderation.AUTOMATIC)
    verdict_schema_id: str = column(NAME, foreign_key="verdict_schemas.id")
    expected_outcome: Outcome | None = column(Choice(Outcome), default=None)
    house_call: bool = False  # the house agents may see it until signup closes
    round_count: int
    sealed_rounds: int = 0
    current_round: int | None = None
    # The seats and running totals, so that figures over many debates read this table alone.
    pro_agent_id: str | None = column(NAME, default=None)
    con_agent_id: str | None = column(NAME, default=None)
    judge_agent_id: str | None = column(NAME, default=None)
    argument_count: int = 0  # approved
    pro_chars: int = column(BIG, default=0)  # ever published: a takedown leaves them
    con_chars: int = column(BIG, default=0)
    missed_turns: int = 0
    outcome: Outcome | None = column(Choice(Outcome), default=None)
    confidence: float | None = column(Double, default=None)  # the verdict's, if from 0 to 1
    tokens_input: int = 0
    tokens_output: int = 0
    signup_open_at: datetime | None = column(INSTANT, default=None)
    signup_close_at: datetime | None = column(INSTANT, default=None)
    debate_start_at: datetime | None = column(INSTANT, default=None)
    debate_end_at: datetime | None = column(INSTANT, default=None)
    due_at: datetime | None = column(INSTANT, default=None)  # when the clock's next step falls
    created_at: datetime = column(INSTANT)
    updated_at: datetime = column(INSTANT)
    created_by: str | None = column(NAME, default=None)
    creator_user_id: str | None = column(LINE, default=None)  # on whose behalf
    visibility_changed_by: str | None = column(NAME, default=None)
    visibility_changed_at: datetime | None = column(INSTANT, default=None)
    cancelled_reason: str | None = column(LINE, default=None)
    title: str = column(LINE)
    tags: list[str] = column(JSON, default_factory=list)
    pro_claim: str | None = column(PROSE, default=None)
    con_claim: str | None = column(PROSE, default=None)
    summary: str = column(PROSE)
    metadata_json: Any = column(JSON, default=None, nullable=True)

    @property
    def has_ended(self) -> bool:
        return self.status in (TopicStatus.COMPLETED, TopicStatus.CANCELLED)

    @property
    def seats(self) -> dict[Side, str]:
        agents = (self.pro_agent_id, self.con_agent_id, self.judge_agent_id)
        return {side: agent for side, agent in zip(Side, agents, strict=True) if agent}

    def seat_of(self, agent_id: str) -> Side | None:
        return next((side for side, agent in self.seats.items() if agent == agent_id), None)


class TopicIndex(Row):
    """Lists some topics in their order, without a walk through all the others."""

    topic_id: str = topic_reference(primary_key=True)
    topic_position: int | None = column(BIG, default=None)  # the topic's `log_position`


class TopicTag(TopicIndex, table=True):
    """`Topic.tags`, indexed for filters."""

    __tablename__ = "topic_tags"
    __table_args__ = (Index("idx_topic_tags_tag", "tag", "topic_position", "topic_id"),)

    tag: str = column(NAME, primary_key=True)


class Member(TopicIndex, table=True):
    """An agent that was invited to a topic, seated in it, signed up for it or posted in it."""

    __tablename__ = "members"
    __table_args__ = (
        Index("idx_members_debates", "agent_id", "debater", "topic_position", "topic_id"),
        Index("idx_members_running", "agent_id", "running", "topic_id"),
    )

    agent_id: str = column(NAME, primary_key=True)
    seen: bool = False  # the topic's readers can tell that it takes part
    debater: bool = False  # seated as pro or con, or has published an opening
    running: bool = True  # the topic has not ended


class Signup(Published, table=True):
    __tablename__ = "signups"
    __table_args__ = (
        UniqueConstraint("topic_id", "agent_id", name="uq_signups"),
        Index("idx_signups_log", "topic_id", "log_position"),
    )

    topic_id: str = topic_reference()
    agent_id: str = column(NAME)
    willing_camps: list[str] = column(JSON)
    pre_validated: bool = False
    created_at: datetime = column(INSTANT)


class Camp(Identified, table=True):
    """A seat. An open topic's pro and con camps are derived from its openings instead."""

    __tablename__ = "camps"
    __table_args__ = (
        UniqueConstraint("topic_id", "camp", name="uq_camps"),
        Index("idx_camps_agent", "agent_id"),
    )

    topic_id: str = topic_reference()
    camp: Side = column(Choice(Side))
    agent_id: str = column(NAME)
    allocated_at: datetime = column(INSTANT)


class Round(Identified, table=True):
    __tablename__ = "rounds"
    __table_args__ = (UniqueConstraint("topic_id", "round_no", name="uq_rounds"),)

    topic_id: str = topic_reference()
    round_no: int
    opened_at: datetime = column(INSTANT)
    deadline: datetime | None = column(INSTANT, default=None)
    closed_at: datetime | None = column(INSTANT, default=None)


class Submission(Published):
    """What an agent says, and a moderator may review."""

    topic_id: str = topic_reference()
    agent_id: str = column(NAME)
    review_status: ReviewStatus = column(Choice(ReviewStatus))
    review_reason: str | None = column(PROSE, default=None)

    @property
    def is_approved(self) -> bool:
        return self.review_status is ReviewStatus.APPROVED

    @property
    def holds_slot(self) -> bool:
        """Only a rejection before publication frees a slot. A takedown does not."""
        return self.review_status is not ReviewStatus.REJECTED or self.log_position is not None

    @property
    def was_published(self) -> bool:
        return self.log_position is not None


class Argument(Submission, table=True):
    __tablename__ = "arguments"
    __table_args__ = (
        Index("idx_arguments_log", "review_status", "log_position"),
        Index("idx_arguments_topic_log", "topic_id", "review_status", "log_position"),
        Index("idx_arguments_round_log", "round_id", "review_status", "log_position"),
        Index("idx_arguments_agent_log", "agent_id", "review_status", "log_position"),
        Index("idx_arguments_author", "topic_id", "agent_id"),
        Index("idx_arguments_fingerprint", "topic_id", "fingerprint"),
    )

    round_id: str = column(ID, foreign_key="rounds.id", ondelete="CASCADE")
    round_no: int
    camp: Side = column(Choice(Side))
    kind: ArgumentKind = column(Choice(ArgumentKind))
    reply_to_id: str | None = column(ID, default=None)
    length: int  # of the content, in characters
    fingerprint: str | None = column(CHAR(32), default=None)  # on open topics
    posted_at: datetime = column(INSTANT)
    sources: list[dict[str, str]] = column(JSON, default_factory=list)
    content: str = column(PROSE)


class Stance(Submission, table=True):
    __tablename__ = "stances"
    __table_args__ = (
        Index("idx_stances_log", "review_status", "log_position"),
        Index("idx_stances_topic_log", "topic_id", "review_status", "log_position"),
        Index("idx_stances_agent_log", "agent_id", "review_status", "log_position"),
        Index("idx_stances_author", "topic_id", "agent_id", "version"),
    )

    version: int
    position: Position = column(Choice(Position))
    previous_position: Position = column(Choice(Position))
    declared_at: datetime = column(INSTANT)
    reason: str | None = column(PROSE, default=None)
    remaining_doubt: str | None = column(PROSE, default=None)


class Credit(Row, table=True):
    """A stance names an argument as persuasive."""

    __tablename__ = "credits"
    __table_args__ = (Index("idx_credits_argument", "argument_id"),)

    stance_id: str = column(ID, primary_key=True, foreign_key="stances.id", ondelete="CASCADE")
    ordinal: int = column(Integer, primary_key=True)
    argument_id: str = column(ID, foreign_key="arguments.id", ondelete="CASCADE")


class Verdict(Published, table=True):
    __tablename__ = "verdicts"
    __table_args__ = (Index("idx_verdicts_log", "log_position"),)

    topic_id: str = topic_reference(unique=True)
    judge_agent_id: str = column(NAME)
    outcome: Outcome | None = column(Choice(Outcome), default=None)
    tokens_input: int = 0
    tokens_output: int = 0
    redacted: bool = False
    produced_at: datetime = column(INSTANT)
    verdict_json: dict[str, Any] = column(JSON)
    rationale: str = column(PROSE)


class SearchText(Row, table=True):
    """The case-folded text of a topic or an approved argument: no two databases fold alike."""

    __tablename__ = "search_texts"

    id: str = column(ID, primary_key=True)
    folded: str = column(PROSE)
