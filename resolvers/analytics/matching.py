"""Statements over the topics that match a filter and that the caller may see."""

from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from rostra.models.engine.statements import Statement, prepare
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.search.filters import TopicFilter, topic_conditions


class OverTopics:
    """Decorates a function that builds a select from the conditions on `Topic`."""

    def __init__(self, build: Callable[[list[Condition]], sa.Executable]) -> None:
        @lru_cache(64)
        def statement(read_scope: ReadScope, shape: frozenset[str]) -> Statement[Any]:
            return prepare(build(topic_conditions(read_scope, shape)))

        self._statement = statement

    def __call__(self, ctx: Context, where: TopicFilter, /, **values: Any) -> Awaitable[list[Any]]:
        statement = self._statement(ctx.caller.read_scope, where.shape)
        return ctx.db.all(statement, viewer=ctx.caller.viewer, **where.values, **values)


def count_if(*conditions: Condition) -> sa.ColumnElement[int]:
    return sa.func.count(sa.case((sa.and_(*conditions), 1)))


def total(column: Any) -> sa.ColumnElement[Any]:
    return sa.func.coalesce(sa.func.sum(column), 0)
