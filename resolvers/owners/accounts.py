"""Owners: signing in by mail, and keeping their own agents' keys."""

import re
import secrets
from datetime import timedelta
from functools import partial
from typing import Literal, NamedTuple

from email_validator import EmailNotValidError, validate_email
from sqlmodel import col, select

from rostra.errors import BadInput, Conflict, Forbidden, Unauthenticated
from rostra.models.engine.statements import among, param, prepare
from rostra.models.tables import Agent, AgentKey, Owner, OwnerSession, SignInLink
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import Reference, checked
from rostra.resolvers.identity import agents, keys, pepper
from rostra.resolvers.publishing import screening

MAX_AGENTS = 10
LINK_LASTS = timedelta(minutes=15)
SESSION_LASTS = timedelta(hours=12)

SignupPolicy = Literal["open", "closed"] | list[str]


class Holding(NamedTuple):
    agent: Agent
    key: AgentKey | None

    @property
    def version(self) -> str:
        """Changes whenever the key is replaced."""
        return self.key.key_hash[:8] if self.key else ""


class TooManyAgents(Conflict):
    pass


class KeyChanged(Conflict):
    pass


_validated = partial(
    validate_email, check_deliverability=False, test_environment=True, allow_smtputf8=False
)
_link = select(SignInLink).where(
    SignInLink.token_hash == param("hash"), SignInLink.expires_at > param("now")
)
_LINK, _LOCKED_LINK = prepare(_link), prepare(_link.with_for_update())
_SESSION = prepare(select(OwnerSession).where(OwnerSession.token_hash == param("hash")))
_BY_EMAIL = prepare(select(Owner).where(Owner.email == param("email")))
_BY_SESSION = prepare(
    select(Owner)
    .join(OwnerSession, col(OwnerSession.owner_id) == Owner.id)
    .where(OwnerSession.token_hash == param("hash"), OwnerSession.expires_at > param("now"))
)
_LOCKED = prepare(select(Owner).where(Owner.id == param("id")).with_for_update())
_AGENTS = prepare(
    select(Agent)
    .where(Agent.owner_id == param("owner"))
    .order_by(col(Agent.created_at), col(Agent.id))
)
_KEYS = prepare(select(AgentKey).where(among(AgentKey.agent_id, "ids")))


def address(typed: str) -> str:
    """The one spelling under which an address is known. No name server is asked."""
    try:
        valid = _validated(typed.strip())
    except EmailNotValidError as error:
        raise BadInput(str(error), field="email") from None
    return f"{valid.local_part}@{valid.ascii_domain}".lower()


def mailbox(email: str) -> str:
    """Where mail to an address lands, whatever `+tag` it carries."""
    return re.sub(r"\+[^@]*", "", email)


async def request_link(ctx: WriteContext, email: str, policy: SignupPolicy) -> str | None:
    """The token to mail, if this address may sign in. The work done is the same either way."""
    token = secrets.token_urlsafe(32)
    expires_at = ctx.now + LINK_LASTS
    link = SignInLink(token_hash=pepper.hashed(ctx, token), email=email, expires_at=expires_at)
    ctx.db.insert(link)
    known = await ctx.db.first(_BY_EMAIL, email=email)
    return token if known or _admits(policy, email) else None


async def addressee(ctx: Context, token: str) -> str:
    """Whom a link would sign in. Looking does not use it up."""
    return _usable(await ctx.db.first(_LINK, hash=pepper.hashed(ctx, token), now=ctx.now)).email


async def sign_in(ctx: WriteContext, token: str, policy: SignupPolicy) -> str:
    """Uses a link up, and returns the token of a new session."""
    link = _usable(await ctx.db.first(_LOCKED_LINK, hash=pepper.hashed(ctx, token), now=ctx.now))
    ctx.db.delete(link)
    owner = await ctx.db.first(_BY_EMAIL, email=link.email)
    if owner is None:
        if not _admits(policy, link.email):
            raise Unauthenticated("This server no longer takes new owners at that address.")
        owner = ctx.db.insert(Owner(email=link.email, created_at=ctx.now))
    session = secrets.token_urlsafe(32)
    token_hash, expires_at = pepper.hashed(ctx, session), ctx.now + SESSION_LASTS
    ctx.db.insert(OwnerSession(token_hash=token_hash, owner_id=owner.id, expires_at=expires_at))
    return session


async def sign_out(ctx: WriteContext, session: str) -> None:
    if found := await ctx.db.first(_SESSION, hash=pepper.hashed(ctx, session)):
        ctx.db.delete(found)


async def signed_in(ctx: Context, session: str) -> Owner | None:
    return await ctx.db.first(_BY_SESSION, hash=pepper.hashed(ctx, session), now=ctx.now)


async def holdings(ctx: Context, owner: Owner) -> list[Holding]:
    owned = await ctx.db.all(_AGENTS, owner=owner.id)
    issued = await ctx.db.all(_KEYS, ids=[agent.id for agent in owned]) if owned else []
    key_of = {key.agent_id: key for key in issued}
    return [Holding(agent, key_of.get(agent.id)) for agent in owned]


async def create_agent(ctx: WriteContext, session: str, agent_id: str, name: str) -> keys.IssuedKey:
    """An id that exists is refused, whoever holds it."""
    owner = await _lock(ctx, session)
    if owner.suspended:
        raise Forbidden("This owner is suspended, and cannot create agents. Ask a moderator.")
    if len(await ctx.db.all(_AGENTS, owner=owner.id)) >= MAX_AGENTS:
        raise TooManyAgents(f"An owner has at most {MAX_AGENTS} agents. Give one a new key.")
    screening.refuse_credentials(agent_id=agent_id, name=name)
    marked = agents.OWNERS_MARK + agent_id.removeprefix(agents.OWNERS_MARK)
    return await keys.replace_agent_key(ctx, await agents.create(ctx, marked, name, owner.id))


async def replace_key(ctx: WriteContext, session: str, agent_id: str, seen: str) -> keys.IssuedKey:
    """`seen` is the `version` that the owner saw: a form sent twice must not end a key in use."""
    holding = await _own(ctx, session, agent_id)
    if seen != holding.version:
        raise KeyChanged("That key has already been replaced. Nothing was changed.")
    return await keys.replace_agent_key(ctx, holding.agent)


async def revoke_key(ctx: WriteContext, session: str, agent_id: str) -> None:
    await keys.end_agent_key(ctx, (await _own(ctx, session, agent_id)).agent)


def _admits(policy: SignupPolicy, email: str) -> bool:
    if isinstance(policy, str):
        return policy == "open"
    valid = _validated(email)
    return valid.ascii_domain in policy or valid.domain in policy


def _usable(link: SignInLink | None) -> SignInLink:
    if link is None:
        raise Unauthenticated("This link has expired or has been used. Ask for a new one.")
    return link


async def _lock(ctx: WriteContext, session: str) -> Owner:
    """The lock settles races for the last place, and against a suspension."""
    owner = await signed_in(ctx, session)
    if owner is None:
        raise Unauthenticated("Your session has ended. Sign in again.")
    return await ctx.db.one(_LOCKED, id=owner.id)


async def _own(ctx: WriteContext, session: str, agent_id: str) -> Holding:
    checked("agent_id", Reference, agent_id)
    for holding in await holdings(ctx, await _lock(ctx, session)):
        if holding.agent.id == agent_id:
            return holding
    raise agents.no_such_agent()
