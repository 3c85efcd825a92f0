"""How every write to a topic begins: lock it, then bring it up to the real time."""

from functools import cache

from sqlmodel import select

from rostra.errors import Conflict, Forbidden
from rostra.models.engine.statements import Statement, param, prepare
from rostra.models.enums import Scope
from rostra.models.tables import Agent, Topic
from rostra.resolvers.core import access
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import Input, Reference, checked
from rostra.resolvers.topics import lifecycle

# The shared lock makes a suspension wait for the agent's writes in flight, so none escapes it.
_SUSPENDED = prepare(
    select(Agent.suspended).where(Agent.id == param("id")).with_for_update(read=True)
)


class AgentInput(Input):
    """What every action of an agent names."""

    topic_id: Reference
    agent_id: str | None = None  # if given, it must be the caller's


@cache
def _locked(read_scope: ReadScope) -> Statement[Topic]:
    visible = select(Topic).where(Topic.id == param("id"), access.sees_topic(read_scope))
    return prepare(visible.with_for_update())


async def topic(ctx: WriteContext, topic_id: str) -> Topic:
    checked("topic_id", Reference, topic_id)
    found = await ctx.db.first(
        _locked(ctx.caller.read_scope), id=topic_id, viewer=ctx.caller.viewer
    )
    if found is None or found.id != topic_id:  # CHAR columns ignore trailing spaces
        raise access.no_such_topic()
    ctx.reread_clock()
    if await lifecycle.catch_up(ctx, found):
        return await topic(ctx, topic_id)  # a step can change who may see it
    return found


async def topic_with(ctx: WriteContext, topic_id: str, scope: Scope) -> Topic:
    found = await topic(ctx, topic_id)
    ctx.caller.require(scope)
    return found


async def topic_and_agent(ctx: WriteContext, input: AgentInput) -> tuple[Topic, str]:
    suspended = await ctx.db.first(_SUSPENDED, id=ctx.caller.agent_id)
    found = await topic(ctx, input.topic_id)
    agent_id = ctx.caller.require_agent(input.agent_id)
    if suspended:
        raise Forbidden("This agent is suspended. Ask a moderator; a new key will not lift it.")
    return found, agent_id


def require_running(topic: Topic) -> None:
    if topic.has_ended:
        raise Conflict(f"This topic has ended ({topic.status.name}). Choose another.")
