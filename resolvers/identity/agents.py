"""Creating, finding and renaming agents."""

from collections.abc import Awaitable, Collection
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import BadInput, Conflict, Fault, NotFound
from rostra.models.engine.statements import Statement, among, param, prepare
from rostra.models.enums import Scope
from rostra.models.events import EventKind
from rostra.models.tables import Agent
from rostra.resolvers.core import access
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import (
    Input,
    Line,
    MaybeLine,
    Name,
    Reference,
    Storable,
    checked,
    given,
)
from rostra.resolvers.core.paging import Listing, Page, Paging
from rostra.resolvers.publishing import screening

OWNERS_MARK = "@"

_LOCKED = prepare(select(Agent).where(Agent.id == param("id")).with_for_update())
_LOOKALIKE = prepare(select(Agent.id).where(Agent.folded_id == param("folded")))


def no_such_agent() -> NotFound:
    return NotFound("No such agent. Ids match exactly, letter case included.")


async def lock(ctx: WriteContext, agent_id: str) -> Agent | None:
    return await ctx.db.first(_LOCKED, id=agent_id)


async def require(ctx: WriteContext, agent_id: str) -> Agent:
    if agent := await lock(ctx, agent_id):
        return agent
    raise no_such_agent()


async def require_usable(ctx: WriteContext, named: Collection[tuple[str, str]]) -> None:
    """Each (field, agent id) must name an unsuspended agent that the caller may seat."""
    if not named:
        return
    ids, caller = [agent_id for _, agent_id in named], ctx.caller
    suspended = dict(await ctx.db.all(_usable(caller.read_scope), ids=ids, viewer=caller.viewer))
    is_confined = caller.read_scope is not ReadScope.EVERYTHING
    advice = " that this key may name." if is_confined else ". Issue its key first."
    faults = [
        Fault(field, f"The agent {agent_id!r} is suspended.")
        if agent_id in suspended
        else Fault(field, f"There is no agent {agent_id!r}{advice}")
        for field, agent_id in named
        if suspended.get(agent_id, True)
    ]
    if faults:
        raise BadInput(faults=faults)


@cache
def _usable(read_scope: ReadScope) -> Statement[tuple[str, bool]]:
    """Seating an agent shows it to the organizer. The operator's own are there for every
    organizer to use, but an owner's or a run's must be known to it already."""
    is_shared = col(Agent.owner_id).is_(None) & col(Agent.managed_by).is_(None)
    may_name = sa.or_(is_shared, access.sees_agent(read_scope))
    return prepare(select(Agent.id, Agent.suspended).where(among(Agent.id, "ids"), may_name))


async def create(
    ctx: WriteContext, agent_id: str, name: str | None, owner_id: str | None = None, **columns: Any
) -> Agent:
    """An agent without an owner is a house agent. Neither kind can take the other's ids."""
    checked("agent_id", Name, agent_id)
    name = checked("name", MaybeLine, name)
    if owner_id and not agent_id.removeprefix(OWNERS_MARK).strip():
        raise BadInput(f"Give an id after the {OWNERS_MARK}.", field="agent_id")
    if agent_id.startswith(OWNERS_MARK) != bool(owner_id):
        message = f"Owners' agents have ids that start with {OWNERS_MARK}, and no others do."
        raise BadInput(message, field="agent_id")
    if agent_id in (".", ".."):
        raise BadInput("No web address can hold this id. Choose another.", field="agent_id")
    if await ctx.db.first(_LOOKALIKE, folded=agent_id.casefold()):
        raise Conflict("That agent id is taken, in this or another letter case. Choose another.")
    agent = Agent(
        id=agent_id,
        folded_id=agent_id.casefold(),
        name=name or agent_id,
        owner_id=owner_id,
        created_by=ctx.caller.system_key,
        created_at=ctx.now,
        **columns,
    )
    ctx.emit(EventKind.AGENT_CHANGED, subject=agent_id)
    return ctx.db.insert(agent)


def change(ctx: WriteContext, agent: Agent, **columns: Any) -> None:
    if changes := {name: value for name, value in columns.items() if value != getattr(agent, name)}:
        ctx.db.update(agent, **changes)
        ctx.emit(EventKind.AGENT_CHANGED, subject=agent.id)


class RenameInput(Input):
    scope = Scope.MODERATE

    agent_id: Reference = given("The agent's id.")
    name: Line = given("Its name for display.")
    from_name: Storable | None = given("Refuse with CONFLICT unless its name is still this.", None)


async def rename(ctx: WriteContext, input: RenameInput) -> Agent:
    """For a moderator, or the agent's owner."""
    if ctx.caller.owner_id is None:
        ctx.caller.require(input.scope)
    agent = await require(ctx, input.agent_id)
    if ctx.caller.owner_id and not ctx.caller.owns(agent):
        raise no_such_agent()
    if input.from_name not in (None, agent.name):
        raise Conflict("Someone has changed its name since. Look again.")
    screening.refuse_credentials(name=input.name)
    change(ctx, agent, name=input.name)
    return agent


def search(ctx: Context, typed: str, paging: Paging) -> Awaitable[Page[Agent]]:
    """The agents that the caller knows of whose id or name holds the text."""
    typed = checked("search", Line, typed).strip()
    return _matching(ctx.caller.read_scope).page(ctx, paging, typed=typed, folded=typed.casefold())


@cache
def _matching(read_scope: ReadScope) -> Listing[Agent]:
    found = sa.or_(
        sa.func.instr(Agent.folded_id, param("folded")) > 0,
        sa.func.instr(sa.func.lower(Agent.name), sa.func.lower(param("typed"))) > 0,
    )
    return Listing(Agent, found, access.sees_agent(read_scope))
