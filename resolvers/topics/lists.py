"""The paged lists. They hold approved submissions only, whoever asks."""

from collections.abc import Awaitable
from functools import cache, lru_cache

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import col

from rostra.models.engine.statements import param
from rostra.models.enums import Order, ReviewStatus
from rostra.models.tables import (
    Agent,
    Argument,
    Judge,
    Signup,
    Stance,
    Topic,
    TopicTag,
    Verdict,
)
from rostra.models.tables.topics import TopicIndex
from rostra.resolvers.core import access
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import Listing, Page, Paging
from rostra.resolvers.search import finding, spans
from rostra.resolvers.search.filtered import Filtered, finds_few, listing
from rostra.resolvers.search.filters import (
    DEBATER,
    IS_DEBATER,
    ArgumentFilter,
    TopicFilter,
    argument_conditions,
    topic_conditions,
)

_APPROVED = col(Argument.review_status) == ReviewStatus.APPROVED
_SIGNUPS = Listing(Signup, col(Signup.topic_id) == param("id"))
_STANCES = Listing(
    Stance, col(Stance.topic_id) == param("id"), col(Stance.review_status) == ReviewStatus.APPROVED
)

_TAG, _JUDGE = aliased(TopicTag), aliased(Judge)
# For a filter's value, the table that lists its topics in order, and the rows there that do.
_TOPIC_INDEXES: dict[str, tuple[type[TopicIndex], access.Condition]] = {
    "first_tag": (_TAG, col(_TAG.tag) == param("first_tag")),
    "agent_id": (DEBATER, IS_DEBATER),
    "judge_id": (_JUDGE, col(_JUDGE.agent_id) == param("judge_id")),
}


async def topics(ctx: Context, where: TopicFilter, paging: Paging) -> Page[Topic]:
    stretch = spans.overlap(
        await spans.TOPICS_CREATED.locate(ctx, where.created_after, where.created_before),
        await spans.topics_decided(ctx, where.decided_after),
    )
    newest_first = paging._replace(order=Order.NEWEST)
    return await Filtered(ctx, _topics, where, stretch).page(newest_first, finding.TOPICS)


async def verdicts(ctx: Context, where: TopicFilter, paging: Paging) -> Page[Verdict]:
    stretch = spans.overlap(
        await spans.VERDICTS_CREATED.locate(ctx, where.created_after, where.created_before),
        await spans.VERDICTS_DECIDED.locate(ctx, where.decided_after, None),
    )
    newest_first = paging._replace(order=Order.NEWEST)
    return await Filtered(ctx, _verdicts, where, stretch).page_by_topic(newest_first)


async def arguments(ctx: Context, where: ArgumentFilter, paging: Paging) -> Page[Argument]:
    stretch = await spans.ARGUMENTS_POSTED.locate(ctx, where.posted_after, where.posted_before)
    return await Filtered(ctx, _arguments, where, stretch).page(paging, finding.ARGUMENTS)


def agents(ctx: Context, paging: Paging) -> Awaitable[Page[Agent]]:
    return _agents(ctx.caller.read_scope).page(ctx, paging)


def signups_of_topic(ctx: Context, topic: Topic, paging: Paging) -> Awaitable[Page[Signup]]:
    return _SIGNUPS.page(ctx, paging, id=topic.id)


def stances_of_topic(ctx: Context, topic: Topic, paging: Paging) -> Awaitable[Page[Stance]]:
    return _STANCES.page(ctx, paging, id=topic.id)


@lru_cache(256)
def _topics(read_scope: ReadScope, shape: frozenset[str]) -> Listing[Topic]:
    name = next((name for name in _TOPIC_INDEXES if name in shape), None)
    if name is None or finds_few(shape):
        only = _only_index(read_scope, shape)
        return listing(Topic, shape, *topic_conditions(read_scope, shape), index=only)
    index, listed = _TOPIC_INDEXES[name]
    joined = (col(index.topic_id) == Topic.id) & listed
    others = topic_conditions(read_scope, shape - {name})
    return listing(Topic, shape, joined, *others, by=index.topic_position)


def _only_index(read_scope: ReadScope, shape: frozenset[str]) -> str | None:
    """Given a choice, MariaDB reads these indexes from their ends, wherever the page starts."""
    if finds_few(shape):
        return None
    if "one_status" in shape:
        return "idx_topics_status_log"
    if "status" in shape:
        return "idx_topics_status_log, idx_topics_log"  # for rare statuses, and for common ones
    return "idx_topics_visibility_log" if read_scope is ReadScope.PUBLIC else None


@lru_cache(256)
def _verdicts(read_scope: ReadScope, shape: frozenset[str]) -> Listing[Verdict]:
    matching = col(Topic.id) == Verdict.topic_id, *topic_conditions(read_scope, shape)
    if finds_few(shape):
        return listing(Verdict, shape, *matching)
    # A scalar subquery, which no planner turns into a join that would ignore the list's order.
    of_topic = sa.select(sa.literal(1)).where(*matching).correlate(Verdict)
    return listing(Verdict, shape, of_topic.scalar_subquery().is_not(None))


@lru_cache(256)
def _arguments(read_scope: ReadScope, shape: frozenset[str]) -> Listing[Argument]:
    conditions = _APPROVED, *argument_conditions(read_scope, shape)
    if shape:
        return listing(Argument, shape, *conditions)
    of_all = sa.select(sa.func.coalesce(sa.func.sum(Topic.argument_count), 0))
    return Listing(Argument, *conditions, size=of_all.where(access.sees_topic(read_scope)))


@cache
def _agents(read_scope: ReadScope) -> Listing[Agent]:
    return Listing(Agent, access.sees_agent(read_scope))
