"""Walks through the matching topics and their parts, in batches of a bounded size.

Each batch is read in a snapshot of its own. So a slow download holds no connection, and a
takedown, or a topic turned private, takes effect in the middle of one.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from functools import cache, partial
from itertools import accumulate
from operator import attrgetter
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import NotFound
from rostra.models.engine.statements import Statement, among, param, prepare
from rostra.models.enums import ReviewStatus
from rostra.models.tables import Argument, Ballot, Stance, Topic
from rostra.resolvers.analytics.matching import OverTopics, total
from rostra.resolvers.core import access, lookups
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter

R = TypeVar("R", Argument, Ballot, Stance)
T = TypeVar("T")

# Small enough that a live event never waits long behind a batch, and that many can lie unread.
BATCH_CHARACTERS = 256 * 1024
ROW_CHARACTERS = 400  # what a row's ids, times and numbers count for
_MATCHES_AT_ONCE = 2000


class TopicGone(NotFound):
    def __init__(self) -> None:
        super().__init__("A topic was deleted or made private in the middle of its export.")


def size_of(*texts: Any) -> sa.ColumnElement[int]:
    lengths = (sa.func.coalesce(sa.func.length(text), 0) for text in texts)
    return sum(lengths, sa.literal(ROW_CHARACTERS))


class Parts(Generic[R]):
    """The rows of one table that a topic has published, in the order of the column `by`."""

    def __init__(self, model: type[R], published: Condition, by: str, size: Any) -> None:
        topic_id, place = col(model.topic_id), model.__table__.c[by]
        self.size = sa.select(total(size)).where(topic_id == Topic.id, published).scalar_subquery()
        self._place = attrgetter(by)
        self._of_topics: Statement[R] = prepare(
            select(model).where(among(topic_id, "ids"), published)
        )
        ahead = topic_id == param("id"), published, place > param("after")
        self._sizes = prepare(
            sa.select(place, size).where(*ahead).order_by(place).limit(param("limit"))
        )
        self._page: Statement[R] = prepare(
            select(model).where(*ahead, place <= param("last")).order_by(place)
        )

    async def of_topics(self, ctx: Context, ids: list[str]) -> dict[str, list[R]]:
        rows = sorted(await ctx.db.all(self._of_topics, ids=ids), key=self._place)
        return lookups.grouped(ids, ((row.topic_id, row) for row in rows))

    async def pages(
        self, ctx: Context, topic_id: str, write: Callable[[list[R]], Awaitable[bytes]]
    ) -> AsyncIterator[bytes]:
        """For a topic that is larger than a batch."""

        async def page(after: int, limit: int) -> tuple[bytes, int, int] | None:
            if not await lookups.topic_by_id(ctx, topic_id):
                raise TopicGone
            sizes = await ctx.db.all(self._sizes, id=topic_id, after=after, limit=limit)
            if not sizes:
                return None
            count = max(1, _fitting(size for _, size in sizes))
            last = sizes[count - 1][0]
            rows = await ctx.db.all(self._page, id=topic_id, after=after, last=last)
            return await write(rows), last, count

        after, count = -1, 1
        while found := await in_snapshot(ctx, partial(page, after, 2 * count)):
            piece, after, count = found
            yield piece


ARGUMENTS = Parts(
    Argument,
    col(Argument.review_status) == ReviewStatus.APPROVED,
    "log_position",
    size_of(Argument.sources) + Argument.length,
)
STANCES = Parts(
    Stance,
    col(Stance.review_status) == ReviewStatus.APPROVED,
    "log_position",
    size_of(Stance.reason, Stance.remaining_doubt),
)
BALLOTS = Parts(
    Ballot,
    col(Ballot.log_position).is_not(None),
    "seat",
    size_of(Ballot.verdict_json, Ballot.rationale),
)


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
        count = _fitting(size for *_, size in topics)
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
        return await read()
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


def _fitting(sizes: Iterable[int]) -> int:
    """How many, from the first, make one batch."""
    return sum(so_far <= BATCH_CHARACTERS for so_far in accumulate(sizes))
