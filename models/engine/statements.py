"""Statements that SQLAlchemy compiles once and a driver then runs directly.

Going through the ORM for each execution costs several times more than the query itself. This is
the one module that fills a SQLModel instance without its constructor.
"""

from abc import ABCMeta
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, Generic, Literal, NoReturn, TypeVar, TypeVarTuple, overload

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import mysql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel.sql.expression import Select, SelectOfScalar

from rostra.models.columns import Coded, Json
from rostra.models.tables import Row

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
Dialect = Literal["sqlite", "mysql"]
Decoder = Callable[[Any], Any]
Texts = frozenset[str] | None  # the names of the long columns to load, or None for them all

_VALUE_BYTES = 64

_DIALECTS = {
    "sqlite": sqlite.dialect(paramstyle="named"),
    "mysql": mysql.dialect(paramstyle="pyformat"),
}


def param(name: str) -> sa.BindParameter[Any]:
    """A value given, by keyword, each time the statement runs."""
    return sa.bindparam(name, None)


class _List(FunctionElement[Any]):
    inherit_cache = True


@compiles(_List, "sqlite")
def _sqlite_list(element: _List, compiler: SQLCompiler, **options: Any) -> str:
    return f"(SELECT value FROM json_each({compiler.process(element.clauses, **options)}))"


@compiles(_List)
def _mysql_list(element: _List, compiler: SQLCompiler, **options: Any) -> str:
    return compiler.process(element.clauses, **options)


def among(column: Any, name: str) -> sa.ColumnElement[bool]:
    """`column IN (...)`, for a list parameter of any length."""
    condition: sa.ColumnElement[bool] = column.bool_op("IN")(_List(param(name)))
    return condition


class Likely(FunctionElement[bool]):
    """A condition that most rows meet, whose index SQLite would otherwise take for selective."""

    inherit_cache = True


@compiles(Likely, "sqlite")
def _sqlite_likely(element: Likely, compiler: SQLCompiler, **options: Any) -> str:
    return f"likely({compiler.process(element.clauses, **options)})"


@compiles(Likely)
def _mysql_likely(element: Likely, compiler: SQLCompiler, **options: Any) -> str:
    return f"({compiler.process(element.clauses, **options)})"


class NotLoaded(Exception):
    """A text was read from a row that was loaded without it."""

    def __init__(self, column: str) -> None:
        super().__init__(column)
        self.column = column


class Compiled:
    """A statement in one dialect: its text, its constants, and how to read its rows."""

    def __init__(self, clause: Any, dialect: Dialect, texts: Texts) -> None:
        self.reads = isinstance(clause, sa.Select)
        self.decode: Decoder | None = None
        if self.reads:
            self._row_bytes = _VALUE_BYTES * len(clause.selected_columns)
            clause, self.decode = _plan_rows(clause, texts, packed=dialect == "mysql")
            self._long = [i for i, each in enumerate(clause.selected_columns) if _is_long(each)]
            self.rows_at_once = 4 if self._long else 128
        compiled = clause.compile(
            dialect=_DIALECTS[dialect], compile_kwargs={"render_postcompile": True}
        )
        self.sql = str(compiled)
        self.names: list[str] = list(compiled.params)
        self.constants = {k: v for k, v in compiled.params.items() if v is not None}

    def size_of(self, rows: Sequence[Sequence[Any]]) -> int:
        """About how many bytes of memory these rows take once they are decoded."""
        long = sum([row[place].__sizeof__() for place in self._long for row in rows])
        return len(rows) * self._row_bytes + long


