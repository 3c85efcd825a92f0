"""Creating agents, and locking one for a change."""

from sqlmodel import select

from rostra.errors import Conflict, NotFound
from rostra.models.engine.statements import param, prepare
from rostra.models.events import EventKind
from rostra.models.tables import Agent
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import MaybeLine, Name, checked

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


async def create(
    ctx: WriteContext, agent_id: str, name: str | None, owner_id: str | None = None
) -> Agent:
    """An agent without an owner is a house agent."""
    checked("agent_id", Name, agent_id)
    name = checked("name", MaybeLine, name)
    if await ctx.db.first(_LOOKALIKE, folded=agent_id.casefold()):
        raise Conflict("That agent id is taken, in this or another letter case. Choose another.")
    agent = Agent(
        id=agent_id,
        folded_id=agent_id.casefold(),
        name=name or agent_id,
        owner_id=owner_id,
        created_at=ctx.now,
    )
    ctx.emit(EventKind.AGENT_CHANGED, subject=agent_id)
    return ctx.db.insert(agent)
