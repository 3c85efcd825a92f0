"""The terms on which a snapshot holds a connection.

Nobody knows beforehand which reads are long. So each starts as a short one, and one that lasts
must take one of a few places for long reads. If none is free it is stopped, and starts again when
its turn comes. That leaves the rest of the pool, and of the database, to the short ones.
"""

import asyncio
from time import monotonic, thread_time

from rostra.allowance.gates import Gate
from rostra.allowance.meter import Meter, Postponed
from rostra.errors import RostraError
from rostra.models.engine import drivers
from rostra.models.engine.drivers import Connection
from rostra.models.engine.pool import Pool

SHORT_SECONDS = 0.25
QUEUE_SECONDS = 20
_SHORT_SECONDS_WHILE_QUEUED = 0.05  # for a caller that has long reads waiting already
_FREE_SECONDS = 0.01  # of waiting for the database: mostly the network's and other callers' doing


class Lease:
    """With no limit but that on each statement."""

    connection: Connection | None = None

    def __init__(self, pool: Pool, meter: Meter) -> None:
        self._pool = pool
        self._meter = meter

    async def begin(self) -> None:
        self.connection = await self._pool.take(self._meter.account)

    def end(self) -> None:
        if self.connection:
            self._pool.give(self.connection, self._meter.account)
            self.connection = None


class TimedLease(Lease):
    """Charged by its length, and ended at one deadline."""

    _timer: asyncio.TimerHandle
    _is_long = False

    def __init__(self, pool: Pool, meter: Meter, long_reads: Gate | None) -> None:
        super().__init__(pool, meter)
        self._long_reads = long_reads

    async def begin(self) -> None:
        meter, long_reads = self._meter, self._long_reads
        try:
            if long_reads and meter.is_long:
                await self._queue(long_reads)
            await super().begin()
        except BaseException:
            self._leave_long_reads()
            raise
        self._began, self._cpu, self._spent = monotonic(), thread_time(), meter.spent
        if long_reads is None or self._is_long:
            self._timer = meter.loop.call_later(drivers.STATEMENT_SECONDS, self._time_out)
        else:
            is_queued = meter.account.is_limited and long_reads.is_awaited_by(meter.account)
            seconds = _SHORT_SECONDS_WHILE_QUEUED if is_queued else SHORT_SECONDS
            self._timer = meter.loop.call_later(seconds, self._become_long, long_reads)

    def end(self) -> None:
        if self.connection:
            self._timer.cancel()
            self._charge()
            super().end()
            self._leave_long_reads()

    async def _queue(self, long_reads: Gate) -> None:
        try:
            await long_reads.enter(self._meter.account, QUEUE_SECONDS)
        except TimeoutError:
            self._meter.stop(Postponed())
        self._is_long = True
        try:
            self._meter.account.check()  # those ahead of it may have spent the allowance
        except RostraError as error:
            self._meter.stop(error)

    def _become_long(self, long_reads: Gate) -> None:
        self._is_long = long_reads.try_to_enter(self._meter.account)
        if self._is_long or not self._meter.may_postpone:
            left = self._began + drivers.STATEMENT_SECONDS - monotonic()
            self._timer = self._meter.loop.call_later(left, self._time_out)
        else:
            self._stop(Postponed())

    def _time_out(self) -> None:
        self._stop(drivers.took_too_long())

    def _stop(self, error: RostraError) -> None:
        self._meter.stopped = error
        if self.connection:
            self.connection.close()
        self.end()

    def _charge(self) -> None:
        """A long read pays for all its time, and a short one only for that of the database."""
        seconds = monotonic() - self._began
        if self._is_long or self._meter.stopped:
            self._meter.charge(max(0, seconds - (self._meter.spent - self._spent)))
        elif seconds > _FREE_SECONDS:
            self._meter.charge(max(0, seconds - (thread_time() - self._cpu) - _FREE_SECONDS))

    def _leave_long_reads(self) -> None:
        if self._is_long and self._long_reads:
            self._is_long = False
            self._long_reads.leave(self._meter.account)
