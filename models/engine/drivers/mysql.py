"""MySQL and MariaDB connections, through aiomysql."""

import asyncio
import logging
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from time import monotonic
from typing import Any, Self, TypeVar

import aiomysql
import pymysql
from pymysql.constants import ER, FIELD_TYPE

from rostra.errors import Unavailable
from rostra.models.columns import Instant
from rostra.models.engine.drivers import (
    CHUNK_BYTES,
    COLLECTIONS,
    FULL,
    LOCKED,
    READ_ONLY,
    STATEMENT_SECONDS,
    Contended,
    Keep,
    Mode,
    RawRows,
    Step,
    Unreachable,
    took_too_long,
    unencodable,
)
from rostra.models.engine.drivers.mysql_connect import connect
from rostra.models.engine.statements import Compiled
from rostra.settings import Settings

log = logging.getLogger(__name__)

T = TypeVar("T")

_CONNECT_SECONDS = 2
_SILENT_SECONDS = 4  # the log's tail asks several times a second
_FREE_SECONDS = 0.005
_TRUSTED_IDLE_SECONDS = 0.5
_STEPS_AT_ONCE = 400
_MOST_REPLIES = 2
_CHARACTERS_AT_ONCE = 2**20
_ROWS_AT_ONCE = 64  # which aiomysql parses in about half a millisecond
_RACES = (ER.LOCK_DEADLOCK, ER.DUP_ENTRY)
_TIMEOUTS = (1969, 3024)  # MariaDB's, MySQL's
_CAUSES = {
    ER.OPTION_PREVENTS_STATEMENT: READ_ONLY,
    ER.OPEN_AS_READONLY: READ_ONLY,
    1792: READ_ONLY,  # the transaction is
    1836: READ_ONLY,  # the storage engine is
    ER.DISK_FULL: FULL,
    ER.RECORD_FILE_FULL: FULL,
    ER.LOCK_WAIT_TIMEOUT: LOCKED,
}
# uvloop raises RuntimeError for a write to a socket that the server has closed.
_OUTAGES = (
    pymysql.OperationalError,
    pymysql.InterfaceError,
    pymysql.InternalError,
    OSError,
    RuntimeError,
)
_INTEGERS = (FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG)
# Everything else stays text, as on SQLite, for the statement's own decoders.
_DECODERS = dict.fromkeys(_INTEGERS, int) | {
    FIELD_TYPE.DOUBLE: float,
    FIELD_TYPE.NEWDECIMAL: lambda text: float(text) if "." in text else int(text),
}


class Server:
    """What the connections to one server share."""

    def __init__(self, settings: Settings) -> None:
        self.latency = 0.0  # of the slowest recent select that was no work for it
        self.answered_at = 0.0
        self._settings = settings
        self._threads: list[int] = []
        self._task: asyncio.Task[None] | None = None

    def cancel(self, thread: int) -> None:
        """A server does not notice that a connection has closed until its select is done."""
        self._threads.append(thread)
        self._task = self._task or asyncio.create_task(self._kill_all())

    async def finished(self) -> None:
        if self._task:
            await self._task

    async def _kill_all(self) -> None:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                with closing(await connect(self._settings)) as db:
                    while self._threads:
                        with suppress(pymysql.OperationalError):  # it may have ended meanwhile
                            # Not KILL QUERY, which does nothing if the select has yet to start.
                            await db.query(f"KILL CONNECTION {self._threads.pop():d}")
        except (pymysql.MySQLError, *_OUTAGES) as error:
            log.warning("Cannot stop a query in the database: %r", error)
        finally:
            # A server that restarts numbers its threads afresh, so none is kept for later.
            self._threads, self._task = [], None


