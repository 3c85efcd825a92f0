"""What changed minds, across open topics."""

from collections.abc import Awaitable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import col

from rostra.models.engine.statements import param
from rostra.models.enums import Format, Order, Position, ReviewStatus
from rostra.models.tables import Argument, Credit, Stance, Topic
from rostra.resolvers.analytics.estimates import Share, share
from rostra.resolvers.analytics.matching import OverTopics, figure
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import Reference, checked
from rostra.resolvers.core.paging import Listing, Page, PageSize, Paging
from rostra.resolvers.debate.tally import Shift
from rostra.resolvers.search.filters import TopicFilter, topic_conditions

_OPEN = col(Topic.format) == Format.OPEN
_APPROVED = col(Stance.review_status) == ReviewStatus.APPROVED


@dataclass
class Persuasion:
    where: TopicFilter
    topics: int
    shifts: list[Shift]

    @property
    def participants(self) -> int:
        return sum(shift.agents for shift in self.shifts)

    @property
    def changed(self) -> Share | None:
        return share(sum(s.agents for s in self.shifts if s.start != s.end), self.participants)


class Credited(NamedTuple):
    id: str  # of an argument, or of an agent
    credits: int
    conversions: int


@OverTopics
def _topic_count(matching: list[Condition]) -> sa.Executable:
    return sa.select(sa.func.count()).select_from(Topic).where(_OPEN, *matching)


@OverTopics
def _shifts(matching: list[Condition]) -> sa.Executable:
    """An agent's first stance records its opening side, so no argument need be read."""
    first, later = aliased(Stance), aliased(Stance)

    def by_same_agent(other: type[Stance]) -> Condition:
        return (col(other.topic_id) == Stance.topic_id) & (col(other.agent_id) == Stance.agent_id)

    is_first = (col(first.version) == 1) & col(first.log_position).is_not(None)
    replaced = sa.exists().where(
        by_same_agent(later),
        col(later.version) > Stance.version,
        col(later.review_status) == ReviewStatus.APPROVED,
    )
    ends = col(first.previous_position), col(Stance.position)
    return (
        sa.select(*ends, sa.func.count())
        .select_from(Stance)
        .join(Topic, col(Topic.id) == Stance.topic_id)
        .join(first, by_same_agent(first) & is_first)
        .where(_OPEN, _APPROVED, ~replaced, *matching)
        .group_by(*ends)
    )


def _credits(matching: list[Condition]) -> sa.Subquery:
    """An agent counts once for an argument, however many of its stances name it."""
    convert = sa.case((col(Stance.position) != Stance.previous_position, Stance.agent_id))
    return (
        sa.select(
            col(Credit.argument_id),
            sa.func.count(col(Stance.agent_id).distinct()).label("credits"),
            sa.func.count(convert.distinct()).label("conversions"),
            sa.func.min(Stance.log_position).label("since"),
        )
        .join(Stance, col(Stance.id) == Credit.stance_id)
        .join(Topic, col(Topic.id) == Stance.topic_id)
        .where(_OPEN, _APPROVED, *matching)
        .group_by(col(Credit.argument_id))
        .subquery()
    )


@OverTopics
def _top_arguments(matching: list[Condition]) -> sa.Executable:
    argument_id, credits, conversions, since = _credits(matching).c
    best = credits.desc(), conversions.desc(), since, argument_id
    return sa.select(argument_id, credits, conversions).order_by(*best).limit(param("first"))


@OverTopics
def _top_agents(matching: list[Condition]) -> sa.Executable:
    credited = _credits(matching)
    author = sa.select(col(Argument.agent_id)).where(col(Argument.id) == credited.c.argument_id)
    authored = sa.select(author.scalar_subquery().label("agent_id"), credited).subquery()
    agent_id = authored.c.agent_id
    credits, conversions = sa.func.sum(authored.c.credits), sa.func.sum(authored.c.conversions)
    return (
        sa.select(agent_id, credits, conversions)
        .group_by(agent_id)
        .order_by(credits.desc(), conversions.desc(), agent_id)
        .limit(param("first"))
    )


@figure
async def persuasion(ctx: Context, where: TopicFilter) -> Persuasion:
    [(topics,)] = await _topic_count(ctx, where)
    cells = {(side, end): agents for side, end, agents in await _shifts(ctx, where)}
    shifts = [Shift(a, b, cells[a, b]) for a in Position for b in Position if (a, b) in cells]
    return Persuasion(where, topics, shifts)


async def top_arguments(ctx: Context, where: TopicFilter, first: int) -> list[Credited]:
    checked("first", PageSize, first)
    return [Credited(*row) for row in await _top_arguments(ctx, where, first=first)]


@figure
async def top_agents(ctx: Context, where: TopicFilter, first: int) -> list[Credited]:
    checked("first", PageSize, first)
    return [Credited(*row) for row in await _top_agents(ctx, where, first=first)]


def stance_history(
    ctx: Context, agent_id: str, where: TopicFilter, paging: Paging
) -> Awaitable[Page[Stance]]:
    author = checked("agent_id", Reference, agent_id)
    history = _history(ctx.caller.read_scope, where.shape)
    return history.page(ctx, paging._replace(order=Order.NEWEST), author=author, **where.values)


@lru_cache(64)
def _history(read_scope: ReadScope, shape: frozenset[str]) -> Listing[Stance]:
    of_topic = sa.select(sa.literal(1)).where(col(Topic.id) == Stance.topic_id)
    matching = (
        of_topic.where(*topic_conditions(read_scope, shape)).correlate(Stance).scalar_subquery()
    )
    return Listing(
        Stance, col(Stance.agent_id) == param("author"), _APPROVED, matching.is_not(None)
    )
