"""SQLite connections.

Most statements take less time than a hop to a thread, so they run on the event loop. Only what
can wait or run long moves to the connection's thread: locking, committing and slow selects.
"""

import asyncio
import logging
import math
import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from time import monotonic
from typing import Any

from rostra.errors import TooLarge, Unavailable
from rostra.models.columns import Instant, Json
from rostra.models.engine.drivers import (
    STATEMENT_SECONDS,
    Contended,
    RawRows,
    Step,
    took_too_long,
    unencodable,
)

log = logging.getLogger(__name__)

_INLINE_SECONDS = 0.004
_BUGS = ("SQLITE_ERROR", "SQLITE_MISUSE", "SQLITE_CONSTRAINT")
_RACES = ("SQLITE_CONSTRAINT_PRIMARYKEY", "SQLITE_CONSTRAINT_UNIQUE")


def _bound(value: Any) -> Any:
    if isinstance(value, datetime):
        return Instant.encode(value)
    return Json.encode(list(value)) if isinstance(value, list | tuple | set | frozenset) else value


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError:
        raise unencodable() from None
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "SQLITE_MISUSE")
        if name == "SQLITE_INTERRUPT":
            raise took_too_long() from None
        if name in _RACES:
            raise Contended from error
        if name.startswith(_BUGS):
            raise
        log.warning("SQLite failed: %s", error)
        raise Unavailable from error


class SqliteConnection:
    def __init__(self, path: Path, *, writes: bool) -> None:
        with _translated():
            self._db = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode=rw",
                uri=True,
                timeout=STATEMENT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                cached_statements=512,
            )
            self._db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")
        self._writes = writes
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._job: Future[Any] = Future()  # the thread's latest
        self._job.set_result(None)
        self._deadline = math.inf
        self._db.set_progress_handler(lambda: monotonic() > self._deadline, 5000)
        self.usable = True

    async def begin(self) -> None:
        if self._writes:
            await self._in_thread(self._command, "BEGIN IMMEDIATE")
        else:
            self._command("BEGIN")

    async def run(self, steps: Sequence[Step], *, commit: bool = False) -> RawRows:
        rows: RawRows = ()
        for step in steps:
            if step[0].reads:
                rows = await self._select(step)
            else:
                self._execute(step, math.inf)  # an interrupted write would undo the transaction
        if commit:
            await self._in_thread(self._command, "COMMIT")
        return rows

    async def union(self, steps: Sequence[Step]) -> RawRows:
        return [row for step in steps for row in await self._select(step)]

    async def rollback(self) -> None:
        if self._db.in_transaction:
            self._command("ROLLBACK")

    def close(self) -> None:
        if self.usable:
            self.usable = False
            self._deadline = 0
            self._job.add_done_callback(lambda _: self._db.close())  # at once, if it is idle
            self._thread.shutdown(wait=False)

    async def _select(self, step: Step) -> RawRows:
        try:
            return self._execute(step, _INLINE_SECONDS)
        except TooLarge:
            rows: RawRows = await self._in_thread(self._execute, step, STATEMENT_SECONDS)
            return rows

    def _execute(self, step: Step, seconds: float) -> RawRows:
        statement, values = step
        self._deadline = monotonic() + seconds
        with _translated():
            bound = {name: _bound(values[name]) for name in statement.names}
            return self._db.execute(statement.sql, bound).fetchall()

    def _command(self, sql: str) -> None:
        self._deadline = math.inf
        with _translated():
            self._db.execute(sql)

    async def _in_thread(self, work: Any, *arguments: Any) -> Any:
        self._job = self._thread.submit(work, *arguments)
        try:
            return await asyncio.wrap_future(self._job)
        except asyncio.CancelledError:
            self.close()  # the thread may still be using it
            raise
