"""Keeps a task running for each webhook, while this process holds the lease."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from rostra.errors import Unavailable
from rostra.models.events import EventKind
from rostra.models.tables import Event
from rostra.resolvers.core.callers import OPERATOR
from rostra.resolvers.core.context import Context, Runtime
from rostra.resolvers.events import webhooks
from rostra.subscriptions.tail import Tail
from rostra.workers.webhooks.delivery import Deliveries
from rostra.workers.webhooks.lease import RENEW_SECONDS, Lease

log = logging.getLogger(__name__)


class Sender:
    """With no webhooks, it does nothing until the log says that one was made."""

    def __init__(self, runtime: Runtime, tail: Tail, deliveries: Deliveries) -> None:
        self._runtime = runtime
        self._tail = tail
        self._deliveries = deliveries
        self._lease = Lease(runtime, self._stop_all)
        self._running: dict[str, asyncio.Task[None]] = {}
        self._changed = asyncio.Event()
        self._outdated: set[str] = set()  # changed since the schedule was read
        self._has_work = True

    async def __aenter__(self) -> Self:
        self._tail.listeners.append(self)
        self._task = asyncio.create_task(self._run())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._tail.listeners.remove(self)
        tasks = [self._task, *self._running.values()]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        await self._deliveries.close()
        await self._lease.release()

    def on_events(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.kind is EventKind.KEY_REVOKED:
                self._deliveries.revocations += 1
            elif event.kind is EventKind.WEBHOOK_CHANGED:
                self._stop(id := str(event.subject))
                self._outdated.add(id)
                self._changed.set()

    def on_lost(self) -> None:
        """A restored backup has other webhooks, at other cursors."""
        self._stop_all()
        self._changed.set()

    async def _run(self) -> None:
        while True:
            self._changed.clear()
            self._outdated.clear()
            try:
                self._has_work = True
                await self._reconcile()
            except Unavailable:
                pass  # the driver has logged why
            except Exception:
                log.exception("Cannot start the webhooks")
            with suppress(TimeoutError):
                async with asyncio.timeout(RENEW_SECONDS if self._has_work else None):
                    await self._changed.wait()

    async def _reconcile(self) -> None:
        async with self._runtime.database.snapshot() as db:
            schedule = await webhooks.schedule(Context(self._runtime, OPERATOR, db))
        if not schedule:
            self._has_work = False
            self._stop_all()
            return await self._lease.release()
        await self._deliveries.prepare()
        if not await self._lease.claim():
            return self._stop_all()
        for id in [id for id, task in self._running.items() if id not in schedule or task.done()]:
            self._stop(id)
        for id in schedule.keys() - self._running.keys() - self._outdated:
            due = schedule[id] or self._runtime.clock()
            self._running[id] = asyncio.create_task(self._deliveries.run(id, due))

    def _stop(self, id: str) -> None:
        if task := self._running.pop(id, None):
            task.cancel()

    def _stop_all(self) -> None:
        for id in list(self._running):
            self._stop(id)
