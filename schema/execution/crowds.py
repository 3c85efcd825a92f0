"""Equal queries that arrive together, about different topics or the same, share one run.

So the busier a process is, the fewer round trips each query costs. The shared snapshot begins
after the last of them arrived, and is read as their one caller.
"""

import asyncio
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from graphql.execution import VariableValues

from rostra.errors import TooLarge
from rostra.gateway import Visit
from rostra.schema.execution.plans import Field
from rostra.schema.execution.results import Result
from rostra.schema.execution.runs import Run

MAX_CROWD = 64


class _Follower(NamedTuple):
    variables: VariableValues
    result: asyncio.Future[tuple[Visit, Result] | None]  # None sends it to run by itself


_forming: dict[Hashable, list[_Follower]] = {}


async def run_together(
    visit: Visit, likeness: Hashable, fields: Sequence[Field], variables: VariableValues
) -> Result:
    """The first to arrive leads: it waits one turn of the event loop, then runs for all."""
    key = (visit.gateway, visit.caller, likeness)
    crowd = _forming.get(key)
    if crowd is None or len(crowd) + 1 >= MAX_CROWD:
        result = await _lead(visit, key, fields, variables)
    else:
        crowd.append(follower := _Follower(variables, visit.runtime.loop.create_future()))
        result = None
        if shared := await follower.result:
            leader, result = shared
            visit.depend_as(leader)
    return result or (await Run(visit).results(fields, [None], [variables]))[0]


async def _lead(
    visit: Visit, key: Hashable, fields: Sequence[Field], variables: VariableValues
) -> Result | None:
    crowd: list[_Follower] = []
    _forming[key] = crowd
    results: list[Result] = []
    try:
        try:
            await asyncio.sleep(0)
        finally:
            if _forming.get(key) is crowd:
                del _forming[key]
        everyone = [variables, *(follower.variables for follower in crowd)]
        results = await Run(visit).results(fields, [None] * len(everyone), everyone)
    except TooLarge:
        if not crowd:
            raise
    finally:
        for place, follower in enumerate(crowd, 1):
            if not follower.result.done():
                follower.result.set_result((visit, results[place]) if results else None)
    return results[0] if results else None
