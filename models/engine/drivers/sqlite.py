"""SQLite connections.

Most statements take less time than a hop to a thread, so they run on the event loop. Only what
can wait or run long moves to the connection's thread: committing, and slow or large selects.
"""

import asyncio
import logging
import math
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from time import monotonic, thread_time
from typing import Any, TypeVar

from rostra.allowance.threads import background_thread
from rostra.errors import TooLarge, Unavailable
from rostra.models.columns import Instant, Json
from rostra.models.engine.drivers import (
    CHUNK_BYTES,
    COLLECTIONS,
    FULL,
    LOCKED,
    READ_ONLY,
    STATEMENT_SECONDS,
    Contended,
    Keep,
    RawRows,
    Step,
    Unreachable,
    took_too_long,
    unencodable,
)
from rostra.models.engine.statements import Compiled

log = logging.getLogger(__name__)

T = TypeVar("T")

_INLINE_SECONDS = 0.002
_LOCK_POLL_SECONDS = 0.003
_CAUSES = {sqlite3.SQLITE_READONLY: READ_ONLY, sqlite3.SQLITE_FULL: FULL}
_BUGS = ("SQLITE_ERROR", "SQLITE_MISUSE", "SQLITE_CONSTRAINT")
_RACES = ("SQLITE_CONSTRAINT_PRIMARYKEY", "SQLITE_CONSTRAINT_UNIQUE")


class _Locked(Unavailable):
    pass


def _bound(value: Any) -> Any:
    if isinstance(value, datetime):
        return Instant.encode(value)
    return Json.encode(list(value)) if isinstance(value, COLLECTIONS) else value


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
        if name.startswith("SQLITE_BUSY"):
            raise _Locked(LOCKED) from error
        log.warning("SQLite failed: %s", error)
        cause = _CAUSES.get(error.sqlite_errorcode & 0xFF)
        raise (Unavailable(cause) if cause else Unreachable()) from error


class SqliteConnection:
    server_is_silent = False

    def __init__(self, path: Path, *, writes: bool, is_urgent: bool) -> None:
        with _translated():
            self._db = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode=rw",
                uri=True,
                timeout=1,
                isolation_level=None,
                check_same_thread=False,
                cached_statements=512,
            )
            self._db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")
            if writes:
                self._db.executescript("PRAGMA secure_delete = ON; PRAGMA busy_timeout = 0")
        self._cursor = self._db.cursor()
        self._writes = writes
        self._thread = ThreadPoolExecutor(1, "sqlite") if is_urgent else background_thread("sqlite")
        self._job: Future[Any] = Future()  # the thread's latest
        self._job.set_result(None)
        self._deadline = math.inf
        self._db.set_progress_handler(lambda: monotonic() > self._deadline, 5000)
        self._worked = self._cpu = self._job_began = 0.0
        self.usable = True

    @property
    def thread_seconds(self) -> float:
        return self._worked + (0 if self._job.done() else monotonic() - self._job_began)

    @property
    def work_seconds(self) -> float:
        return self._cpu + self.thread_seconds - self._worked

    async def begin(self, deadline: float) -> None:
        self._worked = self._cpu = 0.0
        while True:
            try:
                return self._command("BEGIN IMMEDIATE" if self._writes else "BEGIN")
            except _Locked:
                if monotonic() > deadline:
                    log.warning("Another program has kept the SQLite database locked")
                    raise
            await asyncio.sleep(_LOCK_POLL_SECONDS)

    async def run(
        self, changes: Sequence[Step], reads: Sequence[Step], *, commit: bool = False
    ) -> RawRows:
        rows: list[Sequence[Any]] = []

        async def keep(more: RawRows, _: int) -> None:
            rows.extend(more)

        for step in changes:
            self._allow(math.inf)  # an interrupted write would undo the transaction
            self._execute(step)
        await self.select(reads, keep)
        if commit:
            await self._in_thread(self._command, "COMMIT")
        return rows

    async def select(self, steps: Sequence[Step], keep: Keep) -> None:
        for step in steps:
            try:
                self._allow(_INLINE_SECONDS)
                rows, size, more = self._start(step)
            except TooLarge:
                self._allow(STATEMENT_SECONDS)
                rows, size, more = await self._in_thread(self._start, step)
            await keep(rows, size)
            while more:
                self._allow(STATEMENT_SECONDS)
                rows, size, more = await self._in_thread(self._fetch, step[0])
                await keep(rows, size)

    async def rollback(self) -> None:
        if self._db.in_transaction:
            self._command("ROLLBACK")

    async def truncate_log(self, seconds: float) -> bool:
        """Says whether it could, within `seconds` of waiting for readers."""
        self._command(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")
        was_busy = await self._in_thread(self._checkpoint)
        self._command("PRAGMA busy_timeout = 0")
        return not was_busy

    def interrupt(self) -> None:
        self._deadline = 0

    def close(self) -> None:
        if self.usable:
            self.usable = False
            self._deadline = 0
            self._job.add_done_callback(self._disconnect)  # at once, if it is idle
            self._thread.shutdown(wait=False)

    def _disconnect(self, _: object) -> None:
        self._cursor.close()  # an unfinished select would keep its snapshot
        self._db.close()

    def _allow(self, seconds: float) -> None:
        if not self.usable:
            raise Unreachable
        self._deadline = monotonic() + seconds

    def _start(self, step: Step) -> tuple[RawRows, int, bool]:
        self._execute(step)
        return self._fetch(step[0])

    def _fetch(self, statement: Compiled) -> tuple[RawRows, int, bool]:
        """The next rows, their size, and whether there may be more."""
        rows, size = list[Any](), 0
        with _translated():
            while size < CHUNK_BYTES:
                rows += (few := self._cursor.fetchmany(statement.rows_at_once))
                size += statement.size_of(few)
                if len(few) < statement.rows_at_once:
                    return rows, size, False
        return rows, size, True

    def _execute(self, step: Step) -> None:
        statement, values = step
        with _translated():
            bound = {name: _bound(values[name]) for name in statement.names}
            self._cursor.execute(statement.sql, bound)

    def _command(self, sql: str) -> None:
        self._deadline = math.inf
        with _translated():
            self._cursor.execute(sql).fetchall()

    def _checkpoint(self) -> bool:
        with _translated():
            return bool(self._cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0])

    async def _in_thread(self, work: Callable[..., T], *arguments: Any) -> T:
        def timed() -> T:
            cpu = thread_time()
            try:
                return work(*arguments)
            finally:
                self._cpu += thread_time() - cpu
                self._worked += monotonic() - self._job_began

        self._job_began = monotonic()
        job: Future[T] = self._thread.submit(timed)
        self._job = job
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            self.close()  # the thread may still be using it
            raise
