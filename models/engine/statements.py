"""Statements that SQLAlchemy compiles once and a driver then runs directly.

Going through the ORM for each execution costs several times more than the query itself.
"""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, Generic, Literal, TypeVar, TypeVarTuple, overload

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import mysql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel.sql.expression import Select, SelectOfScalar

from rostra.models.engine import rows
from rostra.models.engine.rows import Columns

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
Dialect = Literal["sqlite", "mysql"]
RawRows = Sequence[Sequence[Any]]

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


def unindexed(column: Any) -> sa.ColumnElement[Any]:
    """Or a condition or a GROUP BY would walk the column's index, row by random row."""
    return sa.func.coalesce(column, column)


class Likely(FunctionElement[bool]):
    """A condition that most rows meet, whose index SQLite would otherwise take for selective."""

    inherit_cache = True


@compiles(Likely, "sqlite")
def _sqlite_likely(element: Likely, compiler: SQLCompiler, **options: Any) -> str:
    return f"likely({compiler.process(element.clauses, **options)})"


@compiles(Likely)
def _mysql_likely(element: Likely, compiler: SQLCompiler, **options: Any) -> str:
    return f"({compiler.process(element.clauses, **options)})"


class Compiled:
    """A statement in one dialect: its text, its constants, and how to read its rows."""

    def __init__(self, clause: Any, dialect: Dialect, columns: Columns, is_tagged: bool) -> None:
        if isinstance(clause, sa.Select):
            clause = self._spelled_out(clause, dialect, columns, is_tagged)
        compiled = clause.compile(
            dialect=_DIALECTS[dialect], compile_kwargs={"render_postcompile": True}
        )
        self.sql = str(compiled)
        self.names: list[str] = list(compiled.params)
        self.constants = {k: v for k, v in compiled.params.items() if v is not None}

    def values_of(self, raw: RawRows) -> Iterable[Sequence[Any]]:
        """Each row's values, as the database stores them."""
        return orjson.loads(b"[%b]" % b",".join([r[0] for r in raw])) if self._is_packed else raw

    def results_of(self, raw: RawRows) -> Iterable[Any]:
        return map(self.decode, self.values_of(raw)) if self.decode else raw

    def size_of(self, raw: RawRows) -> int:
        """About how many bytes of memory these rows take once they are decoded."""
        long = sum([row[place].__sizeof__() for place in self._long for row in raw])
        return len(raw) * self._row_bytes + long

    def _spelled_out(
        self, select: sa.Select[Any], dialect: Dialect, columns: Columns, is_tagged: bool
    ) -> sa.Select[Any]:
        selected, self.decode = rows.spell_out(select, columns)
        self._row_bytes = _VALUE_BYTES * len(selected)
        if is_tagged:
            selected.append(param("tag"))
        # aiomysql parses each column and value in Python, so a table's row is one JSON array.
        self._is_packed = dialect == "mysql" and (is_tagged or bool(rows.tables_of(select)))
        if self._is_packed:
            selected = [sa.cast(sa.func.json_array(*selected), sa.LargeBinary)]
        self._long = [place for place, column in enumerate(selected) if rows.is_text(column)]
        self.rows_at_once = 4 if self._long else 128
        return select.with_only_columns(*selected)


class Statement(Generic[T]):
    def __init__(self, clause: Any, columns: Columns = None, *, is_tagged: bool = False) -> None:
        self.compiled = cache(lambda dialect: Compiled(clause, dialect, columns, is_tagged))
        self._clause = clause
        self._columns = columns

    def loading(self, columns: Columns) -> "Statement[T]":
        """The same select, whose table rows hold only their keys and these columns."""
        return self if columns is None else _variant(self, columns & self._names)

    @cached_property
    def tagged(self) -> "Statement[T]":
        """The same select with a last column, `tag`, so that it can share a query with others."""
        return Statement(self._clause, self._columns, is_tagged=True)

    @cached_property
    def is_ordered(self) -> bool:
        """If so, it would lose its order in a query that it shares."""
        return "ORDER BY" in self.compiled("mysql").sql

    @cached_property
    def skipping_locked(self) -> "Statement[T] | None":
        """The same select without the rows that others have locked. None if it locks none."""
        sql = self.compiled("mysql").sql
        is_shared = sql.endswith("LOCK IN SHARE MODE")
        if not (is_shared or sql.endswith("FOR UPDATE")):
            return None
        locking = self._clause.with_for_update(read=is_shared, skip_locked=True)
        return Statement(locking, self._columns)

    @cached_property
    def _names(self) -> frozenset[str]:
        columns = (column for table in rows.tables_of(self._clause) for column in table.columns)
        return frozenset(name for column in columns for name in rows.names_of(column))


@lru_cache(1024)  # callers choose the columns, in too many ways to keep them all
def _variant(statement: Statement[T], columns: frozenset[str]) -> Statement[T]:
    return Statement(statement._clause, columns)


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
