"""Walks through the matching topics, in batches of a bounded size.

Each batch is read in a snapshot of its own. So a slow download holds no connection, and a
takedown, or a topic turned private, takes effect in the middle of one.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable
from functools import cache, partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa
from sqlmodel import col

from rostra.allowance.meter import Meter
from rostra.models.engine.statements import Statement, among, param, prepare
from rostra.models.tables import Topic
from rostra.resolvers.analytics.matching import OverTopics, packed, parsed, unpacked
from rostra.resolvers.core import access
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter, checking_topics

T = TypeVar("T")
Write = Callable[[Context, list[str]], Awaitable[bytes]]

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
    write: Write,
    write_large: Callable[[str], AsyncIterator[bytes]] | None = None,
) -> AsyncGenerator[bytes]:
    """Writes the topics, oldest first, by their ids: as many together as `size` says will fit."""
    reader = _Reader(ctx, size, write, writes_large=write_large is None)
    try:
        async for positions in _matches(ctx, where):
            async for written in reader.read(positions):
                if isinstance(written, bytes):
                    yield written
                elif write_large:
                    async for piece in write_large(written):
                        yield piece
    finally:
        await reader.stop()


class _Batch(NamedTuple):
    written: bytes | str  # or the id of a topic too large for one batch
    left: list[int]  # the places of the topics that did not fit


class _Reader:
    """Reads two batches at a time, so that the database works on one while the other is encoded."""

    def __init__(
        self, ctx: Context, size: sa.ColumnElement[int], write: Write, *, writes_large: bool
    ) -> None:
        self._sizes = _sizes(ctx.caller.read_scope, size)
        self._write, self._writes_large = write, writes_large
        snapshots = (ctx.runtime.database.snapshot(meter=Meter(ctx.account)) for _ in range(2))
        self._idle = [Context(ctx.runtime, ctx.caller, db) for db in snapshots]
        self._reading: deque[asyncio.Task[_Batch]] = deque()
        self._likely_to_fit = 4

    async def read(self, positions: list[int]) -> AsyncIterator[bytes | str]:
        left: list[int] = []
        while left or positions or self._reading:
            if left:
                self._reading.appendleft(self._start(left))
            while positions and len(self._reading) < 2:
                self._reading.append(self._start(positions))
            batch = await self._reading[0]
            self._reading.popleft()
            left = batch.left + left
            yield batch.written

    async def stop(self) -> None:
        for task in self._reading:
            task.cancel()
        await asyncio.gather(*self._reading, return_exceptions=True)

    def _start(self, waiting: list[int]) -> asyncio.Task[_Batch]:
        """Takes a batch's worth from the front of the list."""
        ctx, positions = self._idle.pop(), waiting[: self._likely_to_fit]
        del waiting[: len(positions)]

        async def read() -> _Batch:
            batch = await in_snapshot(ctx, partial(self._batch, ctx, positions))
            self._idle.append(ctx)
            return batch

        return asyncio.create_task(read())

    async def _batch(self, ctx: Context, positions: list[int]) -> _Batch:
        found = await ctx.db.all(self._sizes, positions=positions, viewer=ctx.caller.viewer)
        at, named, sized = unpacked(found, 3)
        topics = sorted(zip(parsed(at), map(bytes.decode, named), parsed(sized), strict=True))
        if not topics:
            return _Batch(b"", [])
        places, ids, sizes = map(list, zip(*topics, strict=True))
        # A little short of full, since what does not fit takes a batch of its own.
        at_this_size = int(0.9 * BATCH_CHARACTERS * len(sizes) / (sum(sizes) + 1))
        self._likely_to_fit = max(1, min(at_this_size, 2 * self._likely_to_fit, _MATCHES_AT_ONCE))
        if count := fitting(sizes) or int(self._writes_large):
            return _Batch(await self._write(ctx, ids[:count]), places[count:])
        return _Batch(ids[0], places[1:])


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


def _select_next_matches(matching: list[Condition]) -> sa.Executable:
    position = col(Topic.log_position)
    ahead = sa.select(position).where(position > param("after"), position <= param("end"))
    return ahead.where(*matching).order_by(position).limit(_MATCHES_AT_ONCE)


_next_matches = OverTopics(_select_next_matches, checking_topics)


@cache
def _sizes(read_scope: ReadScope, size: sa.ColumnElement[int]) -> Statement[Any]:
    position = col(Topic.log_position)
    listed = among(position, "positions"), access.sees_topic(read_scope)
    return prepare(sa.select(packed(position, Topic.id, size)).select_from(Topic).where(*listed))


def fitting(sizes: Iterable[int]) -> int:
    """How many, from the first, make one batch."""
    return sum(so_far <= BATCH_CHARACTERS for so_far in accumulate(sizes))