class MysqlConnection:
    thread_seconds = 0.0

    def __init__(self, connection: Any, cursor: Any, stream: Any, server: Server) -> None:
        self._db = connection
        self._cursor = cursor
        self._stream = stream  # a cursor that reads rows only as they are asked for
        self._server = server
        self._is_mariadb = "MariaDB" in connection.get_server_info()
        self._is_selecting = self._was_stopped = False
        self._working_since: float | None = None
        self._worked = 0.0
        self._last_used = monotonic()

    @classmethod
    async def open(cls, settings: Settings, mode: Mode, server: Server) -> Self:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                db = await connect(settings, conv=_DECODERS, autocommit=mode == "autocommit")
        except (pymysql.MySQLError, OSError) as error:
            log.warning("Cannot connect to the database: %r", error)
            raise Unreachable from error
        connection = cls(db, await db.cursor(), await db.cursor(aiomysql.SSCursor), server)
        time_limit = (
            f"max_statement_time = {STATEMENT_SECONDS}"
            if connection._is_mariadb
            else f"max_execution_time = {STATEMENT_SECONDS * 1000}"
        )
        # A writer must see what was committed while it waited for a lock.
        isolation = "READ COMMITTED" if mode == "write" else "REPEATABLE READ"
        await connection._send(
            f"SET SESSION TRANSACTION ISOLATION LEVEL {isolation};"
            f"SET NAMES utf8mb4; SET sql_mode = 'TRADITIONAL', sql_notes = 0, {time_limit},"
            f" innodb_lock_wait_timeout = {STATEMENT_SECONDS - 2}, group_concat_max_len = {2**30}"
        )
        return connection

    @property
    def usable(self) -> bool:
        return not self._db.closed

    @property
    def server_is_silent(self) -> bool:
        return monotonic() - self._server.answered_at > _SILENT_SECONDS

    @property
    def work_seconds(self) -> float:
        since = self._working_since
        return self._worked + (0 if since is None else monotonic() - since)

    async def begin(self, deadline: float) -> None:
        """The first statement begins the transaction. This only finds out a dead connection."""
        self._worked = 0.0
        if self._db.was_closed_by_server:
            raise Unreachable
        if monotonic() - self._last_used > _TRUSTED_IDLE_SECONDS:
            await self._send("DO 0", _CONNECT_SECONDS)

    async def run(
        self, changes: Sequence[Step], reads: Sequence[Step], *, commit: bool = False
    ) -> RawRows:
        texts = [*map(self._text, changes), *self._unions(reads), *["COMMIT"] * commit]
        rows: list[Sequence[Any]] = []
        for batch in _batches(texts):
            sql = ";".join(batch)
            if self._is_mariadb and len(batch) > _MOST_REPLIES:
                sql = f"BEGIN NOT ATOMIC {sql}; END"  # which gets one reply, and not one for each
            rows += await self._send(sql)
        return rows

    async def select(self, steps: Sequence[Step], keep: Keep) -> None:
        statement = steps[0][0]
        for sql in map(_encoded, self._unions(steps)):
            with self._exchange(STATEMENT_SECONDS + 2):
                await keep(*await self._timed(self._start(sql, statement), len(steps)))
                while self._is_selecting:
                    await keep(*await self._timed(self._fetch(statement), len(steps)))

    async def rollback(self) -> None:
        if not self._db.get_autocommit():
            await self._send("ROLLBACK", _CONNECT_SECONDS)

    def interrupt(self) -> None:
        if self._is_selecting:
            self.close()

    def close(self) -> None:
        if self._is_selecting:
            self._is_selecting = False
            self._server.cancel(self._db.thread_id())
        self._was_stopped = True
        self._db.close()

    async def _timed(self, reply: Awaitable[T], selects: int) -> T:
        """A wait also takes in the network and a busy event loop, which are not the server's work.

        So it counts only once it is well past a trivial select's, and the loop has had a turn.
        """

        def count() -> None:
            self._working_since = monotonic()

        began, server = monotonic(), self._server
        if self._db.get_autocommit():
            rows = await reply
            if selects == 1:  # the log's tail, the clock or a key check
                server.latency = max(monotonic() - began, 0.95 * server.latency)
            return rows
        timer = self._db.loop.call_later(_FREE_SECONDS + 3 * server.latency, count)
        try:
            return await reply
        finally:
            timer.cancel()
            self._worked, self._working_since = self.work_seconds, None

    async def _start(self, sql: bytes, statement: Compiled) -> tuple[RawRows, int]:
        self._is_selecting = True
        await self._stream.execute(sql)
        return await self._fetch(statement)

    async def _fetch(self, statement: Compiled) -> tuple[RawRows, int]:
        rows, size = list[Any](), 0
        while self._is_selecting and size < CHUNK_BYTES and len(rows) < _ROWS_AT_ONCE:
            rows += (few := await self._stream.fetchmany(statement.rows_at_once))
            size += statement.size_of(few)
            self._is_selecting = len(few) == statement.rows_at_once
        return rows, size

    def _unions(self, steps: Sequence[Step]) -> Iterator[str]:
        for start in range(0, len(steps), _STEPS_AT_ONCE):
            texts = list(map(self._text, steps[start : start + _STEPS_AT_ONCE]))
            yield f"({') UNION ALL ('.join(texts)})" if len(texts) > 1 else texts[0]

    def _text(self, step: Step) -> str:
        statement, values = step
        sql = statement.sql
        if not self._is_mariadb:  # MySQL can skip locked rows only in its newer wording
            sql = sql.replace("LOCK IN SHARE MODE", "FOR SHARE")
        return sql % {name: self._escaped(values[name]) for name in statement.names}

    def _escaped(self, value: Any) -> str:
        if isinstance(value, str):
            return f"'{self._db.escape_string(value)}'"
        if value is None:
            return "NULL"
        if type(value) is int:
            return str(value)
        if isinstance(value, datetime):
            return f"'{Instant.encode(value)}'"
        if isinstance(value, COLLECTIONS):
            return f"({','.join(map(self._escaped, value)) or 'NULL'})"
        return str(self._db.escape(value))

    async def _send(self, sql: str, seconds: float = STATEMENT_SECONDS + 2) -> RawRows:
        encoded = _encoded(sql)
        with self._exchange(seconds):
            await self._cursor.execute(encoded)
            rows = list(await self._cursor.fetchall())
            while await self._cursor.nextset():
                rows += await self._cursor.fetchall()
        return rows

    def _give_up(self) -> None:
        log.warning("The database has stopped answering")
        self._is_selecting = False
        self.close()

    @contextmanager
    def _exchange(self, seconds: float) -> Iterator[None]:
        """Closing the connection ends any wait for a server that has stopped answering."""
        timer = self._db.loop.call_later(seconds, self._give_up)
        try:
            yield
        except BaseException as error:
            if self._was_stopped and isinstance(error, Exception):
                raise Unreachable from error
            # The select is over, and after a restart its thread's number is another's.
            if isinstance(error, (pymysql.MySQLError, *_OUTAGES)):
                self._is_selecting = False
            self.close()  # what is left of the reply is unknown; closing also rolls back
            if translated := _translate(error):
                raise translated from error
            raise
        finally:
            timer.cancel()
        if self._db.closed:  # perhaps before the last row
            raise Unreachable
        self._last_used = self._server.answered_at = monotonic()


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """Each is well within the server's limit on a packet."""
    batch, length = list[str](), 0
    for text in texts:
        if batch and (length + len(text) > _CHARACTERS_AT_ONCE or len(batch) == _STEPS_AT_ONCE):
            yield batch
            batch, length = [], 0
        batch.append(text)
        length += len(text)
    if batch:
        yield batch


def _encoded(sql: str) -> bytes:
    try:
        return sql.encode()  # aiomysql's own encoding would let surrogates through
    except UnicodeEncodeError:
        raise unencodable() from None


def _translate(error: BaseException) -> Exception | None:
    code = error.args[0] if isinstance(error, pymysql.MySQLError) and error.args else None
    if code in _RACES:
        return Contended()
    if code in _TIMEOUTS:
        return took_too_long()
    if code in _CAUSES or isinstance(error, _OUTAGES):
        log.warning("The database failed: %r", error)
        return Unavailable(_CAUSES[code]) if code in _CAUSES else Unreachable()
    return None
