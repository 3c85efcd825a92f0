"""The pepper that keys are hashed with, and making sure that it is the right one."""

import hashlib

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import CannotStart
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import Scope
from rostra.models.events import EventKind
from rostra.models.tables import AgentKey, Installation, Key, ShareLink, SystemKey, Webhook
from rostra.resolvers.core.context import Context, WriteContext

_INSTALLATION = prepare(select(Installation))
_OLD_KEYS = [
    prepare(
        select(model.key_hash)
        .where(col(model.issued_at) <= param("at"), col(model.revoked_at).is_(None))
        .limit(1)
    )
    for model in (AgentKey, SystemKey)
]
_REVOKE_ALL = [
    prepare(sa.update(model).where(col(model.revoked_at).is_(None)).values(revoked_at=param("now")))
    for model in (AgentKey, SystemKey, ShareLink)
]
_END_WEBHOOKS = prepare(sa.delete(Webhook))


def hashed(ctx: Context, key: str) -> str:
    return hashlib.sha256((ctx.runtime.pepper + key).encode(errors="surrogatepass")).hexdigest()


async def verified_installation(ctx: Context) -> Installation:
    installation = await ctx.db.one(_INSTALLATION)
    if installation.pepper_check not in (None, _check(ctx, installation)):
        raise CannotStart(
            "ROSTRA_KEY_PEPPER (or the pepper file) is not the one that this database's keys were "
            "issued under. Restore it, or run `rostra keys rotate-pepper`, which ends every key."
        )
    return installation


async def note_issue(ctx: WriteContext) -> None:
    """The first key issued fixes the pepper, unless older keys came with an adopted database."""
    installation = await verified_installation(ctx)
    if installation.pepper_check:
        return
    if not any([await ctx.db.first(each, at=installation.adopted_at) for each in _OLD_KEYS]):
        ctx.db.update(installation, pepper_check=_check(ctx, installation))


async def note_use(ctx: WriteContext, keys: list[Key]) -> None:
    """A key from before the adoption that works proves the pepper right, so it is pinned."""
    installation = await ctx.db.one(_INSTALLATION)
    adopted = None if installation.pepper_check else installation.adopted_at
    if adopted and any(key.issued_at <= adopted for key in keys):
        ctx.db.update(installation, pepper_check=_check(ctx, installation))


async def rotate(ctx: WriteContext) -> None:
    """Makes the configured pepper the database's own. No earlier key can work under it."""
    ctx.caller.require(Scope.ADMIN)
    installation = await ctx.db.one(_INSTALLATION)
    if installation.pepper_check == _check(ctx, installation):
        raise CannotStart("Set ROSTRA_KEY_PEPPER to the new pepper first. Nothing was changed.")
    for statement in _REVOKE_ALL:
        ctx.db.execute(statement, now=ctx.now)
    ctx.db.execute(_END_WEBHOOKS)
    ctx.db.update(installation, pepper_check=_check(ctx, installation))
    ctx.emit(EventKind.KEY_REVOKED)


def _check(ctx: Context, installation: Installation) -> str:
    return hashed(ctx, f"pepper of {installation.id}")
