"""The paged lists. They hold approved submissions only, whoever asks."""

from collections.abc import Awaitable
from functools import cache, lru_cache

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import col

from rostra.models.engine.statements import param
from rostra.models.enums import Order, ReviewStatus
from rostra.models.tables import Agent, Argument, Round, Signup, Stance, Topic, TopicTag, Verdict
from rostra.resolvers.core import access
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import Children, Listing, Page, Paging
from rostra.resolvers.search.filters import (
    DEBATER,
    IS_DEBATER,
    ArgumentFilter,
    TopicFilter,
    argument_conditions,
    topic_conditions,
)

_APPROVED = col(Argument.review_status) == ReviewStatus.APPROVED
_TOPIC_ARGUMENTS = Children(Argument, "topic_id", _APPROVED)
_ROUND_ARGUMENTS = Children(Argument, "round_id", _APPROVED)
_SIGNUPS = Children(Signup, "topic_id")
_STANCES = Children(Stance, "topic_id", col(Stance.review_status) == ReviewStatus.APPROVED)


def topics(ctx: Context, where: TopicFilter, paging: Paging) -> Awaitable[Page[Topic]]:
    newest_first = paging._replace(order=Order.NEWEST)
    return _topics(ctx.caller.read_scope, where.shape).page(ctx, newest_first, **where.values)


def verdicts(ctx: Context, where: TopicFilter, paging: Paging) -> Awaitable[Page[Verdict]]:
    newest_first = paging._replace(order=Order.NEWEST)
    return _verdicts(ctx.caller.read_scope, where.shape).page(ctx, newest_first, **where.values)


def arguments(ctx: Context, where: ArgumentFilter, paging: Paging) -> Awaitable[Page[Argument]]:
    return _arguments(ctx.caller.read_scope, where.shape).page(ctx, paging, **where.values)


def agents(ctx: Context, paging: Paging) -> Awaitable[Page[Agent]]:
    return _agents(ctx.caller.read_scope).page(ctx, paging)


def arguments_of_topic(ctx: Context, topic: Topic, paging: Paging) -> Awaitable[Page[Argument]]:
    return _TOPIC_ARGUMENTS.page(ctx, paging, id=topic.id)


def arguments_of_round(ctx: Context, round: Round, paging: Paging) -> Awaitable[Page[Argument]]:
    return _ROUND_ARGUMENTS.page(ctx, paging, id=round.id)


def signups_of_topic(ctx: Context, topic: Topic, paging: Paging) -> Awaitable[Page[Signup]]:
    return _SIGNUPS.page(ctx, paging, id=topic.id)


def stances_of_topic(ctx: Context, topic: Topic, paging: Paging) -> Awaitable[Page[Stance]]:
    return _STANCES.page(ctx, paging, id=topic.id)


@lru_cache(256)
def _topics(read_scope: ReadScope, shape: frozenset[str]) -> Listing[Topic]:
    if "external_id" in shape:
        return Listing(Topic, *topic_conditions(read_scope, shape))
    if "tags" in shape:  # every match has the first tag
        tag = aliased(TopicTag)
        tagged = (col(tag.topic_id) == Topic.id) & (col(tag.tag) == param("first_tag"))
        return Listing(Topic, tagged, *topic_conditions(read_scope, shape), by=tag.topic_position)
    if "agent_id" in shape:
        others = topic_conditions(read_scope, shape - {"agent_id"})
        debated = (col(DEBATER.topic_id) == Topic.id) & IS_DEBATER
        return Listing(Topic, debated, *others, by=DEBATER.topic_position)
    return Listing(Topic, *topic_conditions(read_scope, shape))


@lru_cache(256)
def _verdicts(read_scope: ReadScope, shape: frozenset[str]) -> Listing[Verdict]:
    of_topic = sa.select(sa.literal(1)).where(col(Topic.id) == Verdict.topic_id)
    matching = of_topic.where(*topic_conditions(read_scope, shape)).correlate(Verdict)
    return Listing(Verdict, matching.scalar_subquery().is_not(None))


@lru_cache(256)
def _arguments(read_scope: ReadScope, shape: frozenset[str]) -> Listing[Argument]:
    of_all = sa.select(sa.func.coalesce(sa.func.sum(Topic.argument_count), 0))
    size = None if shape else of_all.where(access.sees_topic(read_scope))
    return Listing(Argument, _APPROVED, *argument_conditions(read_scope, shape), size=size)


@cache
def _agents(read_scope: ReadScope) -> Listing[Agent]:
    return Listing(Agent, access.sees_agent(read_scope))
