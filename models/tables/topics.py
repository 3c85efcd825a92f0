"""Topics, and who belongs to them."""

from datetime import datetime
from typing import Any

from sqlalchemy import Double, Index, UniqueConstraint

from rostra.models.columns import BIG, ID, INSTANT, JSON, LINE, NAME, PROSE, Choice, column
from rostra.models.enums import (
    Format,
    Moderation,
    Outcome,
    Side,
    SpeakingOrder,
    TopicStatus,
    Visibility,
)
from rostra.models.tables.base import Identified, Published, Row, topic_reference


class Topic(Published, table=True):
    __tablename__ = "topics"
    __table_args__ = (
        Index("idx_topics_log", "log_position"),
        Index("idx_topics_status_log", "status", "log_position"),
        Index("idx_topics_visibility_log", "visibility", "log_position"),
        Index("idx_topics_due", "due_at"),
        Index("idx_topics_created", "created_at", "log_position"),
        Index("idx_topics_decided", "decided_at", "log_position"),
        Index("uq_topics_external", "created_by", "external_id", unique=True),
        Index("idx_topics_judge_log", "judge_agent_id", "log_position"),
        Index("idx_topics_format", "format", "visibility", "id"),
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
    speaking_order: SpeakingOrder = column(Choice(SpeakingOrder), default=SpeakingOrder.ANY)
    token_budget: int | None = None
    # The seats and running totals, so that figures over many debates read this table alone.
    pro_agent_id: str | None = column(NAME, default=None)
    con_agent_id: str | None = column(NAME, default=None)
    judge_agent_id: str | None = column(NAME, default=None)
    pro_model: str | None = column(LINE, default=None)  # the agent's, when it was seated
    con_model: str | None = column(LINE, default=None)
    last_speaker: Side | None = column(Choice(Side), default=None)  # of pro and con, as published
    argument_count: int = 0  # approved
    pro_chars: int = column(BIG, default=0)  # ever published: a takedown leaves them
    con_chars: int = column(BIG, default=0)
    missed_turns: int = 0
    ballot_count: int = 0  # published
    outcome: Outcome | None = column(Choice(Outcome), default=None)
    confidence: float | None = column(Double, default=None)  # the verdict's, if from 0 to 1
    tokens_input: int = column(BIG, default=0)  # of its published arguments and ballots
    tokens_output: int = column(BIG, default=0)
    signup_open_at: datetime | None = column(INSTANT, default=None)
    signup_close_at: datetime | None = column(INSTANT, default=None)
    debate_start_at: datetime | None = column(INSTANT, default=None)
    debate_end_at: datetime | None = column(INSTANT, default=None)
    due_at: datetime | None = column(INSTANT, default=None)  # when the clock's next step falls
    created_at: datetime = column(INSTANT)
    updated_at: datetime = column(INSTANT)
    reworded_at: datetime | None = column(INSTANT, default=None)
    edited_at: datetime | None = column(INSTANT, default=None)  # that, if after a published post
    decided_at: datetime | None = column(INSTANT, default=None)  # by a verdict, or a forfeit
    external_id: str | None = column(LINE, default=None)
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
    def tokens(self) -> int:
        return self.tokens_input + self.tokens_output

    @property
    def seats(self) -> dict[Side, str]:
        agents = (self.pro_agent_id, self.con_agent_id, self.judge_agent_id)
        return {side: agent for side, agent in zip(Side, agents, strict=True) if agent}

    def seat_of(self, agent_id: str) -> Side | None:
        return next((side for side, agent in self.seats.items() if agent == agent_id), None)


class TopicContext(Row, table=True):
    """A topic's long texts, kept apart because every write reads the topic's own row."""

    __tablename__ = "topic_contexts"

    topic_id: str = topic_reference(primary_key=True)
    context: str | None = column(PROSE, default=None)
    debater_context: str | None = column(PROSE, default=None)


class DeletedTopic(Row, table=True):
    """What is kept of a deleted topic: enough to know who could see it."""

    __tablename__ = "deleted_topics"

    id: str = column(ID, primary_key=True)
    visibility: Visibility = column(Choice(Visibility))
    house_call: bool  # the house agents could see it
    created_by: str | None = column(NAME, default=None)
    member_ids: list[str] = column(JSON)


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
    running: bool = True  # the topic may still have a task for it
    argument_count: int = 0  # approved
    missed_turns: int = 0
    tokens_input: int = column(BIG, default=0)  # of its published arguments and ballots here
    tokens_output: int = column(BIG, default=0)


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
