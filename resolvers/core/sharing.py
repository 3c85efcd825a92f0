"""Computing a figure once for all who ask for it together."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

from rostra.allowance.meter import Meter
from rostra.errors import RateLimited
from rostra.models.engine import drivers
from rostra.resolvers.core.context import Context

T = TypeVar("T")
Compute = Callable[[Context], Awaitable[T]]


class _Computation:
    """It starts once the one before it has ended, so a busy log cannot multiply them."""

    def __init__(self, asker: Context, compute: Compute[Any], before: "_Computation | None"):
        runtime, self.account = asker.runtime, asker.account
        self.askers = 0
        self.began_at: Hashable | None = None
        db = runtime.database.snapshot("requests", Meter(self.account))
        self.ctx = Context(runtime, asker.caller, db)
        work = self._run(compute, before.task if before else None)
        self.task: asyncio.Task[Any] = runtime.loop.create_task(work)

    async def _run(self, compute: Compute[Any], before: asyncio.Task[Any] | None) -> Any:
        if before:
            await asyncio.wait([before])
        ctx = self.ctx
        self.began_at = ctx.runtime.known_head()

        async def read() -> Any:
            return await ctx.head(), await compute(ctx)

        try:
            return await ctx.read(read)
        finally:
            await ctx.close()


class _Borrower(Context):
    """Reads the snapshot of a request that has more to read from it."""

    async def close(self) -> None:
        self.forget()


_latest: dict[Hashable, _Computation] = {}


async def shared(ctx: Context, key: Hashable, compute: Compute[T]) -> T:
    """`compute` reads a snapshot of its own, unless the request must keep to one."""
    if not ctx.keeps_snapshot:
        return await _join(ctx, key, compute)
    borrower = _Borrower(ctx.runtime, ctx.caller, ctx.db)
    try:
        return await compute(borrower)
    finally:
        ctx.read_clock |= borrower.read_clock
        borrower.forget()


async def _join(ctx: Context, key: Hashable, compute: Compute[T]) -> T:
    """Callers share it only if they may read the same, and it stops when the last has hung up.

    It is no older than the request's cursor, so a stream that follows on misses nothing.
    """
    if ctx.meter.spent > drivers.STATEMENT_SECONDS:
        ctx.meter.stop(drivers.took_too_long())
    cursor = await ctx.head()
    key = (id(ctx.runtime), ctx.caller.read_scope, ctx.caller.viewer, key)
    await ctx.db.release()  # or those who wait could hold all the connections that it may use
    while True:
        joined = _latest.get(key)
        if (
            not joined
            or joined.task.done()
            or joined.began_at not in (None, ctx.runtime.known_head())
        ):
            joined = _latest[key] = _Computation(ctx, compute, joined)
        joined.askers += 1
        begins_later = joined.began_at is None
        try:
            head, value = await asyncio.shield(joined.task)
        except RateLimited:
            if joined.account is ctx.account:
                raise
        else:
            if begins_later or head.position >= cursor.position:
                ctx.read_clock |= joined.ctx.read_clock
                ctx.meter.spent += joined.ctx.meter.spent
                return value  # type: ignore[no-any-return]
        finally:
            joined.askers -= 1
            if not joined.askers:
                joined.task.cancel()
                if _latest.get(key) is joined:
                    del _latest[key]
