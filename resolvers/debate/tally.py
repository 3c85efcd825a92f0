"""Where an open topic's agents stand, and which arguments moved them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from rostra.models.engine.statements import among, prepare
from rostra.models.enums import ArgumentKind, Position, ReviewStatus
from rostra.models.tables import Argument, Credit, Stance, Topic
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context, batched
from rostra.resolvers.core.inputs import checked
from rostra.resolvers.core.paging import PageSize


class Shift(NamedTuple):
    start: Position
    end: Position
    agents: int


@dataclass
class Tally:
    pro: int = 0
    con: int = 0
    undecided: int = 0
    shifts: list[Shift] = field(default_factory=list)


_later = aliased(Stance)
# Joins an opening to its author's latest approved stance.
LATEST_STANCE = sa.and_(
    col(Stance.topic_id) == Argument.topic_id,
    col(Stance.agent_id) == Argument.agent_id,
    col(Stance.version)
    == sa.select(sa.func.max(_later.version))
    .where(
        col(_later.topic_id) == Argument.topic_id,
        col(_later.agent_id) == Argument.agent_id,
        col(_later.review_status) == ReviewStatus.APPROVED,
    )
    .correlate(Argument)
    .scalar_subquery(),
    col(Stance.review_status) == ReviewStatus.APPROVED,
)
# An opening that was taken down still says where an agent with a stance started.
COUNTED_OPENING = sa.and_(
    col(Argument.kind) == ArgumentKind.OPENING,
    col(Argument.log_position).is_not(None),
    (col(Argument.review_status) == ReviewStatus.APPROVED) | col(Stance.id).is_not(None),
)
_STANDING = (col(Argument.topic_id), col(Argument.camp), col(Stance.position))
_STANDINGS = prepare(
    sa.select(*_STANDING, sa.func.count())
    .select_from(Argument)
    .outerjoin(Stance, LATEST_STANCE)
    .where(among(Argument.topic_id, "ids"), COUNTED_OPENING)
    .group_by(*_STANDING)
)
_CREDITS = prepare(
    select(Stance.topic_id, Credit.argument_id, sa.func.count(col(Stance.agent_id).distinct()))
    .join(Credit, col(Credit.stance_id) == Stance.id)
    .where(among(Stance.topic_id, "ids"), Stance.review_status == ReviewStatus.APPROVED)
    .group_by(col(Stance.topic_id), col(Credit.argument_id))
    .order_by(sa.func.min(Stance.log_position), col(Credit.argument_id))
)


@batched
async def of_topic(ctx: Context, ids: list[str]) -> dict[str, Tally]:
    tallies = {topic_id: Tally() for topic_id in ids}
    for topic_id, side, position, agents in await ctx.db.all(_STANDINGS, ids=ids):
        tally, stands = tallies[topic_id], position or side
        setattr(tally, stands, getattr(tally, stands) + agents)
        if position:
            tally.shifts.append(Shift(Position(side), position, agents))
    order = list(Position).index
    for tally in tallies.values():
        tally.shifts.sort(key=lambda shift: (order(shift.start), order(shift.end)))
    return tallies


@batched
async def _credits(ctx: Context, ids: list[str]) -> dict[str, Counter[str]]:
    credits: dict[str, Counter[str]] = {topic_id: Counter() for topic_id in ids}
    for topic_id, argument_id, agents in await ctx.db.all(_CREDITS, ids=ids):
        credits[topic_id][argument_id] = agents
    return credits


async def persuaded(ctx: Context, argument: Argument) -> int:
    """How many agents credit the argument in an approved stance."""
    return (await _credits(ctx, argument.topic_id))[argument.id]


async def most_persuasive(ctx: Context, topic: Topic, first: int) -> list[Argument]:
    checked("first", PageSize, first)
    best = (await _credits(ctx, topic.id)).most_common(first)
    return await _arguments(ctx, [argument_id for argument_id, _ in best])


async def credited_by(ctx: Context, stance: Stance) -> list[Argument]:
    return await _arguments(ctx, await lookups.credited_ids(ctx, stance.id))


async def _arguments(ctx: Context, ids: list[str]) -> list[Argument]:
    loading = [lookups.approved_argument(ctx, argument_id) for argument_id in ids]
    return [argument for each in loading if (argument := await each)]
