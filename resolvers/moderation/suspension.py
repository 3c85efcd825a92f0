"""Suspending an agent, or all the agents of its owner."""

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import Conflict
from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import ReviewStatus, Scope
from rostra.models.events import EventKind
from rostra.models.tables import Agent, Argument, Owner, Stance
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import Input, Reference, given
from rostra.resolvers.identity import agents
from rostra.resolvers.publishing import publication
from rostra.resolvers.topics import locks

_owner_by_id: lookups.Loader[Owner] = lookups.loader_by(Owner, "id")
_MARK_OWNER = prepare(
    sa.update(Owner).where(col(Owner.id) == param("owner")).values(suspended=param("to"))
)
_LOCKED_OWNER = prepare(select(Owner).where(Owner.id == param("owner")).with_for_update())
_OWNED = prepare(select(Agent.id).where(Agent.owner_id == param("owner")).order_by(col(Agent.id)))
_TOPICS = prepare(select(Argument.topic_id).where(among(Argument.agent_id, "agents")).distinct())
_ARGUMENTS = prepare(
    select(Argument).where(Argument.topic_id == param("topic"), among(Argument.agent_id, "agents"))
)
_STANCES = prepare(
    select(Stance).where(Stance.topic_id == param("topic"), among(Stance.agent_id, "agents"))
)


class SuspendInput(Input):
    scope = Scope.MODERATE

    agent_id: Reference = given("The agent's id.")
    suspended: bool = given("False to lift the suspension.", True)
    whole_owner: bool = given("Also its owner, and all that owner's agents.", False)
    remove_posts: bool = given("Also take down all that they posted.", False)
    from_owner_suspended: bool | None = given(
        "Refuse with CONFLICT unless its `ownerSuspended` is still this.", None
    )


def has_owner(ctx: Context, agent: Agent) -> bool | None:
    return agent.owner_id is not None if ctx.caller.may(Scope.MODERATE) else None


async def is_owner_suspended(ctx: Context, agent: Agent) -> bool | None:
    if not (ctx.caller.may(Scope.MODERATE) and agent.owner_id):
        return None
    return (await _owner_by_id(ctx, agent.owner_id)).suspended


async def suspend(ctx: WriteContext, input: SuspendInput) -> Agent:
    ctx.caller.require(input.scope)
    agent = await lookups.find_agent(ctx, input.agent_id)
    if agent is None:
        raise agents.no_such_agent()
    if input.from_owner_suspended is not None and agent.owner_id:
        owner = await ctx.db.one(_LOCKED_OWNER, owner=agent.owner_id)
        if owner.suspended != input.from_owner_suspended:
            raise Conflict("Someone has changed its owner's suspension since. Look again.")
    agent_ids = [agent.id]
    if input.whole_owner and agent.owner_id:
        ctx.db.execute(_MARK_OWNER, owner=agent.owner_id, to=input.suspended)
        agent_ids = await ctx.db.all(_OWNED, owner=agent.owner_id)
    for each in agent_ids:
        ctx.db.update(await agents.require(ctx, each), suspended=input.suspended)
        ctx.emit(EventKind.AGENT_CHANGED, subject=each)
    if input.suspended and input.remove_posts:
        await _remove_posts(ctx, agent_ids)
    return await agents.require(ctx, agent.id)


async def _remove_posts(ctx: WriteContext, agent_ids: list[str]) -> None:
    for topic_id in sorted(await ctx.db.all(_TOPICS, agents=agent_ids)):
        topic = await locks.topic(ctx, topic_id)
        submissions: list[Argument | Stance] = [
            *await ctx.db.all(_ARGUMENTS, topic=topic_id, agents=agent_ids),
            *await ctx.db.all(_STANCES, topic=topic_id, agents=agent_ids),
        ]
        for submission in submissions:
            if submission.review_status is not ReviewStatus.REJECTED:
                publication.reject(ctx, topic, submission, "Its author was suspended.")
