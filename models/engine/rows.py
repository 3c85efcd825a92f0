"""Which of a table's columns a select loads, and turning their values into rows.

This is the one module that fills a SQLModel instance without its constructor.
"""

from abc import ABCMeta
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NoReturn

import sqlalchemy as sa
from sqlmodel.sql.expression import SelectOfScalar

from rostra.models.columns import Coded, Json
from rostra.models.tables import Row

Decoder = Callable[[Any], Any]
# The names of the columns to load, or None for them all. `TABLE.*` is all but a table's texts.
Columns = frozenset[str] | None

# Like keys, these are read by the loaders themselves.
_ALWAYS = ("agent_id", "log_position", "log_nonce", "review_status", "visibility")


class NotLoaded(Exception):
    """A column was read from a row that was loaded without it."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name  # which `Columns` must hold


def is_text(column: Any) -> bool:
    return isinstance(column.type, sa.Text | Json | sa.LargeBinary)


def tables_of(select: sa.Select[Any]) -> list[sa.Table]:
    """Those whose whole rows it selects."""
    items = (selected["expr"] for selected in select.column_descriptions)
    return [item.__table__ for item in items if isinstance(item, type)]  # type: ignore[attr-defined]


def names_of(column: sa.Column[Any]) -> tuple[str, str]:
    """Either has it loaded. The second is what a reader that misses it asks for."""
    return column.name, column.name if is_text(column) else f"{column.table.name}.*"


def spell_out(select: sa.Select[Any], wanted: Columns) -> tuple[list[Any], Decoder | None]:
    """A select's columns, and how to turn their values into its result, if they are not that."""
    columns: list[Any] = []
    readers: list[tuple[int | slice, Decoder | None]] = []
    for selected in select.column_descriptions:
        item, start = selected["expr"], len(columns)
        if isinstance(item, type):
            table: sa.Table = item.__table__  # type: ignore[attr-defined]
            columns += [column for column in table.columns if _is_loaded(column, wanted)]
            names = tuple(column.name for column in columns[start:])
            readers.append((slice(start, len(columns)), _row_builder(item, names)))
        else:
            columns.append(item)
            readers.append((start, _decoder(item.type)))

    first, read_first = readers[0]

    def decode_one(raw: Sequence[Any]) -> Any:
        value = raw[first]
        return value if read_first is None or value is None else read_first(value)

    def decode_all(raw: Sequence[Any]) -> Any:
        values = [
            raw[where] if read is None or raw[where] is None else read(raw[where])
            for where, read in readers
        ]
        return tuple(values)

    if isinstance(select, SelectOfScalar):
        return columns, read_first if isinstance(first, slice) else decode_one
    return columns, decode_all if any(read for _, read in readers) else None


def _is_loaded(column: sa.Column[Any], wanted: Columns) -> bool:
    if wanted is None or column.primary_key or column.foreign_keys or column.name in _ALWAYS:
        return True
    return not wanted.isdisjoint(names_of(column))


def _decoder(kind: sa.types.TypeEngine[Any]) -> Decoder | None:
    if isinstance(kind, Coded):
        return kind.decode
    return bool if isinstance(kind, sa.Boolean) else None


def _not_loaded(column: sa.Column[Any]) -> property:
    def refuse(_: Row) -> NoReturn:
        raise NotLoaded(names_of(column)[1])

    return property(refuse)


@lru_cache(1024)
def _row_builder(model: type[Row], names: tuple[str, ...]) -> Decoder:
    columns = model.__table__.columns
    coded = [(name, read) for name in names if (read := _decoder(columns[name].type))]
    # A subclass that the ORM never sees, so that a column which was not loaded can raise.
    attributes = {c.name: None if c.name in names else _not_loaded(c) for c in columns}
    plain: Any = ABCMeta.__new__(type(model), model.__name__, (model,), attributes)
    new, set_attribute = object.__new__, object.__setattr__

    def build(raw: Sequence[Any]) -> Row:
        values = dict(zip(names, raw, strict=False))  # a tag may follow
        for name, read in coded:
            if (value := values[name]) is not None:
                values[name] = read(value)
        row: Row = new(plain)
        set_attribute(row, "__dict__", values)
        return row

    return build
