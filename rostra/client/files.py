"""Reading rows from JSON Lines, JSON and CSV, as programs and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

NOT_UTF8 = 'not UTF-8 text; save the file as UTF-8 (in a spreadsheet, as "CSV UTF-8")'
DELIMITERS = ",;\t|"
LINES_BEFORE_HEADER = 20

_NO_DELIMITER = "\x1f"
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_BETWEEN_VALUES = re.compile(r"[\s,\[\]\ufeff]*")
# Python's and pandas's writers put NaN where a value is missing.
_JSON = json.JSONDecoder(parse_constant=lambda _: None)

csv.field_size_limit(2**31 - 1)


class Row(NamedTuple):
    line: int
    fields: dict[str, Any]


class BadRow(NamedTuple):
    line: int
    reason: str


class Header(NamedTuple):
    """How to know a table's header among the lines above it."""

    matches: Callable[[Collection[str]], bool]
    description: str


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Bytes that are not text come through as surrogates, which `is_text` finds."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        with io.TextIOWrapper(file, encoding, errors) as text:
            yield text


def is_text(text: str) -> bool:
    return not _UNDECODED.search(text)


def unfenced(lines: Iterable[str]) -> Iterator[str]:
    """Blanks the code fence around a file that was copied from a chat, keeping the line numbers."""
    is_fenced = False
    for number, line in enumerate(lines):
        is_fenced = is_fenced or (number == 0 and line.startswith("```"))
        yield "\n" if is_fenced and line.startswith("```") else line


def column_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.removeprefix("\ufeff").strip().casefold())


def rows(path: Path, header: Header) -> Iterator[Row | BadRow]:
    """Each row that is not blank. In JSON Lines and CSV, one bad row does not spoil the rest."""
    with open_text(path) as file:
        rest = unfenced(file)
        top = list(islice(rest, LINES_BEFORE_HEADER))
        lines, suffix = chain(top, rest), path.suffix.lower()
        start = "".join(top).lstrip()
        is_json = suffix in (".json", ".jsonl", ".ndjson") or start.startswith(("{", "["))
        if suffix in (".csv", ".tsv") or not is_json:
            yield from _table(top, lines, header)
        elif _is_json_lines(top):
            yield from _json_lines(lines)
        else:
            yield from _json_document("".join(lines))


def _is_json_lines(top: list[str]) -> bool:
    """A document opens with `[`, or with an object that goes on, key first, on the next line."""
    first, second, *_ = *filter(None, map(str.strip, top)), "", ""
    return not (first.startswith("[") or (second.startswith('"') and not first.endswith("}")))


def _json_lines(lines: Iterable[str]) -> Iterator[Row | BadRow]:
    for number, line in enumerate(lines, start=1):
        # Joining files with `cat` leaves each one's byte order mark at the start of a line.
        if text := line.removeprefix("\ufeff").strip():
            try:
                yield _json_row(number, text, _JSON.decode(text))
            except (ValueError, RecursionError) as error:
                advice = "each line must be one whole JSON object"
                yield BadRow(number, _json_fault(error, advice) if is_text(text) else NOT_UTF8)


def _json_document(text: str) -> Iterator[Row | BadRow]:
    """The objects of an array, or objects that follow one another."""
    line, start, end = 1, 0, 0
    while gap := _BETWEEN_VALUES.match(text, end):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        if start == len(text):
            if text.lstrip().startswith("[") and "]" not in gap.group():
                yield BadRow(line, "the array is never closed; the file may have been cut short")
            return
        try:
            value, end = _JSON.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            advice = "the rest of the file was not read"
            yield BadRow(getattr(error, "lineno", line), _json_fault(error, advice))
            return
        yield _json_row(line, text[start:end], value)


def _json_row(line: int, text: str, value: object) -> Row | BadRow:
    if not is_text(text):
        return BadRow(line, NOT_UTF8)
    return Row(line, value) if isinstance(value, dict) else BadRow(line, "not a JSON object")


def _json_fault(error: Exception, advice: str) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}; {advice}"
    return f"too deep or too large for JSON; {advice}"


def _table(top: list[str], lines: Iterable[str], header: Header) -> Iterator[Row | BadRow]:
    if not (found := _find_header(top, header)):
        if text := "".join(top).strip():
            reason = f"no header was found; it must name {header.description}"
            yield BadRow(1, reason if is_text(text) else NOT_UTF8)
        return
    above, delimiter, names = found
    if twice := [name for name in names if name and names.count(name) > 1]:
        yield BadRow(above, f"two columns are called {twice[0]!r}; rename or remove one")
        return
    reader = csv.reader(
        islice(lines, above, None), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    while True:
        line = above + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            yield BadRow(line, 'a quote is not closed; write a quote inside a cell as ""')
            continue
        if not is_text("".join(cells)):
            yield BadRow(line, NOT_UTF8)
        elif any(cells[len(names) :]):
            yield BadRow(line, f"more cells than columns; quote any that holds {delimiter!r}")
        # Joining files repeats the header.
        elif any(cells) and list(map(column_name, cells)) != names:
            yield Row(line, {k: v for k, v in zip(names, cells, strict=False) if k and v})


def _find_header(top: list[str], header: Header) -> tuple[int, str, list[str]] | None:
    """Its line number, its delimiter and its names."""
    for number, line in enumerate(top, start=1):
        for delimiter in (*(each for each in DELIMITERS if each in line), _NO_DELIMITER):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = list(map(column_name, cells))
            if header.matches(names):
                return number, delimiter, names
    return None
