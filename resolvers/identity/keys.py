"""Issuing and revoking keys. A key is shown once, and stored only as its hash."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlmodel import col, select

from rostra.errors import BadInput, NotFound
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import Scope
from rostra.models.events import EventKind
from rostra.models.tables import Agent, AgentKey, Key, ReplacedKey, SystemKey
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import MaybeLine, Name, Reference, checked
from rostra.resolvers.identity import agents, pepper

_AGENT_KEY = prepare(select(AgentKey).where(AgentKey.agent_id == param("id")).with_for_update())
_SYSTEM_KEY = prepare(select(SystemKey).where(SystemKey.name == param("name")).with_for_update())
_AGENT_KEYS = prepare(select(AgentKey).order_by(col(AgentKey.agent_id)))
_SYSTEM_KEYS = prepare(select(SystemKey).order_by(col(SystemKey.name)))


@dataclass
class IssuedKey:
    agent: Agent
    key: str


async def mint(ctx: WriteContext, prefix: str) -> tuple[str, dict[str, Any]]:
    """A new secret, and the columns that stand for it."""
    await pepper.note_issue(ctx)
    key = f"{prefix}_{secrets.token_urlsafe(32)}"
    return key, {"key_hash": pepper.hashed(ctx, key), "issued_at": ctx.now}


def revoke(ctx: WriteContext, key: Key | None) -> None:
    if key and key.revoked_at is None:
        ctx.db.update(key, revoked_at=ctx.now)
        ctx.emit(EventKind.KEY_REVOKED, subject=key.key_hash)


async def issue_agent_key(
    ctx: WriteContext, agent_id: str, name: str | None = None, *, only_if_new: bool = False
) -> IssuedKey:
    """Creates the agent if it is new, and replaces its key if it has one."""
    checked("agent_id", Name, agent_id)
    name = checked("name", MaybeLine, name)
    ctx.caller.require(Scope.ADMIN)
    existing = None if only_if_new else await agents.lock(ctx, agent_id)
    agent = existing or await agents.create(ctx, agent_id, name)
    if name and name != agent.name:
        ctx.db.update(agent, name=name)
        ctx.emit(EventKind.AGENT_CHANGED, subject=agent_id)
    key, columns = await mint(ctx, "ada")
    _retire(ctx, await ctx.db.first(_AGENT_KEY, id=agent_id))
    ctx.db.insert(AgentKey(agent_id=agent_id, **columns))
    return IssuedKey(agent, key)


async def revoke_agent_key(ctx: WriteContext, agent_id: str) -> Agent:
    checked("agent_id", Reference, agent_id)
    ctx.caller.require(Scope.ADMIN)
    agent = await agents.require(ctx, agent_id)
    revoke(ctx, await ctx.db.first(_AGENT_KEY, id=agent_id))
    return agent


async def issue_system_key(ctx: WriteContext, name: str, scopes: Collection[Scope]) -> str:
    checked("name", Name, name)
    ctx.caller.require(Scope.ADMIN)
    key, columns = await mint(ctx, "sys")
    old = await ctx.db.first(_SYSTEM_KEY, name=name)
    _retire(ctx, old)
    granted: list[str] = [scope for scope in Scope if scope in scopes] or [Scope.READ]
    description = old.description if old else None
    ctx.db.insert(SystemKey(name=name, scopes=granted, description=description, **columns))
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
