"""Walks through the matching topics, in batches of a bounded size.

Each batch is read in a snapshot of its own. So a slow download holds no connection, and a
takedown, or a topic turned private, takes effect in the middle of one.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from functools import cache, partial
from itertools import accumulate
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlmodel import col

from rostra.models.engine.statements import Statement, among, param, prepare
from rostra.models.tables import Topic
from rostra.resolvers.analytics.matching import OverTopics
from rostra.resolvers.core import access
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter

T = TypeVar("T")

# Small enough that a live event never waits long behind a batch, and that many can lie unread.
BATCH_CHARACTERS = 256 * 1024
ROW_CHARACTERS = 400  # what a row's ids, times and numbers count for
_MATCHES_AT_ONCE = 2000


def size_of(*texts: Any) -> sa.ColumnElement[int]:
    lengths = (sa.func.coalesce(sa.func.length(text), 0) for text in texts)
    return sum(lengths, sa.literal(ROW_CHARACTERS))


async def walk(
    ctx: Context,
    where: TopicFilter,
    size: sa.ColumnElement[int],
    write: Callable[[list[str]], Awaitable[bytes]],
    write_large: Callable[[str], AsyncIterator[bytes]] | None = None,
) -> AsyncIterator[bytes]:
    """Writes the topics, oldest first, by their ids: as many together as `size` says will fit."""

    async def batch(positions: list[int]) -> tuple[bytes | str, int]:
        """What was written, or the id of a topic too large for that; and the last one's place."""
        statement = _sizes(ctx.caller.read_scope, size)
        topics = await ctx.db.all(statement, positions=positions, viewer=ctx.caller.viewer)
        if not topics:
            return b"", positions[-1]
        count = fitting(size for *_, size in topics)
        places, ids, _ = zip(*topics[: max(1, count)], strict=True)
        return ids[0] if write_large and not count else await write(list(ids)), places[-1]

    count = 4
    async for positions in _matches(ctx, where):
        while positions:
            written, last = await in_snapshot(
                ctx, partial(batch, positions[: count + count // 4 + 1])
            )
            count = positions.index(last) + 1
            del positions[:count]
            if isinstance(written, bytes):
                yield written
            elif write_large:
                async for piece in write_large(written):
                    yield piece


async def in_snapshot(ctx: Context, read: Callable[[], Awaitable[T]]) -> T:
    try:
        return await ctx.read(read, patient=True)
    finally:
        await ctx.close()
        await asyncio.sleep(0)  # SQLite's quick reads never give the event loop a turn


async def _matches(ctx: Context, where: TopicFilter) -> AsyncIterator[list[int]]:
    """The topics' places in the log. Those created meanwhile are left out, so the walk ends."""
    after, end = -1, (await in_snapshot(ctx, ctx.head)).position
    while rows := await in_snapshot(ctx, partial(_next_matches, ctx, where, after=after, end=end)):
        positions = [position for (position,) in rows]
        after = positions[-1] if len(positions) == _MATCHES_AT_ONCE else end
        yield positions


@OverTopics
def _next_matches(matching: list[Condition]) -> sa.Executable:
    position = col(Topic.log_position)
    ahead = sa.select(position).where(position > param("after"), position <= param("end"))
    return ahead.where(*matching).order_by(position).limit(_MATCHES_AT_ONCE)


@cache
def _sizes(read_scope: ReadScope, size: sa.ColumnElement[int]) -> Statement[Any]:
    position = col(Topic.log_position)
    listed = among(position, "positions"), access.sees_topic(read_scope)
    return prepare(sa.select(position, col(Topic.id), size).where(*listed).order_by(position))


def fitting(sizes: Iterable[int]) -> int:
    """How many, from the first, make one batch."""
    return sum(so_far <= BATCH_CHARACTERS for so_far in accumulate(sizes))
