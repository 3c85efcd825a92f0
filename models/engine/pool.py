"""A bounded set of connections, opened as they are needed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from rostra.errors import Unavailable
from rostra.models.engine.drivers import STATEMENT_SECONDS, Connection


class Pool:
    def __init__(self, connect: Callable[[], Awaitable[Connection]], size: int) -> None:
        self.size = size
        self.in_use = 0
        self._closed = False
        self._connect = connect
        self._turns = asyncio.Semaphore(size)
        self._idle: list[Connection] = []

    async def take(self) -> Connection:
        """A connection whose transaction has begun."""
        await (self._queue() if self._turns.locked() else self._turns.acquire())
        try:
            connection = await self._begin()
        except BaseException:
            self._turns.release()
            raise
        self.in_use += 1
        return connection

    def give(self, connection: Connection) -> None:
        """Takes back a connection whose transaction is over."""
        if self._closed:
            connection.close()
        elif connection.usable:
            self._idle.append(connection)
        self.in_use -= 1
        self._turns.release()

    async def close(self) -> None:
        """Gives transactions in flight a moment to finish."""
        self._closed = True
        self._close_idle()
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                for _ in range(self.size):
                    await self._turns.acquire()

    def _close_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()

    async def _queue(self) -> None:
        try:
            async with asyncio.timeout(STATEMENT_SECONDS):
                await self._turns.acquire()
        except TimeoutError:
            raise Unavailable("The database is too busy. Retry soon.") from None

    async def _begin(self) -> Connection:
        if self._idle:
            with suppress(Unavailable):
                return await _begun(self._idle.pop())
            self._close_idle()  # whatever ended that one has ended the others too
        return await _begun(await self._connect())


async def _begun(connection: Connection) -> Connection:
    try:
        await connection.begin()
    except BaseException:
        connection.close()
        raise
    return connection