class Statement(Generic[T]):
    def __init__(self, clause: sa.Executable, texts: Texts = None) -> None:
        self.compiled = cache(lambda dialect: Compiled(clause, dialect, texts))
        self._clause: Any = clause
        self._variants: dict[frozenset[str], Statement[T]] = {}

    def loading(self, texts: Texts) -> "Statement[T]":
        """The same select, whose table rows hold only these of their long columns."""
        if texts is None:
            return self
        if (variant := self._variants.get(texts := texts & self._texts)) is None:
            variant = self._variants[texts] = Statement(self._clause, texts)
        return variant

    @cached_property
    def _texts(self) -> frozenset[str]:
        return frozenset(each.name for each in self._clause.selected_columns if _is_long(each))


@overload
def prepare(clause: SelectOfScalar[T]) -> Statement[T]: ...
@overload
def prepare(clause: Select[*Ts]) -> Statement[tuple[*Ts]]: ...
@overload
def prepare(clause: sa.Executable) -> Statement[Any]: ...
def prepare(clause: sa.Executable) -> Statement[Any]:
    """Keep the result in a constant, or behind `functools.cache` if it has variants.

    A `sqlmodel.select` of one table or column gives bare values; other selects give tuples.
    """
    return Statement(clause)


def _is_long(column: Any) -> bool:
    return isinstance(column.type, sa.Text | Json | sa.LargeBinary)


def _plan_rows(
    select: sa.Select[Any], texts: Texts, *, packed: bool
) -> tuple[sa.Select[Any], Decoder | None]:
    """Spells out a select's columns, and says how to turn a raw row into its values.

    aiomysql parses each column's description in Python, so `packed` fetches a whole table row
    as one JSON array, in the bytes that orjson wants.
    """
    columns: list[Any] = []
    readers: list[tuple[int | slice, Decoder | None]] = []
    for selected in select.column_descriptions:
        item, start = selected["expr"], len(columns)
        if not isinstance(item, type):
            columns.append(item)
            readers.append((start, _decoder(item.type)))
            continue
        table: sa.Table = item.__table__  # type: ignore[attr-defined]
        kept = [c for c in table.columns if texts is None or c.name in texts or not _is_long(c)]
        names = tuple(each.name for each in kept)
        if packed:
            columns.append(sa.cast(sa.func.json_array(*kept), sa.LargeBinary))
            readers.append((start, _row_builder(item, names, orjson.loads)))
        else:
            columns.extend(kept)
            readers.append((slice(start, len(columns)), _row_builder(item, names, tuple)))

    first, read_first = readers[0]

    def decode_one(raw: Sequence[Any]) -> Any:
        value = raw[first]
        return value if read_first is None or value is None else read_first(value)

    def decode_all(raw: Sequence[Any]) -> Any:
        return tuple(
            raw[where] if read is None or raw[where] is None else read(raw[where])
            for where, read in readers
        )

    flat = select.with_only_columns(*columns)
    if isinstance(select, SelectOfScalar):
        return flat, decode_one
    return flat, decode_all if any(read for _, read in readers) else None


def _decoder(kind: sa.types.TypeEngine[Any]) -> Decoder | None:
    if isinstance(kind, Coded):
        return kind.decode
    return bool if isinstance(kind, sa.Boolean) else None


def _not_loaded(name: str) -> property:
    def refuse(_: Row) -> NoReturn:
        raise NotLoaded(name)

    return property(refuse)


@cache
def _row_builder(model: type[Row], names: tuple[str, ...], unpack: Decoder) -> Decoder:
    columns = model.__table__.columns
    coded = [(name, read) for name in names if (read := _decoder(columns[name].type))]
    # A subclass that the ORM never sees, so that a column which was not loaded can raise.
    attributes = {c.name: None if c.name in names else _not_loaded(c.name) for c in columns}
    plain: Any = ABCMeta.__new__(type(model), model.__name__, (model,), attributes)

    def build(raw: Any) -> Row:
        values = dict(zip(names, unpack(raw), strict=True))
        for name, read in coded:
            if (value := values[name]) is not None:
                values[name] = read(value)
        row: Row = object.__new__(plain)
        object.__setattr__(row, "__dict__", values)
        return row

    return build
