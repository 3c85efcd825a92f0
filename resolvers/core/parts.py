"""Reading topics, and in the same statement those of their parts that a request is going to want.

A part only fills a loader beforehand. It is joined to the topics that the caller may read, so it
holds no rule of its own, and whatever it leaves out the loader fetches as usual.
"""

from collections.abc import Callable, Hashable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import select

from rostra.models.engine import log
from rostra.models.engine.log import Cursor
from rostra.models.engine.rows import Columns
from rostra.models.engine.statements import Statement, among, prepare
from rostra.models.tables import Topic
from rostra.resolvers.core import access
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context, ReadPattern, fetch_head

Index = Callable[[list[Topic], list[Any]], Mapping[Any, Any]]

_MOST_TOPICS = 64
_ROWS_A_TOPIC = 32  # gives the parameter `most`, for a part that nothing else bounds


class _Part(NamedTuple):
    rows: Callable[[Condition], sa.Executable]  # of the topics that meet a condition
    by_key: Index  # from those topics and rows, the loader's values
    needs: frozenset[str] = frozenset()  # the columns that `by_key` reads


_PARTS: dict[Hashable, _Part] = {
    fetch_head: _Part(lambda _: log.HEAD, lambda _, rows: {None: Cursor(*rows[0])})
}


def declare(
    loader: Hashable, rows: sa.Select[*tuple[Any, ...]], by_key: Index, *needs: str
) -> None:
    """`rows` selects from `Topic`, joined to the tables that it wants."""
    in_that_order = rows.prefix_with("STRAIGHT_JOIN", dialect="mysql")
    _PARTS[loader] = _Part(in_that_order.where, by_key, frozenset(needs))


async def read_topics(ctx: Context, ids: list[str]) -> list[Topic]:
    """Those that the caller may read."""
    scope, pattern = ctx.caller.read_scope, ctx.pattern
    if pattern is None or len(ids) > _MOST_TOPICS:
        statement = _topics(scope).loading(ctx.columns)
        return await ctx.db.all(statement, ids=ids, viewer=ctx.caller.viewer)
    if pattern.is_public and scope is not ReadScope.PUBLIC:
        # Every part repeats the scope's condition, and the public one costs the database least.
        topics = await _with_parts(ctx, pattern, ReadScope.PUBLIC, ids)
        if len(topics) == len(ids):
            return topics
        pattern.is_public = False
    return await _with_parts(ctx, pattern, scope, ids)


async def _with_parts(
    ctx: Context, pattern: ReadPattern, scope: ReadScope, ids: list[str]
) -> list[Topic]:
    is_alone = pattern.is_one_statement and ctx.db.may_read_alone
    expected = pattern.loaders - ctx.loaders_in_use
    if is_alone and pattern.wants_head:
        expected |= {fetch_head}
    loaders, statements = _plan(scope, expected, ctx.columns)
    values = {"ids": ids, "viewer": ctx.caller.viewer, "most": _ROWS_A_TOPIC * len(ids)}
    reads = [(statement, values) for statement in statements]
    topics, *found = await (ctx.db.alone if is_alone else ctx.db.together)(reads)
    for loader, rows in zip(loaders, found, strict=True):
        ctx.ahead[loader] = _PARTS[loader].by_key(topics, rows)
    ctx.head_seen = ctx.ahead.get(fetch_head, {}).get(None)
    return topics


@lru_cache(256)
def _plan(
    scope: ReadScope, expected: frozenset[Hashable], columns: Columns
) -> tuple[list[Hashable], list[Statement[Any]]]:
    loaders = [loader for loader in _PARTS if loader in expected]
    if columns is not None:
        columns = columns.union(*(_PARTS[loader].needs for loader in loaders))
    statements = [_topics(scope), *(_rows(scope, loader) for loader in loaders)]
    return loaders, [statement.loading(columns) for statement in statements]


@cache
def _topics(scope: ReadScope) -> Statement[Topic]:
    return prepare(select(Topic).where(_asked_for(scope)))


@cache
def _rows(scope: ReadScope, loader: Hashable) -> Statement[Any]:
    return prepare(_PARTS[loader].rows(_asked_for(scope)))


def _asked_for(scope: ReadScope) -> Condition:
    return among(Topic.id, "ids") & access.sees_topic(scope)
