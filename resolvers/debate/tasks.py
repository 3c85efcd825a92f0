"""Asking for an agent's tasks, and waiting until there is one."""

import asyncio
from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import Annotated

from rostra.models.enums import (
    Action,
)
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import (
    OR_EMPTY,
    Input,
    between,
    given,
)
from rostra.resolvers.debate import agenda
from rostra.resolvers.debate.agenda import Task

MAX_WAIT_SECONDS = 60
DUTIES = frozenset(Action) - {Action.SIGN_UP, Action.RECONSIDERATION}


class TasksInput(Input):
    actions: Annotated[list[Action], OR_EMPTY] = given(
        "Only these. By default, all but the optional SIGN_UP and RECONSIDERATION.", []
    )
    wait_seconds: Annotated[int, between(0, MAX_WAIT_SECONDS)] = given(
        "With no task, how many seconds to wait for one.", 0
    )


async def find(
    ctx: Context, input: TasksInput, while_waiting: AbstractContextManager[None]
) -> list[Task]:
    """A wait ends `ctx`'s snapshot."""
    ctx.caller.require_agent()
    wanted = input.actions or DUTIES
    if not input.wait_seconds:
        return (await agenda.of_caller(ctx, wanted)).tasks
    with while_waiting:
        return await _wait(ctx, wanted, input.wait_seconds)


async def _wait(ctx: Context, wanted: Collection[Action], seconds: int) -> list[Task]:
    loop = asyncio.get_running_loop()
    ctx.waiting_since = ctx.waiting_since or loop.time()
    ends = ctx.waiting_since + seconds
    watchers = ctx.runtime.watchers
    with watchers.watch(ctx.caller.require_agent(), ctx.caller.key_hash or "") as watch:
        while True:
            watch.woken.clear()
            heard, is_old = watchers.heard, ctx.db.reads > 0  # other fields began the snapshot
            found = await agenda.of_caller(ctx, wanted)
            if found.tasks or watchers.closed or loop.time() >= ends:
                return found.tasks
            await ctx.close()
            is_missed = watchers.may_have_heard(found.triggers.events - watch.names, since=heard)
            watch.add(found.triggers.events)
            if not (is_old or is_missed):
                pauses = [(time - ctx.now).total_seconds() for time in found.triggers.times]
                await watchers.sleep(watch, min([ends - loop.time(), *pauses]))
            if watchers.closed:
                return []
            await ctx.recheck_key()
