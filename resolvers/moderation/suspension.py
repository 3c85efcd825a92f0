"""Suspending an agent, or all the agents of its owner."""

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import ReviewStatus, Scope
from rostra.models.events import EventKind
from rostra.models.tables import Agent, Argument, Owner, Stance
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import Reference, checked
from rostra.resolvers.identity import agents
from rostra.resolvers.publishing import publication
from rostra.resolvers.topics import locks

_MARK_OWNER = prepare(
    sa.update(Owner).where(col(Owner.id) == param("owner")).values(suspended=param("to"))
)
_OWNED = prepare(select(Agent.id).where(Agent.owner_id == param("owner")).order_by(col(Agent.id)))
_TOPICS = prepare(select(Argument.topic_id).where(among(Argument.agent_id, "agents")).distinct())
_ARGUMENTS = prepare(
    select(Argument).where(Argument.topic_id == param("topic"), among(Argument.agent_id, "agents"))
)
_STANCES = prepare(
    select(Stance).where(Stance.topic_id == param("topic"), among(Stance.agent_id, "agents"))
)


async def suspend(
    ctx: WriteContext, agent_id: str, *, suspended: bool, whole_owner: bool, remove_posts: bool
) -> Agent:
    checked("agent_id", Reference, agent_id)
    ctx.caller.require(Scope.MODERATE)
    agent = await lookups.find_agent(ctx, agent_id)
    if agent is None:
        raise agents.no_such_agent()
    agent_ids = [agent.id]
    if whole_owner and agent.owner_id:
        ctx.db.execute(_MARK_OWNER, owner=agent.owner_id, to=suspended)
        agent_ids = await ctx.db.all(_OWNED, owner=agent.owner_id)
    for each in agent_ids:
        ctx.db.update(await agents.require(ctx, each), suspended=suspended)
        ctx.emit(EventKind.AGENT_CHANGED, subject=each)
    if suspended and remove_posts:
        await _remove_posts(ctx, agent_ids)
    return await agents.require(ctx, agent_id)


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
