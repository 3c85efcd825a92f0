"""MySQL and MariaDB connections, through aiomysql."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import datetime
from time import monotonic
from typing import Any, Literal, Self

import pymysql
from pymysql.constants import ER, FIELD_TYPE

from rostra.errors import Unavailable
from rostra.models.columns import Instant
from rostra.models.engine.drivers import (
    STATEMENT_SECONDS,
    Contended,
    RawRows,
    Step,
    took_too_long,
    unencodable,
)
from rostra.models.engine.drivers.mysql_connect import connect
from rostra.settings import Settings

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 2
_TRUSTED_IDLE_SECONDS = 0.5
_STEPS_AT_ONCE = 200
_RACES = (ER.LOCK_DEADLOCK, ER.DUP_ENTRY)
_TIMEOUTS = (1969, 3024)  # MariaDB's, MySQL's
_INTEGERS = (FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG)
# Everything else stays text, as on SQLite, for the statement's own decoders.
_DECODERS = dict.fromkeys(_INTEGERS, int) | {
    FIELD_TYPE.DOUBLE: float,
    FIELD_TYPE.NEWDECIMAL: lambda text: float(text) if "." in text else int(text),
}


class MysqlConnection:
    def __init__(self, connection: Any, cursor: Any) -> None:
        self._db = connection
        self._cursor = cursor
        self._last_used = monotonic()

    @classmethod
    async def open(
        cls, settings: Settings, mode: Literal["snapshot", "write", "autocommit"]
    ) -> Self:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                db = await connect(settings, conv=_DECODERS, autocommit=mode == "autocommit")
        except (pymysql.MySQLError, OSError) as error:
            log.warning("Cannot connect to the database: %r", error)
            raise Unavailable from error
        connection = cls(db, await db.cursor())
        time_limit = (
            f"max_statement_time = {STATEMENT_SECONDS}"
            if "MariaDB" in db.get_server_info()
            else f"max_execution_time = {STATEMENT_SECONDS * 1000}"
        )
        # A writer must see what was committed while it waited for a lock.
        isolation = "READ COMMITTED" if mode == "write" else "REPEATABLE READ"
        await connection._send(
            f"SET SESSION TRANSACTION ISOLATION LEVEL {isolation};"
            f"SET NAMES utf8mb4; SET sql_mode = 'TRADITIONAL', sql_notes = 0, {time_limit},"
            f" innodb_lock_wait_timeout = {STATEMENT_SECONDS - 2}"
        )
        return connection

    @property
    def usable(self) -> bool:
        return not self._db.closed

    async def begin(self) -> None:
        """The first statement begins the transaction. This only finds out a dead connection."""
        if monotonic() - self._last_used > _TRUSTED_IDLE_SECONDS:
            await self._send("DO 0", _CONNECT_SECONDS)

    async def run(self, steps: Sequence[Step], *, commit: bool = False) -> RawRows:
        texts = [*map(self._text, steps), "COMMIT"] if commit else list(map(self._text, steps))
        return await self._send_joined(";", texts)

    async def union(self, steps: Sequence[Step]) -> RawRows:
        return await self._send_joined(" UNION ALL ", [f"({self._text(step)})" for step in steps])

    async def rollback(self) -> None:
        if not self._db.get_autocommit():
            await self._send("ROLLBACK", _CONNECT_SECONDS)

    def close(self) -> None:
        self._db.close()

    def _text(self, step: Step) -> str:
        statement, values = step
        return statement.sql % {name: self._escaped(values[name]) for name in statement.names}

    def _escaped(self, value: Any) -> str:
        if isinstance(value, list | tuple | set | frozenset):
            return f"({','.join(map(self._escaped, value)) or 'NULL'})"
        return str(self._db.escape(Instant.encode(value) if isinstance(value, datetime) else value))

    async def _send_joined(self, glue: str, texts: list[str]) -> RawRows:
        rows: list[Sequence[Any]] = []
        for start in range(0, len(texts), _STEPS_AT_ONCE):
            rows += await self._send(glue.join(texts[start : start + _STEPS_AT_ONCE]))
        return rows

    async def _send(self, sql: str, seconds: float = STATEMENT_SECONDS + 2) -> RawRows:
        try:
            encoded = sql.encode()  # aiomysql's own encoding would let surrogates through
        except UnicodeEncodeError:
            raise unencodable() from None
        try:
            async with asyncio.timeout(seconds):
                await self._cursor.execute(encoded)
                rows = list(await self._cursor.fetchall())
                while await self._cursor.nextset():
                    rows += await self._cursor.fetchall()
        except BaseException as error:
            self.close()  # what is left of the reply is unknown; closing also rolls back
            if translated := _translate(error):
                raise translated from error
            raise
        self._last_used = monotonic()
        return rows


def _translate(error: BaseException) -> Exception | None:
    code = error.args[0] if isinstance(error, pymysql.MySQLError) and error.args else None
    if code in _RACES:
        return Contended()
    if code in _TIMEOUTS:
        return took_too_long()
    outages = (pymysql.OperationalError, pymysql.InterfaceError, pymysql.InternalError, OSError)
    if isinstance(error, outages):
        log.warning("The database failed: %r", error)
        return Unavailable()
    return None
