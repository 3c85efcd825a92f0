"""How every write to a topic begins: lock it, then bring it up to the real time."""

from functools import cache
from typing import Annotated

from sqlmodel import select

from rostra.errors import Forbidden
from rostra.models.engine.snapshot import Read
from rostra.models.engine.statements import Statement, param, prepare
from rostra.models.enums import Scope
from rostra.models.tables import Agent, Topic
from rostra.resolvers.core import access
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import HIDDEN, Input, Reference, given
from rostra.resolvers.topics import lifecycle

# The shared lock makes a suspension wait for the agent's writes in flight, so none escapes it.
_SUSPENDED = prepare(
    select(Agent.suspended).where(Agent.id == param("id")).with_for_update(read=True)
)


class TopicAction(Input):
    topic_id: Reference = given("The topic's id.")


class OrganizerInput(TopicAction):
    scope = Scope.ORGANIZE


class AgentInput(TopicAction):
    agent_id: Annotated[str | None, HIDDEN] = None  # if given, it must be the caller's


@cache
def _locked(read_scope: ReadScope) -> Statement[Topic]:
    visible = select(Topic).where(Topic.id == param("id"), access.sees_topic(read_scope))
    return prepare(visible.with_for_update())


async def topic(ctx: WriteContext, topic_id: str) -> Topic:
    statement, values = _locking(ctx, topic_id)
    return await _up_to_date(ctx, topic_id, await ctx.db.all(statement, **values))


def _locking(ctx: WriteContext, topic_id: str) -> Read:
    return _locked(ctx.caller.read_scope), {"id": topic_id, "viewer": ctx.caller.viewer}


async def _up_to_date(ctx: WriteContext, topic_id: str, locked: list[Topic]) -> Topic:
    if not locked or locked[0].id != topic_id:  # CHAR columns ignore trailing spaces
        raise access.no_such_topic()
    ctx.reread_clock()
    if await lifecycle.catch_up(ctx, locked[0]):
        return await topic(ctx, topic_id)  # a step can change who may see it
    return locked[0]


async def managed_topic(ctx: WriteContext, input: TopicAction) -> Topic:
    """A topic that the caller cannot see is unknown, before any scope is asked for."""
    found = await topic(ctx, input.topic_id)
    ctx.caller.require_on(found, input.scope)
    return found


async def topic_and_agent(ctx: WriteContext, input: AgentInput) -> tuple[Topic, str]:
    await ctx.db.claim(input.topic_id)
    agent = _SUSPENDED, {"id": ctx.caller.agent_id}  # first, as a suspension locks them
    suspended, locked = await ctx.db.together([agent, _locking(ctx, input.topic_id)])
    found = await _up_to_date(ctx, input.topic_id, locked)
    agent_id = ctx.caller.require_agent(input.agent_id)
    if any(suspended):
        raise Forbidden("This agent is suspended. Ask a moderator; a new key will not lift it.")
    return found, agent_id
