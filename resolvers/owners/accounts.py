"""An owner's row: finding, opening and locking it."""

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import Unauthenticated
from rostra.models.engine.statements import param, prepare
from rostra.models.tables import Owner, OwnerSession
from rostra.resolvers.core.callers import ANYONE, Caller, ReadScope
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.identity import pepper

_BY_EMAIL = prepare(select(Owner).where(Owner.email == param("email")))
_LOCKED = prepare(select(Owner).where(Owner.id == param("id")).with_for_update())
_END_SESSIONS = prepare(sa.delete(OwnerSession).where(col(OwnerSession.owner_id) == param("id")))


def caller(owner: Owner | None) -> Caller:
    return Caller(ReadScope.OWNER, owner_id=owner.id) if owner and not owner.deleted_at else ANYONE


def address_hash(ctx: Context, email: str) -> str:
    """What a deleted account keeps of its address."""
    return pepper.hashed(ctx, f"address {email}")


async def find(ctx: Context, email: str) -> Owner | None:
    return await ctx.db.first(_BY_EMAIL, email=email)


async def create(ctx: WriteContext, email: str) -> Owner:
    """An address that returns gets its old row, so that deleting an account escapes no rule."""
    owner = await find(ctx, address_hash(ctx, email))
    if owner is None:
        return ctx.db.insert(Owner(email=email, created_at=ctx.now))
    ctx.db.update(owner, email=email, deleted_at=None)
    end_sessions(ctx, owner.id)
    return owner


async def lock(ctx: WriteContext, *, even_if_deleted: bool = False) -> Owner:
    """The caller's row. The lock settles races with its other writes, and with a suspension."""
    owner = await ctx.db.one(_LOCKED, id=ctx.caller.require_owner())
    if owner.deleted_at and not even_if_deleted:
        raise Unauthenticated("This account has been deleted.")
    return owner


def end_sessions(ctx: WriteContext, owner_id: str) -> None:
    ctx.db.execute(_END_SESSIONS, id=owner_id)
