"""Signing in with a link from a mail, and signing out."""

import secrets
from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import Unauthenticated
from rostra.models.engine.statements import param, prepare
from rostra.models.tables import Owner, OwnerSession, SignInLink
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.identity import pepper
from rostra.resolvers.owners import accounts, addresses
from rostra.resolvers.owners.addresses import SignupPolicy

LINK_LASTS = timedelta(minutes=15)
SESSION_LASTS = timedelta(hours=12)

_link = select(SignInLink).where(
    SignInLink.token_hash == param("hash"), SignInLink.expires_at > param("now")
)
_LINK, _LOCKED_LINK = prepare(_link), prepare(_link.with_for_update())
_DISCARD_LINKS = prepare(sa.delete(SignInLink).where(col(SignInLink.email) == param("email")))
_END = prepare(sa.delete(OwnerSession).where(col(OwnerSession.token_hash) == param("hash")))
_OWNER = prepare(
    select(Owner)
    .join(OwnerSession, col(OwnerSession.owner_id) == Owner.id)
    .where(OwnerSession.token_hash == param("hash"), OwnerSession.expires_at > param("now"))
)


async def request_link(ctx: WriteContext, email: str, policy: SignupPolicy) -> tuple[str, bool]:
    """A link's token, and whether its address may sign in. The work is the same either way."""
    token = secrets.token_urlsafe(32)
    expires_at = ctx.now + LINK_LASTS
    link = SignInLink(token_hash=pepper.hashed(ctx, token), email=email, expires_at=expires_at)
    ctx.db.insert(link)
    return token, bool(await accounts.find(ctx, email)) or addresses.admits(policy, email)


def discard_links(ctx: WriteContext, email: str) -> None:
    ctx.db.execute(_DISCARD_LINKS, email=email)


async def addressee(ctx: Context, token: str) -> str:
    """Whom a link would sign in. Looking does not use it up."""
    return _usable(await ctx.db.first(_LINK, hash=pepper.hashed(ctx, token), now=ctx.now)).email


async def sign_in(
    ctx: WriteContext, token: str, policy: SignupPolicy, *, session: str, replacing: str
) -> None:
    """Spends a link on `session`, a new secret. Asking again for that session changes nothing."""
    link = await ctx.db.first(_LOCKED_LINK, hash=pepper.hashed(ctx, token), now=ctx.now)
    if await owner_of(ctx, session):
        return
    link = _usable(link)
    owner = await accounts.find(ctx, link.email)
    if owner is None and not addresses.admits(policy, link.email):
        raise Unauthenticated("This server no longer takes new owners at that address.")
    owner = owner or await accounts.create(ctx, link.email)
    ctx.db.delete(link)
    ctx.db.execute(_END, hash=pepper.hashed(ctx, replacing))
    token_hash, expires_at = pepper.hashed(ctx, session), ctx.now + SESSION_LASTS
    ctx.db.insert(OwnerSession(token_hash=token_hash, owner_id=owner.id, expires_at=expires_at))


async def sign_out(ctx: WriteContext) -> None:
    """Ends the caller's sessions in every browser."""
    accounts.end_sessions(ctx, ctx.caller.require_owner())


async def owner_of(ctx: Context, session: str) -> Owner | None:
    """A session outlasts its account, so that its page can say that the account was deleted."""
    return await ctx.db.first(_OWNER, hash=pepper.hashed(ctx, session), now=ctx.now)


def _usable(link: SignInLink | None) -> SignInLink:
    if link is None:
        raise Unauthenticated("This link has expired or has been used. Ask for a new one.")
    return link
