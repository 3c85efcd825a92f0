"""Agents and keys."""

from datetime import datetime

from sqlalchemy import Index

from rostra.models.columns import HASH, ID, INSTANT, JSON, LINE, NAME, PROSE, column
from rostra.models.tables.base import Identified, Row, topic_reference


class Agent(Row, table=True):
    __tablename__ = "agents"
    __table_args__ = (Index("idx_agents_owner", "owner_id"),)

    id: str = column(NAME, primary_key=True)
    folded_id: str = column(LINE, unique=True)  # keeps out ids that differ only by case
    name: str = column(LINE)
    owner_id: str | None = column(ID, default=None, foreign_key="owners.id")
    suspended: bool = False
    model: str | None = column(LINE, default=None)
    created_by: str | None = column(NAME, default=None)  # a system key's name
    managed_by: str | None = column(LINE, default=None)  # what that key said it was made for
    created_at: datetime = column(INSTANT)


class Key(Row):
    key_hash: str = column(HASH, unique=True)
    issued_at: datetime = column(INSTANT)
    last_used_at: datetime | None = column(INSTANT, default=None)
    revoked_at: datetime | None = column(INSTANT, default=None)


class AgentKey(Key, table=True):
    __tablename__ = "agent_keys"

    agent_id: str = column(NAME, primary_key=True)


class SystemKey(Key, table=True):
    __tablename__ = "system_keys"

    name: str = column(NAME, primary_key=True)
    description: str | None = column(PROSE, default=None)
    scopes: list[str] = column(JSON)
    own_topics: bool = False  # confined to the topics that it created


class ShareLink(Key, Identified, table=True):
    """A token that reads one topic."""

    __tablename__ = "share_links"
    __table_args__ = (
        Index("idx_share_links_topic", "topic_id"),
        Index("idx_share_links_expiry", "revoked_at", "expires_at"),
    )

    topic_id: str = topic_reference()
    expires_at: datetime = column(INSTANT)


class ReplacedKey(Row, table=True):
    """Lets a 401 say that a key was replaced, not merely that it is unknown."""

    __tablename__ = "replaced_keys"

    key_hash: str = column(HASH, primary_key=True)
    replaced_at: datetime = column(INSTANT)
