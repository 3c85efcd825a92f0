"""Issuing and revoking keys. A key is shown once, and stored only as its hash."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import BadInput, Conflict, NotFound
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import Scope
from rostra.models.events import EventKind
from rostra.models.tables import Agent, AgentKey, Key, ReplacedKey, SystemKey, Webhook
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import (
    AgentId,
    Input,
    MaybeLine,
    Name,
    Reference,
    Storable,
    checked,
    given,
)
from rostra.resolvers.identity import agents, pepper

_key_of: lookups.Loader[AgentKey | None] = lookups.loader_by(AgentKey, "agent_id")
_AGENT_KEY = prepare(select(AgentKey).where(AgentKey.agent_id == param("id")).with_for_update())
_SYSTEM_KEY = prepare(select(SystemKey).where(SystemKey.name == param("name")).with_for_update())
_END_WEBHOOKS = prepare(sa.delete(Webhook).where(col(Webhook.key_name) == param("name")))
_AGENT_KEYS = prepare(select(AgentKey).order_by(col(AgentKey.agent_id)))
_SYSTEM_KEYS = prepare(select(SystemKey).order_by(col(SystemKey.name)))


@dataclass
class IssuedKey:
    agent: Agent
    key: str


async def mint(
    ctx: WriteContext, prefix: str, secret: str | None = None
) -> tuple[str, dict[str, Any]]:
    """A new secret, and the columns that stand for it."""
    await pepper.note_issue(ctx)
    key = f"{prefix}_{secret or secrets.token_urlsafe(32)}"
    return key, {"key_hash": pepper.hashed(ctx, key), "issued_at": ctx.now}


def revoke(ctx: WriteContext, key: Key | None) -> None:
    if key and key.revoked_at is None:
        ctx.db.update(key, revoked_at=ctx.now)
        ctx.emit(EventKind.KEY_REVOKED, subject=key.key_hash)


class RevokeInput(Input):
    scope = Scope.ADMIN

    agent_id: Reference = given("The agent's id.")
    from_key_id: Storable | None = given(
        "Refuse with CONFLICT unless its `keyId` is still this.", None
    )


class AgentKeyInput(RevokeInput):
    agent_id: AgentId = given("The agent's id.")
    name: MaybeLine = given("Its name for display.", None)
    only_if_new: bool = given("Refuse with CONFLICT if the agent exists.", False)
    model: MaybeLine = given("The model behind it, as a label for figures.", None)
    managed_by: MaybeLine = given(
        "What it is made for. If it exists, refuse with CONFLICT unless this system key created "
        "it with the same value.",
        None,
    )
    owners_agent: bool = given("Go on even if it has an owner, who can replace the key.", False)


async def key_id(ctx: Context, agent: Agent) -> str | None:
    """Tells an agent's live key from its earlier ones. It is empty if there is none."""
    if not ctx.caller.may(Scope.ADMIN):
        return None
    key = await _key_of(ctx, agent.id)
    return key.key_hash[:8] if key and not key.revoked_at else ""


async def _require_unchanged(ctx: WriteContext, agent: Agent, input: RevokeInput) -> None:
    if input.from_key_id is not None and input.from_key_id != await key_id(ctx, agent):
        raise Conflict("This agent's key has changed since you looked. Nothing was changed.")


async def issue_agent_key(ctx: WriteContext, input: AgentKeyInput) -> IssuedKey:
    """Creates the agent if it is new, and replaces its key if it has one."""
    ctx.caller.require(input.scope)
    agent = None if input.only_if_new else await agents.lock(ctx, input.agent_id)
    if agent is None:
        agent = await agents.create(
            ctx, input.agent_id, input.name, model=input.model, managed_by=input.managed_by
        )
    elif input.managed_by and (agent.created_by, agent.managed_by) != (
        ctx.caller.system_key,
        input.managed_by,
    ):
        raise Conflict(
            f"The agent {agent.id!r} exists, and this system key did not create it for "
            f"{input.managed_by!r}. Choose another id."
        )
    elif agent.owner_id and not input.owners_agent:
        raise Conflict(
            f"The agent {agent.id!r} has an owner, who could replace this key and read its "
            "debates. Choose another id, or pass `ownersAgent` (`--owners-agent`)."
        )
    else:
        await _require_unchanged(ctx, agent, input)
        agents.change(ctx, agent, name=input.name or agent.name, model=input.model or agent.model)
    return await replace_agent_key(ctx, agent)


