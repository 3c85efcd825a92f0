"""The event log, and the gateway's other records about itself."""

from datetime import datetime

from sqlalchemy import Index, Integer

from rostra.models.columns import BIG, HASH, ID, INSTANT, NAME, Choice, column
from rostra.models.events import EventKind
from rostra.models.tables.base import Row

_GIVEN = {"autoincrement": False}


class Event(Row, table=True):
    __tablename__ = "events"
    __table_args__ = (Index("idx_events_topic", "topic_id", "position"),)

    position: int = column(BIG, primary_key=True, sa_column_kwargs=_GIVEN)
    nonce: int = column(BIG)
    kind: EventKind = column(Choice(EventKind))
    topic_id: str | None = column(ID, default=None)
    subject: str | None = column(NAME, default=None)
    at: datetime = column(INSTANT)


class LogHead(Row, table=True):
    """The one row from which every transaction takes its events' positions."""

    __tablename__ = "log_head"

    id: int = column(Integer, primary_key=True, sa_column_kwargs=_GIVEN)
    position: int = column(BIG)


class Installation(Row, table=True):
    """The one row that describes this database."""

    __tablename__ = "installation"

    id: str = column(ID, primary_key=True)
    pepper_check: str | None = column(HASH, default=None)
    adopted_at: datetime | None = column(INSTANT, default=None)  # from Dialectic v2


class IdempotencyRecord(Row, table=True):
    __tablename__ = "idempotency_records"

    id: str = column(HASH, primary_key=True)  # of the caller and its key
    request_hash: str = column(HASH)
    result_table: str | None = column(NAME, default=None)
    result_id: str | None = column(NAME, default=None)
    expires_at: datetime = column(INSTANT, index=True)
