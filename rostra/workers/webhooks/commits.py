"""Storing the outcomes of many webhooks' attempts in one transaction."""

import asyncio
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from rostra.errors import Unavailable
from rostra.resolvers.core.callers import OPERATOR
from rostra.resolvers.core.context import Runtime, WriteContext
from rostra.resolvers.core.transactions import Action, write
from rostra.subscriptions.tail import POLL_SECONDS, Tail

T = TypeVar("T")

_BATCH = 200


class Commits:
    """One transaction at a time, so that webhooks never crowd out other writes."""

    def __init__(self, runtime: Runtime, tail: Tail) -> None:
        self._runtime = runtime
        self._tail = tail
        self._waiting: dict[asyncio.Future[Any], Action[Any]] = {}
        self._task: asyncio.Task[None] | None = None

    def store(self, action: Action[T]) -> asyncio.Future[T]:
        """Outlasts an outage. Once it is done, the hub knows of all that came before the commit."""
        stored: asyncio.Future[T] = self._runtime.loop.create_future()
        self._waiting[stored] = action
        self._task = self._task or asyncio.create_task(self._run())
        return stored

    async def finish(self) -> None:
        """Gives what waits a moment, so that a restart repeats nothing that was accepted."""
        if task := self._task:
            await asyncio.wait([task], timeout=1)
            task.cancel()

    async def _run(self) -> None:
        while batch := dict(islice(self._waiting.items(), _BATCH)):
            try:
                results = await self._commit(list(batch.values()))
            except Unavailable:
                await asyncio.sleep(POLL_SECONDS)
                continue
            except Exception as error:
                results = [error] * len(batch)
            for stored, result in zip(batch, results, strict=True):
                del self._waiting[stored]
                if stored.cancelled():
                    continue
                if isinstance(result, Exception):
                    stored.set_exception(result)
                else:
                    stored.set_result(result)
        self._task = None

    async def _commit(self, actions: list[Action[Any]]) -> list[Any]:
        async def each(ctx: WriteContext) -> list[Any]:
            return [await action(ctx) for action in actions]

        results = await write(self._runtime, OPERATOR, each)
        with suppress(Unavailable):  # in which case the hub cannot read either
            await self._tail.catch_up()
        return results
