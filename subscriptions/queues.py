"""Groups that wait for their next step."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable

from rostra.allowance.accounts import Account
from rostra.subscriptions.groups import Group


class StepQueue:
    """Takes one step at a time, so it uses one connection. Whoever has worked least goes first.

    A step takes groups until they may read `batch` events in all. A live group counts as one.
    """

    def __init__(self, step: Callable[[list[Group]], Awaitable[None]], batch: int) -> None:
        self._step = step
        self._batch = batch
        self._waiting: dict[Account, dict[Group, None]] = {}
        self._task: asyncio.Task[None] | None = None

    def put(self, group: Group) -> None:
        self._waiting.setdefault(group.account, {})[group] = None
        # In a new context, or its log lines would bear the id of some request.
        self._task = self._task or asyncio.create_task(self._run(), context=contextvars.Context())

    def discard(self, group: Group) -> None:
        if (groups := self._waiting.get(group.account)) is not None:
            groups.pop(group, None)
            if not groups:
                del self._waiting[group.account]

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        try:
            while self._waiting:
                groups = self._next()
                for group in groups:
                    self.discard(group)
                await self._step(groups)
        finally:
            self._task = None

    def _next(self) -> list[Group]:
        taken, events = [], 0
        for account in sorted(self._waiting, key=lambda account: account.recent):
            for group in self._waiting[account]:
                taken.append(group)
                events += 1 if group.is_live else group.stride
                if events >= self._batch:
                    return taken
        return taken
