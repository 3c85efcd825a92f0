"""Owners, and how they sign in."""

from datetime import datetime

from sqlalchemy import String

from rostra.models.columns import HASH, ID, INSTANT, column
from rostra.models.tables.base import Identified, Row


class Owner(Identified, table=True):
    __tablename__ = "owners"

    email: str = column(String(320), unique=True)  # while deleted, its keyed hash
    suspended: bool = False
    created_at: datetime = column(INSTANT)
    deleted_at: datetime | None = column(INSTANT, default=None)


class SignInLink(Row, table=True):
    __tablename__ = "sign_in_links"

    token_hash: str = column(HASH, primary_key=True)
    email: str = column(String(320))
    expires_at: datetime = column(INSTANT, index=True)


class OwnerSession(Row, table=True):
    __tablename__ = "owner_sessions"

    token_hash: str = column(HASH, primary_key=True)
    owner_id: str = column(ID, foreign_key="owners.id", ondelete="CASCADE")
    expires_at: datetime = column(INSTANT, index=True)
