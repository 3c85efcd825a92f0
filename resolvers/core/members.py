"""The agents that belong to a topic, and its seats."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import Statement, among, param, prepare
from rostra.models.enums import Side
from rostra.models.events import EventKind
from rostra.models.tables import Agent, Camp, Judge, Member, Topic
from rostra.resolvers.core.context import WriteContext

_MEMBERS = prepare(
    select(Member).where(Member.topic_id == param("topic"), among(Member.agent_id, "ids"))
)
_MODELS = prepare(select(Agent.id, Agent.model).where(among(Agent.id, "ids")))
_RELEASE = [
    prepare(sa.update(Member).where(col(Member.topic_id) == param("topic")).values(running=False)),
    prepare(sa.update(Judge).where(col(Judge.topic_id) == param("topic")).values(is_due=False)),
]
_one_member = sa.update(Member).where(
    col(Member.topic_id) == param("topic"), col(Member.agent_id) == param("agent")
)
_SET_RUNNING = prepare(_one_member.values(running=param("to")))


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
    debaters = {side: agent_id for side, agent_id in seats.items() if side is not Side.JUDGE}
    models = dict(await ctx.db.all(_MODELS, ids=list(debaters.values())))
    ctx.db.update(
        topic,
        **{f"{side}_agent_id": agent_id for side, agent_id in seats.items()},
        **{f"{side}_model": models[agent_id] for side, agent_id in debaters.items()},
    )
    await join(ctx, topic, list(debaters.values()), seen=True, debater=True)
    await seat_judges(ctx, topic, [seats[Side.JUDGE]], first_seat=0)


async def seat_judges(
    ctx: WriteContext, topic: Topic, agent_ids: Collection[str], first_seat: int
) -> None:
    await join(ctx, topic, agent_ids, seen=True)
    models = dict(await ctx.db.all(_MODELS, ids=agent_ids)) if agent_ids else {}
    for seat, agent_id in enumerate(agent_ids, first_seat):
        judge = Judge(
            topic_id=topic.id,
            topic_position=topic.log_position,
            agent_id=agent_id,
            seat=seat,
            model=models[agent_id],
        )
        ctx.db.insert(judge)


def release(ctx: WriteContext, topic: Topic) -> None:
    """The topic has ended, so no member has a task in it."""
    for statement in _RELEASE:
        ctx.db.execute(statement, topic=topic.id)


def set_running(ctx: WriteContext, topic: Topic, agent_id: str, running: bool) -> None:
    """A judge may have a task in a topic that has ended. This also wakes its waiting request."""
    ctx.db.execute(_SET_RUNNING, topic=topic.id, agent=agent_id, to=running)
    ctx.emit(EventKind.TOPIC_TOUCHED, topic, agent_id)


def count(ctx: WriteContext, topic: Topic, agent_id: str, **amounts: int) -> dict[str, int]:
    """Adds to a member's running totals, and gives its topic's totals with the same added."""
    amounts = {name: amount for name, amount in amounts.items() if amount}
    if amounts:
        more = {f"more_{name}": amount for name, amount in amounts.items()}
        ctx.db.execute(_adding(tuple(amounts)), topic=topic.id, agent=agent_id, **more)
    return {name: getattr(topic, name) + amount for name, amount in amounts.items()}


@cache
def _adding(names: tuple[str, ...]) -> Statement[Any]:
    sums = {name: getattr(Member, name) + param(f"more_{name}") for name in names}
    return prepare(_one_member.values(sums))
