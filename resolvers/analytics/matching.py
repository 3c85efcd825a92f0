"""Statements over the topics that match a filter and that the caller may see."""

from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import orjson
import sqlalchemy as sa

from rostra.models.engine.statements import Statement, prepare
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import Count, checked
from rostra.resolvers.core.paging import PageSize
from rostra.resolvers.core.sharing import shared
from rostra.resolvers.search.filters import TopicFilter, finding_topics

P = ParamSpec("P")
T = TypeVar("T")

_BETWEEN = sa.type_coerce(sa.cast(sa.literal_column("x'ff'"), sa.LargeBinary), sa.String)


class OverTopics:
    """Decorates a function that builds a select from the conditions on `Topic`."""

    def __init__(
        self,
        build: Callable[[list[Condition]], sa.Executable],
        conditions: Callable[[ReadScope, frozenset[str]], list[Condition]] = finding_topics,
    ) -> None:
        @lru_cache(64)
        def statement(read_scope: ReadScope, shape: frozenset[str]) -> Statement[Any]:
            return prepare(build(conditions(read_scope, shape)))

        self._statement = statement

    def __call__(self, ctx: Context, where: TopicFilter, /, **values: Any) -> Awaitable[list[Any]]:
        statement = self._statement(ctx.caller.read_scope, where.shape)
        return ctx.db.all(statement, viewer=ctx.caller.viewer, **where.values, **values)


@dataclass(frozen=True)
class _Question:
    key: Hashable
    answer: Callable[[Context], Awaitable[Any]] = field(compare=False)


async def _answers(ctx: Context, questions: list[_Question]) -> dict[_Question, Any]:
    """One after another, so that one request takes one connection."""
    return {each: await shared(ctx, each.key, each.answer) for each in questions}


def figure(
    compute: Callable[Concatenate[Context, TopicFilter, P], Awaitable[T]],
) -> Callable[Concatenate[Context, TopicFilter, P], Awaitable[T]]:
    """Computes a figure once for all who ask for it together. Its arguments must be hashable."""

    @wraps(compute)
    def ask(ctx: Context, where: TopicFilter, /, *more: P.args, **named: P.kwargs) -> Awaitable[T]:
        key = compute, *where.values.items(), more, *named.items()
        return ctx.load(_answers, _Question(key, lambda ctx: compute(ctx, where, *more, **named)))

    return ask


class Window(NamedTuple):
    """A part of a ranked list."""

    first: int
    offset: int

    def of(self, items: Any) -> Any:
        return items[self.offset : self.offset + self.first]


def window(first: int, offset: int) -> Window:
    return Window(checked("first", PageSize, first), checked("offset", Count, offset))


def count_if(*conditions: Condition) -> sa.ColumnElement[int]:
    return sa.func.count(sa.case((sa.and_(*conditions), 1)))


def total(column: Any) -> sa.ColumnElement[Any]:
    return sa.func.coalesce(sa.func.sum(column), 0)


def packed(*columns: Any) -> sa.ColumnElement[bytes]:
    """All of a select's rows as one value, in any order.

    The MySQL driver spends far more on each row, and MariaDB on escaping each character for JSON.
    The values are parted by a byte that UTF-8 never has. A null is empty.
    """
    row: sa.ColumnElement[Any] = _BETWEEN
    for column in columns:
        text = sa.type_coerce(sa.func.coalesce(column, sa.literal_column("''")), sa.String)
        row = row.concat(text).concat(_BETWEEN)
    return sa.cast(sa.func.group_concat(row), sa.LargeBinary)


def unpacked(found: list[Any], width: int) -> list[list[bytes]]:
    """The values of each of the `width` columns."""
    [(whole,)] = found
    values = whole.split(b"\xff") if whole else []
    return [values[column :: width + 1] for column in range(1, width + 1)]  # a comma parts rows


def parsed(column: list[bytes]) -> list[Any]:
    """A column of numbers or of JSON, in one call, which is far quicker than one for each value."""
    values: list[Any] = orjson.loads(b"[%b]" % b",".join(column))
    return values
