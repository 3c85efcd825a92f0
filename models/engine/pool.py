"""A bounded set of connections, opened as they are needed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic

from rostra.allowance.accounts import OWN_WORK, Account
from rostra.allowance.gates import Gate
from rostra.errors import RateLimited, Unavailable
from rostra.models.engine.drivers import STATEMENT_SECONDS, Connection, Unreachable

MAX_WAIT_SECONDS = 60


class Pool:
    def __init__(
        self, connect: Callable[[], Awaitable[Connection]], size: int, share: int = 1
    ) -> None:
        """`share` is how many of the connections one caller may hold."""
        self.places = Gate(size, share)
        self._closed = False
        self._connect = connect
        self._idle: list[Connection] = []
        self._last_served = 0.0

    @property
    def size(self) -> int:
        return self.places.size

    @property
    def in_use(self) -> int:
        return self.places.in_use

    async def take(self, account: Account = OWN_WORK) -> Connection:
        """A connection whose transaction has begun."""
        asked = monotonic()
        if not self.places.try_to_enter(account):
            await self._queue(account, asked)
        try:
            return await self._begin(self._deadline(asked))
        except BaseException:
            self.places.leave(account)
            raise

    def give(self, connection: Connection, account: Account = OWN_WORK) -> None:
        """Takes back a connection whose transaction is over."""
        if self._closed:
            connection.close()
        elif connection.usable:
            self._idle.append(connection)
            self._last_served = monotonic()
        self.places.leave(account)

    async def close(self) -> None:
        """Gives transactions in flight a moment to finish."""
        self._closed = True
        self._close_idle()
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                for _ in range(self.size):
                    await self.places.enter(OWN_WORK)

    def _close_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _deadline(self, asked: float) -> float:
        """A queue that moves is only long, so it is waited for longer than one that is stuck."""
        return min(max(asked, self._last_served) + STATEMENT_SECONDS, asked + MAX_WAIT_SECONDS)

    async def _queue(self, account: Account, asked: float) -> None:
        if self.places.is_awaited_by(account) and account.is_limited:
            account.note_heavy()
        try:
            await self.places.enter(account, lambda: self._deadline(asked) - monotonic())
        except TimeoutError:
            has_others = self.places.is_held_by(account) or self.places.is_awaited_by(account)
            if account.is_limited and self.size > 1 and has_others:
                raise RateLimited(
                    "Too many of your requests are waiting for the database. Send fewer at once.",
                    retry_after=1,
                ) from None
            raise Unavailable("The database is too busy. Retry soon.") from None

    async def _begin(self, deadline: float) -> Connection:
        if self._idle:
            with suppress(Unreachable):
                return await _begun(self._idle.pop(), deadline)
            self._close_idle()  # whatever ended that one has ended the others too
        return await _begun(await self._connect(), deadline)


async def _begun(connection: Connection, deadline: float) -> Connection:
    try:
        await connection.begin(deadline)
    except BaseException:
        connection.close()
        raise
    return connection
