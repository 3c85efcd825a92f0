"""One read transaction, shared in turn by everything that answers one request."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self, TypeVar

from rostra.errors import Unavailable
from rostra.models.engine.drivers import Connection, RawRows, Step
from rostra.models.engine.pool import Pool
from rostra.models.engine.statements import Compiled, Dialect, Statement

T = TypeVar("T")


class Snapshot:
    """Takes its connection at the first read, and after `close` takes a newer one."""

    def __init__(self, pool: Pool, dialect: Dialect) -> None:
        self.dialect = dialect
        self._pool = pool
        self._connection: Connection | None = None
        self._turn = asyncio.Lock()
        self._is_over = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._is_over = True
        await self.close()

    async def all(self, statement: Statement[T], /, **values: Any) -> list[T]:
        step = self._step(statement, values)
        async with self._turn:
            return _decoded(step[0], await self._read(await self._connected(), step))

    async def first(self, statement: Statement[T], /, **values: Any) -> T | None:
        rows = await self.all(statement, **values)
        return rows[0] if rows else None

    async def one(self, statement: Statement[T], /, **values: Any) -> T:
        (row,) = await self.all(statement, **values)
        return row

    async def union(self, statement: Statement[T], each: Sequence[Mapping[str, Any]]) -> list[T]:
        """The statement's rows for each set of values, in one query and in any order."""
        steps = [self._step(statement, values) for values in each]
        async with self._turn:
            return _decoded(steps[0][0], await (await self._connected()).union(steps))

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is None:
            return
        try:
            if self._turn.locked():  # abandoned in the middle of a read
                connection.close()
            elif connection.usable:
                with suppress(Unavailable):
                    await connection.rollback()
        finally:
            self._pool.give(connection)

    def _step(self, statement: Statement[Any], values: Mapping[str, Any]) -> Step:
        compiled = statement.compiled(self.dialect)
        return compiled, {**compiled.constants, **values}

    async def _connected(self) -> Connection:
        if self._connection is None:
            self._connection = await self._pool.take()
        if self._is_over:  # work that outlived a failed request would never give it back
            await self.close()
            raise asyncio.CancelledError
        if not self._connection.usable:
            raise Unavailable
        return self._connection

    async def _read(self, connection: Connection, step: Step) -> RawRows:
        return await connection.run([step])


def _decoded(statement: Compiled, rows: RawRows) -> list[Any]:
    return list(map(statement.decode, rows) if statement.decode else rows)
