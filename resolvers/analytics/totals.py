"""How much debating went on: in all, and by day, status, tag and agent."""

from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import col

from rostra.models.engine.statements import param, unindexed
from rostra.models.enums import TopicStatus
from rostra.models.tables import Member, Topic, TopicTag
from rostra.resolvers.analytics.estimates import Mean, mean
from rostra.resolvers.analytics.matching import (
    OverTopics,
    Window,
    count_if,
    figure,
    total,
)
from rostra.resolvers.analytics.results import DECIDED, with_forfeits
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter


class Total(NamedTuple):
    key: str | None
    debates: int
    arguments: int
    missed_turns: int
    tokens_input: int
    tokens_output: int


class Usage(NamedTuple):
    """An agent's tokens in one debate, on average."""

    tokens_input: Mean | None = None
    tokens_output: Mean | None = None


def _totals(
    key: Any, matching: list[Condition], of: type[Topic] | type[Member] = Topic
) -> sa.Select[Any]:
    summed = of.argument_count, of.missed_turns, of.tokens_input, of.tokens_output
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
        .offset(param("offset"))
    )


@OverTopics
def _by_agent(matching: list[Condition]) -> sa.Executable:
    agent = unindexed(Member.agent_id)
    return (
        _totals(agent, matching, Member)
        .join(Member, (col(Member.topic_id) == Topic.id) & col(Member.seen))
        .group_by(agent)
        .order_by(sa.func.count().desc(), agent)
        .limit(param("first"))
        .offset(param("offset"))
    )


@OverTopics
def _usage(matching: list[Condition]) -> sa.Executable:
    agent = unindexed(Member.agent_id)
    read, written = col(Member.tokens_input), col(Member.tokens_output)
    return (
        sa.select(agent, total(read), count_if(read > 0), total(written), count_if(written > 0))
        .select_from(Topic)
        .join(Member, (col(Member.topic_id) == Topic.id) & col(Member.debater))
        .where(DECIDED, (read > 0) | (written > 0), *matching)
        .group_by(agent)
    )


@figure
async def overall(ctx: Context, where: TopicFilter) -> Total:
    (row,) = await _overall(ctx, where)
    return Total(*row)


@figure
async def by_day(ctx: Context, where: TopicFilter) -> list[Total]:
    return [Total(*row) for row in await _by_day(ctx, where)]


@figure
async def by_status(ctx: Context, where: TopicFilter) -> list[Total]:
    found = {status: sums for status, *sums in await _by_status(ctx, where)}
    return [Total(status.name, *found[status]) for status in TopicStatus if status in found]


@figure
async def by_tag(ctx: Context, where: TopicFilter, window: Window) -> list[Total]:
    return [Total(*row) for row in await _by_tag(ctx, where, **window._asdict())]


@figure
async def by_agent(ctx: Context, where: TopicFilter, window: Window) -> list[Total]:
    return [Total(*row) for row in await _by_agent(ctx, where, **window._asdict())]


@figure
async def usage(ctx: Context, where: TopicFilter) -> dict[str, Usage]:
    """Of each debater in decided debates. A count of 0 was not reported, and is left out."""
    rows = await _usage(ctx, with_forfeits(where))
    return {agent_id: Usage(mean(*sums[:2]), mean(*sums[2:])) for agent_id, *sums in rows}
