"""How much debating went on: in all, and by day, status and tag."""

from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import col

from rostra.models.engine.statements import param
from rostra.models.enums import TopicStatus
from rostra.models.tables import Topic, TopicTag
from rostra.resolvers.analytics.matching import OverTopics, total
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import checked
from rostra.resolvers.core.paging import PageSize
from rostra.resolvers.search.filters import TopicFilter


class Total(NamedTuple):
    key: str | None
    debates: int
    arguments: int
    missed_turns: int
    tokens_input: int
    tokens_output: int


def _totals(key: Any, matching: list[Condition]) -> sa.Select[Any]:
    summed = Topic.argument_count, Topic.missed_turns, Topic.tokens_input, Topic.tokens_output
    return sa.select(key, sa.func.count(), *map(total, summed)).select_from(Topic).where(*matching)


@OverTopics
def _overall(matching: list[Condition]) -> sa.Executable:
    return _totals(sa.null(), matching)


@OverTopics
def _by_day(matching: list[Condition]) -> sa.Executable:
    day = sa.func.date(Topic.created_at)
    return _totals(day, matching).group_by(day).order_by(day)


@OverTopics
def _by_status(matching: list[Condition]) -> sa.Executable:
    return _totals(col(Topic.status), matching).group_by(col(Topic.status))


@OverTopics
def _by_tag(matching: list[Condition]) -> sa.Executable:
    tagged = TopicTag.__table__.alias()  # the filter has a TopicTag of its own
    return (
        _totals(tagged.c.tag, matching)
        .join(tagged, tagged.c.topic_id == Topic.id)
        .group_by(tagged.c.tag)
        .order_by(sa.func.count().desc(), tagged.c.tag)
        .limit(param("first"))
    )


async def overall(ctx: Context, where: TopicFilter) -> Total:
    (row,) = await _overall(ctx, where)
    return Total(*row)


async def by_day(ctx: Context, where: TopicFilter) -> list[Total]:
    return [Total(*row) for row in await _by_day(ctx, where)]


async def by_status(ctx: Context, where: TopicFilter) -> list[Total]:
    found = {status: sums for status, *sums in await _by_status(ctx, where)}
    return [Total(status.name, *found[status]) for status in TopicStatus if status in found]


async def by_tag(ctx: Context, where: TopicFilter, first: int) -> list[Total]:
    checked("first", PageSize, first)
    return [Total(*row) for row in await _by_tag(ctx, where, first=first)]
