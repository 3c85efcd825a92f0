"""The terms on which a snapshot holds a connection.

Nobody knows beforehand which reads are long. So each starts as a short one, and one that lasts
must take one of a few places for long reads. If none is free it is stopped, and starts again when
its turn comes. That leaves the rest of the pool, and of the database, to the short ones.
"""

import asyncio
from collections.abc import Iterator
from time import monotonic

from rostra.allowance.gates import Claimant, Gate
from rostra.allowance.meter import Meter, Postponed
from rostra.errors import RostraError
from rostra.models.engine import drivers
from rostra.models.engine.drivers import Connection
from rostra.models.engine.pool import Pool

SHORT_SECONDS = 0.25
# And then this many turns of the event loop, unless it is keeping a thread at work. In a busy
# process every read is slow, and stopping short ones would only add to the load.
_SHORT_TURNS = 40
QUEUE_SECONDS = 20
_TRIAL_SECONDS = 0.05


class Lease:
    """With no limit but that on each statement."""

    connection: Connection | None = None

    def __init__(self, pool: Pool, meter: Meter) -> None:
        self._pool = pool
        self._meter = meter

    @property
    def would_queue_behind_own(self) -> bool:
        """Whether it has yet to take a connection, and its caller has a backlog for them."""
        places, account = self._pool.places, self._meter.account
        has_backlog = places.is_awaited_by(account) or not places.is_under_share(account)
        return has_backlog and not self.connection

    async def begin(self) -> None:
        self.connection = await self._pool.take(self._meter.account)

    def end(self) -> None:
        if self.connection:
            self._pool.give(self.connection, self._meter.account)
            self.connection = None


class LongReads(Gate):
    """A turn here can last seconds, so it goes to the caller that has lately worked least."""

    def __init__(self) -> None:
        super().__init__(4, share=2)
        # The other reads of a caller in the queue are likely to be long too, so they are tried
        # a few at a time, and briefly.
        self.trials = Gate(2, share=1)

    def _next(self, ready: Iterator[Claimant]) -> Claimant | None:
        return min(ready, key=lambda caller: caller.recent, default=None)


class TimedLease(Lease):
    """Charged by its length, and ended at one deadline."""

    _timer: asyncio.Handle
    _place: Gate | None = None

    def __init__(self, pool: Pool, meter: Meter, long_reads: LongReads | None) -> None:
        super().__init__(pool, meter)
        self._long_reads = long_reads

    async def begin(self) -> None:
        meter, long_reads = self._meter, self._long_reads
        try:
            if long_reads and meter.is_long:
                await self._queue(long_reads)
            await super().begin()
            if long_reads and not self._place and self._is_queued(long_reads):
                await self._give_way(long_reads.trials)
        except BaseException:
            self._leave_place()
            raise
        self._began, self._spent = monotonic(), meter.spent
        if long_reads is None or self._place is long_reads:
            self._timer = meter.loop.call_later(drivers.STATEMENT_SECONDS, self._time_out)
        else:
            seconds = _TRIAL_SECONDS if self._place else SHORT_SECONDS
            self._timer = meter.loop.call_later(seconds, self._become_long, long_reads)

    def end(self) -> None:
        if self.connection:
            self._timer.cancel()
            self._charge(self.connection)
            super().end()
            self._leave_place()

    def _is_queued(self, long_reads: Gate) -> bool:
        account = self._meter.account
        return long_reads.is_awaited_by(account) and account.is_limited

    async def _give_way(self, trials: Gate) -> None:
        connection, self.connection = self.connection, None
        assert connection
        try:
            await connection.rollback()
        finally:
            self._pool.give(connection, self._meter.account)
        await self._queue(trials)
        await super().begin()

    async def _queue(self, gate: Gate) -> None:
        try:
            await gate.enter_within(self._meter.account, QUEUE_SECONDS)
        except TimeoutError:
            self._meter.stop(Postponed())
        self._place = gate
        try:
            self._meter.account.check()  # those ahead of it may have spent the allowance
        except RostraError as error:
            self._meter.stop(error)

    def _become_long(self, long_reads: Gate, turns: int = _SHORT_TURNS) -> None:
        meter = self._meter
        if turns and self.connection and self.connection.thread_seconds < _TRIAL_SECONDS:
            self._timer = meter.loop.call_soon(self._become_long, long_reads, turns - 1)
            return
        self._leave_place()
        left = self._began + drivers.STATEMENT_SECONDS - monotonic()
        self._timer = meter.loop.call_later(left, self._time_out)
        if long_reads.try_to_enter(meter.account):
            self._place = long_reads
        elif meter.may_postpone and self.connection:
            meter.stopped, meter.was_postponed = Postponed(), True
            self.connection.interrupt()

    def _time_out(self) -> None:
        is_outage = self.connection and self.connection.server_is_silent
        self._meter.stopped = drivers.Unreachable() if is_outage else drivers.took_too_long()
        if self.connection:
            self.connection.close()
        self.end()

    def _charge(self, connection: Connection) -> None:
        """Waiting is free, unless the read was truly long and so kept others from its place."""
        meter = self._meter
        meter.charge(connection.work_seconds)
        if (work := meter.spent - self._spent) > SHORT_SECONDS:
            meter.charge(max(0, monotonic() - self._began - work))

    def _leave_place(self) -> None:
        place, self._place = self._place, None
        if place:
            place.leave(self._meter.account)
