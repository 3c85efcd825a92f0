"""Emptying SQLite's write-ahead log, which SQLite itself cannot do while reads overlap."""

import asyncio
import logging
from contextlib import suppress
from pathlib import Path
from time import monotonic

from rostra.allowance.gates import Gate
from rostra.errors import Unavailable
from rostra.models.engine.drivers import STATEMENT_SECONDS
from rostra.models.engine.drivers.sqlite import SqliteConnection
from rostra.models.engine.pool import Pool

log = logging.getLogger(__name__)

MAX_BYTES = 32 * 2**20
PATIENCE_SECONDS = STATEMENT_SECONDS + 5  # which outlasts any read of this process
_RETRY_SECONDS = 60
# Writes wait while a try waits for readers, so a try is brief until no long read is left.
_BRIEF_SECONDS, _FULL_SECONDS = 0.01, 0.3


class WriteAheadLog:
    def __init__(self, database: Path, writes: Pool, long_reads: Gate) -> None:
        self._path = database.with_name(f"{database.name}-wal")
        self._writes = writes
        self._long_reads = long_reads
        self._retry_at: float | None = None

    async def keep_small(self) -> None:
        if self._retry_at is not None:
            if monotonic() > self._retry_at:
                await self.empty()
        elif self._path.exists() and self._path.stat().st_size > MAX_BYTES:
            await self.empty()

    async def empty(self) -> None:
        """Holds back new long reads, and waits for those that began before."""
        ends = monotonic() + PATIENCE_SECONDS
        with self._long_reads.closed(), suppress(Unavailable):
            while monotonic() < ends:
                if await self._truncate():
                    self._retry_at = None
                    return
                await asyncio.sleep(0.3)
        self._retry_at = monotonic() + _RETRY_SECONDS
        log.warning("Another program is using the database, so %s is not yet emptied", self._path)

    async def _truncate(self) -> bool:
        connection = await self._writes.take()
        try:
            assert isinstance(connection, SqliteConnection)
            await connection.rollback()
            seconds = _BRIEF_SECONDS if self._long_reads.in_use else _FULL_SECONDS
            return await connection.truncate_log(seconds)
        finally:
            self._writes.give(connection)
