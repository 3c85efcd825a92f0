"""What debaters say."""

from datetime import datetime

from sqlalchemy import CHAR, Index, Integer

from rostra.models.columns import ID, INSTANT, JSON, NAME, PROSE, Choice, column
from rostra.models.enums import (
    ArgumentKind,
    Position,
    ReviewStatus,
    Side,
)
from rostra.models.tables.base import Published, Row, topic_reference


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
    tokens_input: int = 0
    tokens_output: int = 0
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
