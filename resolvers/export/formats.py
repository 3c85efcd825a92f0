"""Values as CSV and as JSON."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import orjson

# Some spreadsheets skip leading blanks, and some take the full-width signs for the plain ones.
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff]*[=+\-@＝＋－＠]")
# JSON allows these raw, but many readers take them for a line's end.
_SEPARATORS = {each.encode(): b"\\u%04x" % ord(each) for each in "\x85\u2028\u2029"}


def time(instant: datetime) -> str:
    """Always with microseconds: pandas takes a column's format from its first value."""
    return instant.isoformat(timespec="microseconds")


def json_items(values: Iterable[Any], between: bytes = b",") -> bytes:
    text = between.join(map(orjson.dumps, values))
    if not text.isascii():
        for raw, escaped in _SEPARATORS.items():
            text = text.replace(raw, escaped)
    return text


def json_lines(rows: Iterable[Any]) -> bytes:
    """Each row is a named tuple."""
    lines = json_items((row._asdict() for row in rows), b"\n")
    return lines and lines + b"\n"


def csv_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return orjson.dumps(value).decode() if isinstance(value, list | dict) else value
