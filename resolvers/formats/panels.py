"""A topic's judges."""

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import (
    Side,
)
from rostra.models.tables import (
    Agent,
    Judge,
    Topic,
)
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context, batched

MAX_JUDGES = 25

# True of the topics that await the ruling of the agent `viewer`.
IS_DUE = sa.exists().where(
    col(Judge.topic_id) == Topic.id, col(Judge.agent_id) == param("viewer"), col(Judge.is_due)
)

_OF_TOPICS = prepare(select(Judge).where(among(Judge.topic_id, "ids")).order_by(col(Judge.seat)))


@batched
async def of_topic(ctx: Context, topic_ids: list[str]) -> dict[str, list[Judge]]:
    """In seating order, so the chair is first."""
    judges = await ctx.db.all(_OF_TOPICS, ids=topic_ids)
    return lookups.grouped(topic_ids, ((judge.topic_id, judge) for judge in judges))


async def own_seat(ctx: Context, topic: Topic) -> Judge | None:
    me = ctx.caller.agent_id
    if topic.judge_agent_id is None or me in (topic.pro_agent_id, topic.con_agent_id):
        return None
    return next((judge for judge in await of_topic(ctx, topic.id) if judge.agent_id == me), None)


async def own_camp(ctx: Context, topic: Topic) -> Side | None:
    seat = topic.seat_of(ctx.caller.require_agent())
    return seat or (Side.JUDGE if await own_seat(ctx, topic) else None)


async def agents(ctx: Context, topic_id: str) -> list[Agent]:
    loading = [lookups.agent_by_id(ctx, judge.agent_id) for judge in await of_topic(ctx, topic_id)]
    return [await each for each in loading]
