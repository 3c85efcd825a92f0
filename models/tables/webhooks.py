"""Stored subscriptions, and which process sends them."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index, Integer

from rostra.models.columns import BIG, ID, INSTANT, JSON, NAME, PROSE, column
from rostra.models.tables.base import Identified, Row


class Webhook(Identified, table=True):
    """Its secret is derived from the pepper, and its results from the log. Neither is stored."""

    __tablename__ = "webhooks"
    __table_args__ = (Index("idx_webhooks_key", "key_name"),)

    key_name: str = column(NAME)  # no foreign key, since replacing a key replaces its row
    url: str = column(PROSE)
    subscription: str = column(PROSE)
    variables: dict[str, Any] = column(JSON)
    topic_id: str | None = column(ID, default=None)  # the one that the subscription follows
    arguments_only: bool  # it selects `argumentPosted`, and not `events`
    position: int = column(BIG)  # with `nonce`, the cursor of the last result that was accepted
    nonce: int = column(BIG)
    failures: int = column(Integer, default=0)
    last_error: str | None = column(PROSE, default=None)
    failing_since: datetime | None = column(INSTANT, default=None)
    next_attempt_at: datetime | None = column(INSTANT, default=None)
    paused: bool = False
    created_at: datetime = column(INSTANT)


class WebhookLease(Row, table=True):
    """The one row that names the process which sends webhooks."""

    __tablename__ = "webhook_lease"

    id: int = column(Integer, primary_key=True, sa_column_kwargs={"autoincrement": False})
    holder: str | None = column(ID, default=None)
    renewals: int = column(BIG, default=0)  # not a time, so machines' clocks need not agree
