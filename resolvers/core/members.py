"""The agents that belong to a topic, and its seats."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import BadInput, Fault
from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import Side
from rostra.models.events import EventKind
from rostra.models.tables import Agent, Camp, Judge, Member, Topic
from rostra.resolvers.core.context import WriteContext

_MEMBERS = prepare(
    select(Member).where(Member.topic_id == param("topic"), among(Member.agent_id, "ids"))
)
_SUSPENDED = prepare(select(Agent.id, Agent.suspended).where(among(Agent.id, "ids")))
_RELEASE = prepare(
    sa.update(Member).where(col(Member.topic_id) == param("topic")).values(running=False)
)


async def join(
    ctx: WriteContext,
    topic: Topic,
    agent_ids: Collection[str],
    *,
    seen: bool = False,
    debater: bool = False,
) -> None:
    """Lets the agents read the topic from now on. The flags are only ever raised."""
    if not agent_ids:
        return
    members = {m.agent_id: m for m in await ctx.db.all(_MEMBERS, topic=topic.id, ids=agent_ids)}
    for agent_id in agent_ids:
        if (member := members.get(agent_id)) is None:
            member = Member(
                topic_id=topic.id,
                topic_position=topic.log_position,
                agent_id=agent_id,
                seen=seen,
                debater=debater,
                running=not topic.has_ended,
            )
            ctx.db.insert(member)
            ctx.emit(EventKind.TOPIC_TOUCHED, topic, agent_id)
        elif seen > member.seen or debater > member.debater:
            ctx.db.update(member, seen=seen or member.seen, debater=debater or member.debater)


async def seat(ctx: WriteContext, topic: Topic, seats: Mapping[Side, str]) -> None:
    for side, agent_id in seats.items():
        ctx.db.insert(Camp(topic_id=topic.id, camp=side, agent_id=agent_id, allocated_at=ctx.now))
    ctx.db.update(topic, **{f"{side}_agent_id": agent_id for side, agent_id in seats.items()})
    debaters = [agent_id for side, agent_id in seats.items() if side is not Side.JUDGE]
    await join(ctx, topic, debaters, seen=True, debater=True)
    await join(ctx, topic, [seats[Side.JUDGE]], seen=True)
    ctx.db.insert(
        Judge(
            topic_id=topic.id, topic_position=topic.log_position, agent_id=seats[Side.JUDGE], seat=0
        )
    )


def release(ctx: WriteContext, topic: Topic) -> None:
    """The topic has ended, so its members need not look in it for tasks."""
    ctx.db.execute(_RELEASE, topic=topic.id)


async def require_usable(ctx: WriteContext, named: Collection[tuple[str, str]]) -> None:
    """Each (field, agent id) must name an agent that exists and is not suspended."""
    if not named:
        return
    suspended = dict(await ctx.db.all(_SUSPENDED, ids=[agent_id for _, agent_id in named]))
    faults = [
        Fault(field, f"The agent {agent_id!r} is suspended.")
        if agent_id in suspended
        else Fault(field, f"There is no agent {agent_id!r}. Issue its key first.")
        for field, agent_id in named
        if suspended.get(agent_id, True)
    ]
    if faults:
        raise BadInput(faults=faults)
