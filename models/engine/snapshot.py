"""One read transaction, shared in turn by everything that answers one request."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self, TypeVar

from rostra.allowance.meter import Meter
from rostra.errors import Unavailable
from rostra.models.engine.drivers import Connection, RawRows, Step
from rostra.models.engine.leases import Lease
from rostra.models.engine.pool import Pool
from rostra.models.engine.statements import Dialect, Statement

T = TypeVar("T")
Read = tuple[Statement[Any], Mapping[str, Any]]
Decode = Callable[[RawRows], Iterable[Any]]

_STATEMENT_SECONDS = 0.00002  # what each is charged, however quick it is
_BYTE_SECONDS = 0.001 / 2**20


class NeedsSnapshot(Exception):
    """A read was done without a snapshot, as the only one expected, and now there is another."""


class Snapshot:
    """Takes its connection at the first read, and after `close` takes a newer one."""

    def __init__(
        self, lease: Lease, dialect: Dialect, meter: Meter, lone_pool: Pool | None = None
    ) -> None:
        """`lone_pool` has connections on which each statement is a snapshot by itself."""
        self.dialect = dialect
        self.meter = meter
        self.reads = 0  # since the snapshot began
        self._lone_pool = lone_pool
        self._has_read_alone = False
        self._lease = lease
        self._turn = asyncio.Lock()
        self._is_over = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._is_over = self.meter.is_over = True
        await self.close()

    async def all(self, statement: Statement[T], /, **values: Any) -> list[T]:
        step = self._step(statement, values)
        return await self._select([step], step[0].results_of)

    async def first(self, statement: Statement[T], /, **values: Any) -> T | None:
        rows = await self.all(statement, **values)
        return rows[0] if rows else None

    async def one(self, statement: Statement[T], /, **values: Any) -> T:
        (row,) = await self.all(statement, **values)
        return row

    async def union(self, statement: Statement[T], each: Sequence[Mapping[str, Any]]) -> list[T]:
        """The statement's rows for each set of values, in one query and in any order."""
        steps = [self._step(statement, values) for values in each]
        return await self._select(steps, steps[0][0].results_of)

    async def together(self, reads: Sequence[Read]) -> list[list[Any]]:
        """The rows of each of several statements, in one query and in any order."""
        steps = [
            self._step(statement.tagged, {**values, "tag": tag})
            for tag, (statement, values) in enumerate(reads)
        ]
        decoders = [statement.decode or _without_tag for statement, _ in steps]
        found: list[list[Any]] = [[] for _ in reads]

        def sort_out(raw: RawRows) -> Iterable[Any]:
            for values in steps[0][0].values_of(raw):
                found[values[-1]].append(decoders[values[-1]](values))
            return ()

        await self._select(steps, sort_out)
        return found

    @property
    def may_read_alone(self) -> bool:
        pool = self._lone_pool
        return bool(pool and not self.reads and pool.places.has_place_for(self.meter.account))

    async def alone(self, reads: Sequence[Read]) -> list[list[Any]]:
        """`together`, with no snapshot to end afterwards. Another read raises `NeedsSnapshot`."""
        assert self._lone_pool
        self.reads, self._has_read_alone = 1, True
        lone = Snapshot(Lease(self._lone_pool, self.meter), self.dialect, self.meter)
        try:
            return await lone.together(reads)
        finally:
            await lone.release()

    def start_afresh(self) -> None:
        """After a read that was `alone`, lets the next begin a snapshot."""
        self._has_read_alone = False

    async def release(self) -> None:
        """Gives the connection back after any read in flight. The next takes a newer snapshot."""
        async with self._turn:
            await self._end()

    async def close(self) -> None:
        try:
            self.reads, self._has_read_alone = 0, False
            if (connection := self._lease.connection) is None:
                return
            if self._turn.locked():  # abandoned in the middle of a read
                connection.close()
                self._lease.end()
            else:
                await self.release()
        finally:
            self.meter.reset()

    async def _end(self) -> None:
        try:
            if (connection := self._lease.connection) and connection.usable:
                with suppress(Unavailable):
                    await connection.rollback()
        finally:
            self._lease.end()

    def _step(self, statement: Statement[Any], values: Mapping[str, Any]) -> Step:
        compiled = statement.compiled(self.dialect)
        return compiled, {**compiled.constants, **values}

    async def _connected(self) -> Connection:
        if self.meter.stopped:
            raise self.meter.stopped
        if self._lease.connection is None and not self._is_over:
            await self._lease.begin()
        connection = self._lease.connection
        if self._is_over:  # work that outlived a failed request would never give it back
            await self._end()
            raise asyncio.CancelledError
        if connection is None or not connection.usable:
            raise Unavailable
        return connection

    async def _select(self, steps: list[Step], decode: Decode) -> list[Any]:
        if self._has_read_alone:
            raise NeedsSnapshot
        self.reads += 1
        meter, rows = self.meter, list[Any]()

        async def keep(raw: RawRows, size: int) -> None:
            meter.loaded(size)
            meter.charge(size * _BYTE_SECONDS + _STATEMENT_SECONDS)
            if meter.is_due():
                await meter.pace()
            rows.extend(decode(raw))

        async with self._turn:
            connection = await self._connected()
            try:
                if meter.is_due():
                    await meter.pace()
                await connection.select(steps, keep)
            except Exception:
                rows.clear()
                if meter.stopped:  # the driver saw only that its connection was closed
                    raise meter.stopped from None
                raise
        return rows


def _without_tag(values: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(values[:-1])
