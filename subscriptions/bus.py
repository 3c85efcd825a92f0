"""Tells every process that the log has grown.

The bus carries no events, only "look". A lost wake-up therefore costs delay and never data.
"""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Self

from broadcaster import Broadcast


class Bus:
    """Calls `on_wake` soon after any process on `channel` announces, this one included."""

    def __init__(self, redis_url: str | None, channel: str, on_wake: Callable[[], None]) -> None:
        self._broadcast = _broadcast(redis_url)
        self._channel = channel
        self._on_wake = on_wake
        self._announced = asyncio.Event()
        self._stack = AsyncExitStack()

    def announce(self) -> None:
        """Never waits or fails. Announcements made close together travel as one."""
        self._announced.set()

    async def __aenter__(self) -> Self:
        await self._stack.enter_async_context(self._broadcast)
        wake_ups = await self._stack.enter_async_context(self._broadcast.subscribe(self._channel))

        async def listen() -> None:
            while True:
                await wake_ups.get()
                self._on_wake()

        self._tasks = [asyncio.create_task(listen()), asyncio.create_task(self._publish())]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        await self._stack.aclose()

    async def _publish(self) -> None:
        while True:
            await self._announced.wait()
            self._announced.clear()
            await self._broadcast.publish(self._channel, "")


def _broadcast(redis_url: str | None) -> Broadcast:
    if redis_url is None:
        return Broadcast("memory://")
    # Imported here because redis-py is slow to load, and most commands never need it.
    from rostra.subscriptions.redis_backend import RedisBackend

    return Broadcast(backend=RedisBackend(redis_url))