async def revoke_agent_key(ctx: WriteContext, input: RevokeInput) -> Agent:
    ctx.caller.require(input.scope)
    agent = await agents.require(ctx, input.agent_id)
    await _require_unchanged(ctx, agent, input)
    await end_agent_key(ctx, agent)
    return agent


async def replace_agent_key(
    ctx: WriteContext, agent: Agent, secret: str | None = None
) -> IssuedKey:
    """It checks no access. `secret` is for a form that must give one key if it is sent twice."""
    key, columns = await mint(ctx, "ada", secret)
    _retire(ctx, await ctx.db.first(_AGENT_KEY, id=agent.id))
    ctx.db.insert(AgentKey(agent_id=agent.id, **columns))
    ctx.emit(EventKind.AGENT_CHANGED, subject=agent.id)
    return IssuedKey(agent, key)


async def end_agent_key(ctx: WriteContext, agent: Agent) -> None:
    """It checks no access."""
    revoke(ctx, await ctx.db.first(_AGENT_KEY, id=agent.id))


async def issue_system_key(
    ctx: WriteContext, name: str, scopes: Collection[Scope], *, own_topics: bool | None = None
) -> str:
    """A key that replaces a confined one is confined too, unless `own_topics` is false."""
    checked("name", Name, name)
    ctx.caller.require(Scope.ADMIN)
    old = await ctx.db.first(_SYSTEM_KEY, name=name)
    if own_topics is None:
        own_topics = bool(old and old.own_topics)
    if own_topics and {Scope.MODERATE, Scope.ADMIN} & set(scopes):
        raise BadInput(
            "A key confined to its own topics can only read and organize.", field="scope"
        )
    key, columns = await mint(ctx, "sys")
    _retire(ctx, old)
    default = Scope.ORGANIZE if own_topics else Scope.READ
    granted: list[str] = [scope for scope in Scope if scope in scopes] or [default]
    description = old.description if old else None
    ctx.db.insert(
        SystemKey(
            name=name, scopes=granted, own_topics=own_topics, description=description, **columns
        )
    )
    return key


async def revoke_by_name(ctx: WriteContext, name: str, kind: str | None) -> None:
    """`kind` is needed only if a system key and an agent share the name."""
    ctx.caller.require(Scope.ADMIN)
    found = {
        "system": await ctx.db.first(_SYSTEM_KEY, name=name),
        "agent": await ctx.db.first(_AGENT_KEY, id=name),
    }
    match [key for each, key in found.items() if key and kind in (None, each)]:
        case [key]:
            revoke(ctx, key)
            if isinstance(key, SystemKey):
                ctx.db.execute(_END_WEBHOOKS, name=key.name)
        case []:
            raise NotFound("No key has that name. Names match exactly, letter case included.")
        case _:
            raise BadInput("A system key and an agent share that name. Say which.", field="kind")


async def system_keys(ctx: Context) -> list[SystemKey]:
    ctx.caller.require(Scope.ADMIN)
    return await ctx.db.all(_SYSTEM_KEYS)


async def every_key(ctx: Context) -> list[tuple[str, Key]]:
    """Each key's record, with the name of its holder."""
    named: list[tuple[str, Key]] = [(key.name, key) for key in await system_keys(ctx)]
    return named + [(key.agent_id, key) for key in await ctx.db.all(_AGENT_KEYS)]


def _retire(ctx: WriteContext, old: Key | None) -> None:
    if old:
        revoke(ctx, old)
        ctx.db.delete(old)
        ctx.db.insert(ReplacedKey(key_hash=old.key_hash, replaced_at=ctx.now))
