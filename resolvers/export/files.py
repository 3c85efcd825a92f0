"""An export as CSV or JSON Lines."""

import asyncio
import csv
import io
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

import orjson

from rostra.errors import BadInput
from rostra.resolvers.core.context import Context
from rostra.resolvers.export import rows, transcripts
from rostra.resolvers.export.kinds import FileType, Kind
from rostra.resolvers.search.filters import TopicFilter

_Read = Callable[[Context, TopicFilter], AsyncIterator[Sequence[Any]]]
_TABLES: dict[Kind, tuple[Sequence[str], _Read]] = {
    Kind.DEBATES: (rows.DebateRow._fields, rows.debates),
    Kind.ARGUMENTS: (rows.ArgumentRow._fields, rows.arguments),
    Kind.STANCES: (rows.StanceRow._fields, rows.stances),
}
# Some spreadsheets skip leading blanks, and some take the full-width signs for the plain ones.
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff]*[=+\-@＝＋－＠]")


async def export(
    ctx: Context, where: TopicFilter, kind: Kind, file_type: FileType
) -> AsyncGenerator[bytes]:
    """The file, in pieces of whole lines.

    Each piece is read in a snapshot of its own. So a slow download holds no connection, and a
    takedown, or a topic turned private, takes effect in the middle of one.
    """
    try:
        async for piece in _pieces(ctx, where, kind, file_type):
            await ctx.close()
            if piece:
                yield piece
            await asyncio.sleep(0)  # SQLite's quick reads never give the event loop a turn
    finally:
        await ctx.close()


def _pieces(
    ctx: Context, where: TopicFilter, kind: Kind, file_type: FileType
) -> AsyncIterator[bytes]:
    if kind is Kind.TRANSCRIPTS:
        if file_type is FileType.CSV:
            raise BadInput("Transcripts do not fit a table. Ask for jsonl, or for arguments.")
        return (_json_lines(batch) async for batch in transcripts.transcripts(ctx, where))
    columns, read = _TABLES[kind]
    if file_type is FileType.CSV:
        return _csv(columns, read(ctx, where))
    return (_json_lines(row._asdict() for row in batch) async for batch in read(ctx, where))


def _json_lines(objects: Iterable[dict[str, Any]]) -> bytes:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_PASSTHROUGH_DATETIME
    lines = b"".join(orjson.dumps(item, _time, options) for item in objects)
    if not lines.isascii():  # JSON allows these raw, but many readers take them for a line's end
        for separator in "\x85\u2028\u2029":
            lines = lines.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return lines


async def _csv(columns: Iterable[str], batches: AsyncIterator[Any]) -> AsyncIterator[bytes]:
    # The heading waits for the first read, so that an error there can still be the whole answer.
    first: Sequence[Any] = await anext(batches, [])
    yield ",".join(columns).encode() + b"\r\n" + _csv_lines(first)
    async for batch in batches:
        yield _csv_lines(batch)


def _csv_lines(batch: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in batch)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return _time(value)
    if isinstance(value, list | dict):
        return orjson.dumps(value).decode()
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _time(instant: datetime) -> str:
    """Always with microseconds: pandas takes a column's format from its first value."""
    return instant.isoformat(timespec="microseconds")
