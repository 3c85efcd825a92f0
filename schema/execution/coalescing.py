"""Equal queries that arrive together, about different topics or the same, share one run.

So the busier a process is, the fewer round trips each query costs. The shared snapshot begins
after the last of them arrived. Their fields are all `shared`, so several callers' queries can run
as an anonymous reader's: a caller who is told of no such topic then asks alone.
"""

import asyncio
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from graphql.execution import VariableValues

from rostra.errors import RostraError
from rostra.gateway import RequestContext
from rostra.resolvers.core.callers import ANYONE, Caller
from rostra.resolvers.core.context import Context, ReadPattern
from rostra.schema.execution.plans import Field
from rostra.schema.execution.results import Result
from rostra.schema.execution.runs import Run
from rostra.schema.execution.selecting import querying

MAX_BATCH = 64
_GATHER_SECONDS = 0.02  # the longest that a batch waits for the run before it

_Share = tuple[Context, Result] | None  # None sends a member to run by itself


class Query(NamedTuple):
    batch_key: Hashable
    fields: Sequence[Field]
    pattern: ReadPattern


class _Follower(NamedTuple):
    caller: Caller
    variables: VariableValues
    share: asyncio.Future[_Share]


_forming: dict[Hashable, list[_Follower]] = {}
_running: dict[Hashable, asyncio.Future[None]] = {}


@contextmanager
def _marked_running(ctx: Context, key: Hashable) -> Iterator[None]:
    ended = _running[key] = ctx.runtime.loop.create_future()
    try:
        yield
    finally:
        ended.set_result(None)
        if _running.get(key) is ended:
            del _running[key]


async def run_together(ctx: RequestContext, query: Query, variables: VariableValues) -> Result:
    """The first to arrive leads: it waits for others while an equal run ends, then runs for all."""
    # A run takes its leader's turn for a connection, so one who has a backlog leads nobody else.
    has_backlog = ctx.runtime.database.has_backlog(ctx.account)
    key = (ctx.gateway, query.batch_key, ctx.account if has_backlog else None)
    followers = _forming.get(key)
    if followers is None or len(followers) + 1 >= MAX_BATCH:
        share = await _lead(ctx, key, query, variables)
    else:
        followers.append(_Follower(ctx.caller, variables, ctx.runtime.loop.create_future()))
        share = await followers[-1].share
    if share:
        reader, result = share
        if reader.caller is ctx.caller or _is_complete(result):
            ctx.depend_as(reader)
            return result
        await ctx.close()
    with _marked_running(ctx, key):
        return (await ctx.read(lambda: _run(ctx, query, [variables])))[0]


async def _lead(
    ctx: RequestContext, key: Hashable, query: Query, variables: VariableValues
) -> _Share:
    followers: list[_Follower] = []
    _forming[key] = followers
    try:
        try:
            if previous := _running.get(key):
                await asyncio.wait([previous], timeout=_GATHER_SECONDS)
            else:
                await asyncio.sleep(0)
        finally:
            if _forming.get(key) is followers:
                del _forming[key]
        if not followers:
            return None
        is_one_caller = all(follower.caller is ctx.caller for follower in followers)
        reader = ctx if is_one_caller else Context(ctx.runtime, ANYONE, ctx.db)
        everyone = [variables, *(follower.variables for follower in followers)]
        try:
            # If it is postponed, each then takes its own place in the queue.
            with ctx.meter.postponable(), _marked_running(ctx, key):
                own, *others = await _run(reader, query, everyone)
        except RostraError:
            await ctx.close()
            return None
        for follower, result in zip(followers, others, strict=True):
            if not follower.share.done():
                follower.share.set_result((reader, result))
        return reader, own
    finally:
        for follower in followers:
            if not follower.share.done():
                follower.share.set_result(None)


async def _run(ctx: Context, query: Query, everyone: list[VariableValues]) -> list[Result]:
    (_, fields, pattern), roots = query, [None] * len(everyone)
    return await querying(
        ctx, pattern, fields, lambda ctx: Run(ctx).results(fields, roots, everyone)
    )


def _is_complete(result: Result) -> bool:
    return not result.errors and result.data is not None and None not in result.data.values()
