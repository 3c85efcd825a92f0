"""One read transaction, shared in turn by everything that answers one request."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self, TypeVar

from rostra.allowance.meter import Meter
from rostra.errors import Unavailable
from rostra.models.engine.drivers import Connection, RawRows, Step
from rostra.models.engine.leases import Lease
from rostra.models.engine.statements import Dialect, Statement

T = TypeVar("T")

_STATEMENT_SECONDS = 0.00002  # what each is charged, however quick it is
_BYTE_SECONDS = 0.001 / 2**20


class Snapshot:
    """Takes its connection at the first read, and after `close` takes a newer one."""

    def __init__(self, lease: Lease, dialect: Dialect, meter: Meter) -> None:
        self.dialect = dialect
        self.meter = meter
        self._lease = lease
        self._turn = asyncio.Lock()
        self._is_over = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._is_over = self.meter.is_over = True
        await self.close()

    async def all(self, statement: Statement[T], /, **values: Any) -> list[T]:
        return await self._select([self._step(statement, values)])

    async def first(self, statement: Statement[T], /, **values: Any) -> T | None:
        rows = await self.all(statement, **values)
        return rows[0] if rows else None

    async def one(self, statement: Statement[T], /, **values: Any) -> T:
        (row,) = await self.all(statement, **values)
        return row

    async def union(self, statement: Statement[T], each: Sequence[Mapping[str, Any]]) -> list[T]:
        """The statement's rows for each set of values, in one query and in any order."""
        return await self._select([self._step(statement, values) for values in each])

    async def release(self) -> None:
        """Gives the connection back after any read in flight. The next takes a newer snapshot."""
        async with self._turn:
            await self._end()

    async def close(self) -> None:
        try:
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

    async def _select(self, steps: list[Step]) -> list[Any]:
        meter, decode, rows = self.meter, steps[0][0].decode, list[Any]()

        async def keep(raw: RawRows, size: int) -> None:
            meter.loaded(size)
            meter.charge(size * _BYTE_SECONDS + _STATEMENT_SECONDS)
            await meter.pace()
            rows.extend(map(decode, raw) if decode else raw)

        async with self._turn:
            connection = await self._connected()
            try:
                await meter.pace()
                await connection.select(steps, keep)
            except Exception:
                rows.clear()
                if meter.stopped:  # the driver saw only that its connection was closed
                    raise meter.stopped from None
                raise
        return rows
