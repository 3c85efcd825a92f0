"""Walks through the matching topics and their submissions, a bounded batch at a time."""

from collections.abc import AsyncIterator, Awaitable, Callable
from itertools import accumulate
from typing import TypeVar

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import param
from rostra.models.tables import Argument, Stance, Topic
from rostra.resolvers.analytics.matching import OverTopics
from rostra.resolvers.core import lookups
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import Page, Paging
from rostra.resolvers.search.filters import TopicFilter

S = TypeVar("S", Argument, Stance)

# Small enough that a live event never waits long behind a batch.
TOPICS_AT_ONCE = 25
POSTS_AT_ONCE = 250


@OverTopics
def _next_topics(matching: list[Condition]) -> sa.Executable:
    position = col(Topic.log_position)
    ahead = select(Topic).where(position > param("after"), position <= param("end"), *matching)
    return ahead.order_by(position).limit(TOPICS_AT_ONCE)


async def of_topics(ctx: Context, where: TopicFilter) -> AsyncIterator[list[Topic]]:
    """Oldest first. Topics created meanwhile are left out, so that the walk ends."""
    after, end = -1, (await ctx.head()).position
    while topics := await _next_topics(ctx, where, after=after, end=end):
        sizes = accumulate(topic.argument_count for topic in topics)
        batch = topics[: max(1, sum(size <= POSTS_AT_ONCE for size in sizes))]
        after = batch[-1].log_position
        yield batch


async def of_submissions(
    ctx: Context,
    topics: list[Topic],
    page_of: Callable[[Context, Topic, Paging], Awaitable[Page[S]]],
) -> AsyncIterator[list[S]]:
    """Topic by topic, in order of publication."""
    first_pages = [page_of(ctx, topic, Paging(POSTS_AT_ONCE)) for topic in topics]
    batch: list[S] = []
    for topic, page in zip(topics, [await page for page in first_pages], strict=True):
        batch += page.nodes
        while page.has_next_page:
            yield batch
            batch = []
            if not await lookups.topic_by_id(ctx, topic.id):
                break
            page = await page_of(ctx, topic, Paging(POSTS_AT_ONCE, page.end_cursor))
            batch += page.nodes
    yield batch
