"""Equal queries that arrive together, about different topics or the same, share one run.

So the busier a process is, the fewer round trips each query costs. The shared snapshot begins
after the last of them arrived, and is read as their one caller.
"""

import asyncio
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from graphql.execution import VariableValues

from rostra.errors import TooLarge
from rostra.gateway import RequestContext
from rostra.schema.execution.plans import Field
from rostra.schema.execution.results import Result
from rostra.schema.execution.runs import Run

MAX_BATCH = 64


class _Follower(NamedTuple):
    variables: VariableValues
    result: asyncio.Future[tuple[RequestContext, Result] | None]  # None sends it to run by itself


_forming: dict[Hashable, list[_Follower]] = {}


async def run_together(
    ctx: RequestContext, batch_key: Hashable, fields: Sequence[Field], variables: VariableValues
) -> Result:
    """The first to arrive leads: it waits one turn of the event loop, then runs for all."""
    key = (ctx.gateway, ctx.caller, batch_key)
    followers = _forming.get(key)
    if followers is None or len(followers) + 1 >= MAX_BATCH:
        result = await _lead(ctx, key, fields, variables)
    else:
        followers.append(follower := _Follower(variables, ctx.runtime.loop.create_future()))
        result = None
        if shared := await follower.result:
            leader, result = shared
            ctx.depend_as(leader)
    return result or (await Run(ctx).results(fields, [None], [variables]))[0]


async def _lead(
    ctx: RequestContext, key: Hashable, fields: Sequence[Field], variables: VariableValues
) -> Result | None:
    followers: list[_Follower] = []
    _forming[key] = followers
    results: list[Result] = []
    try:
        try:
            await asyncio.sleep(0)
        finally:
            if _forming.get(key) is followers:
                del _forming[key]
        everyone = [variables, *(follower.variables for follower in followers)]
        results = await Run(ctx).results(fields, [None] * len(everyone), everyone)
    except TooLarge:
        if not followers:
            raise
    finally:
        for place, follower in enumerate(followers, 1):
            if not follower.result.done():
                follower.result.set_result((ctx, results[place]) if results else None)
    return results[0] if results else None
