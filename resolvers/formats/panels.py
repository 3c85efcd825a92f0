"""A topic's judges."""

import sqlalchemy as sa
from sqlmodel import col

from rostra.models.engine.statements import param
from rostra.models.enums import (
    Side,
)
from rostra.models.tables import (
    Agent,
    Judge,
    Topic,
)
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context

MAX_JUDGES = 25

# True of the topics that await the ruling of the agent `viewer`.
IS_DUE = sa.exists().where(
    col(Judge.topic_id) == Topic.id, col(Judge.agent_id) == param("viewer"), col(Judge.is_due)
)

# In seating order, so the chair is first.
of_topic = lookups.list_of_topic(Judge, "seat")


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
