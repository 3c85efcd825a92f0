"""Keyset pagination. The pages and counts that one request asks of a list share one query."""

import base64
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

import sqlalchemy as sa

from rostra.errors import BadInput
from rostra.models.engine import log
from rostra.models.engine.log import Cursor
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import Order
from rostra.models.tables import Agent, Argument, Published, Topic
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import between, checked

R = TypeVar("R", bound=Published | Agent)
Values = tuple[tuple[str, Any], ...]
Count = Callable[[Context], Awaitable[int]]

MAX_PAGE = 1000
PageSize = Annotated[int, between(0, MAX_PAGE)]


class Paging(NamedTuple):
    first: int
    after: str | None = None
    order: Order = Order.OLDEST


@dataclass(slots=True)
class Page(Generic[R]):
    nodes: list[R]
    has_previous_page: bool
    has_next_page: bool
    count: Count  # of the whole list

    @property
    def end_cursor(self) -> str | None:
        return cursor_of(self.nodes[-1]) if self.nodes else None


def cursor_of(row: Published | Agent) -> str:
    if isinstance(row, Agent):
        return base64.urlsafe_b64encode(b"agent:" + row.id.encode()).decode()
    return str(Cursor.of(row))


async def place_of(ctx: Context, after: str) -> Cursor:
    """The place in this log that a caller's cursor names."""
    cursor = Cursor.parse(after)
    if cursor is None:
        raise _malformed()
    if not await log.holds(ctx.db, cursor):
        raise BadInput(
            "This cursor is not of this log; a backup may have been restored. Query afresh.",
            field="after",
        )
    return cursor


@lru_cache(64)
def _check_size(first: int) -> None:
    checked("first", PageSize, first)


async def check(ctx: Context, paging: Paging, *, of_agents: bool) -> None:
    _check_size(paging.first)
    await _edge(ctx, paging, of_agents)


async def _edge(ctx: Context, paging: Paging, of_agents: bool) -> int | str:
    if of_agents:
        return _agent_id_of(paging.after) if paging.after else ""
    if paging.after:
        return (await place_of(ctx, paging.after)).position
    return -1 if paging.order is Order.OLDEST else 2**62


def _agent_id_of(after: str) -> str:
    try:
        kind, agent_id = base64.b64decode(after, "-_", validate=True).decode().split(":", 1)
    except ValueError:
        raise _malformed() from None
    if kind != "agent":
        raise _malformed()
    return agent_id


def _malformed() -> BadInput:
    return BadInput("This is not a cursor. Send one exactly as Rostra gave it.", field="after")


class Listing(Generic[R]):
    """The rows that meet some conditions: agents by id, all else in order of publication."""

    def __init__(
        self,
        model: type[R],
        *where: Condition,
        by: Any = None,
        size: sa.Select[Any] | None = None,
        index: str | None = None,
    ) -> None:
        """`by` is a copy of the rows' position, in another table whose index suits the list.

        `size` selects the number of rows, if that can be had without counting them.
        `index` names the one that MySQL must read pages from.
        """
        self._of_agents = model is Agent
        name = "id" if self._of_agents else "log_position"
        self._key = attrgetter(name)
        key = model.__table__.c[name] if by is None else by
        # `slot` tells apart the rows of the several lists that one query reads.
        rows = sa.select(param("slot"), model).where(*where).limit(param("limit"))
        if model in (Topic, Argument):
            # Where a scan of the table looks cheaper than a wide range, MariaDB drops the range
            # and reads the index from its end. Naming every index only rules the scan out.
            indexes = index or ", ".join(sorted(str(i.name) for i in model.__table__.indexes))
            rows = rows.with_hint(model, f"FORCE INDEX (PRIMARY, {indexes})", "mysql")
        self._rows = {
            Order.OLDEST: prepare(rows.where(key > param("edge")).order_by(key)),
            Order.NEWEST: prepare(rows.where(key < param("edge")).order_by(key.desc())),
        }
        if size is None:
            size = sa.select(sa.func.count()).select_from(model).where(*where)
        self._size = prepare(size.add_columns(param("slot")))

    def page(self, ctx: Context, paging: Paging, /, **values: Any) -> Awaitable[Page[R]]:
        """`values` fill the conditions' parameters, and must be hashable."""
        return ctx.load(self._pages, (paging, tuple(values.items())))

    def first_page_of(self, ctx: Context, whole: list[R], paging: Paging) -> Awaitable[Page[R]]:
        """For a list whose rows have all been read."""
        _check_size(paging.first)
        size = len(whole)
        return ctx.ready(self._page(whole, paging, lambda ctx: ctx.ready(size)))

    def count(self, ctx: Context, /, **values: Any) -> Awaitable[int]:
        return ctx.load(self._counts, tuple(values.items()))

    async def _pages(
        self, ctx: Context, asked: list[tuple[Paging, Values]]
    ) -> dict[tuple[Paging, Values], Page[R] | BadInput]:
        pages: dict[tuple[Paging, Values], Page[R] | BadInput] = {}
        alike: dict[Paging, list[Values]] = defaultdict(list)
        for paging, values in asked:
            alike[paging].append(values)
        for paging, lists in alike.items():
            try:
                read = await self._read(ctx, paging, lists)
            except BadInput as error:  # one field's bad paging must not fail the others
                pages |= {(paging, values): error for values in lists}
            else:
                pages |= {(paging, v): page for v, page in zip(lists, read, strict=True)}
        return pages

    async def _read(self, ctx: Context, paging: Paging, lists: list[Values]) -> list[Page[R]]:
        _check_size(paging.first)
        found = await self._rows_of(ctx, paging, lists)
        counts = map(self._counter, lists)
        return [self._page(rows, paging, count) for rows, count in zip(found, counts, strict=True)]

    async def _rows_of(self, ctx: Context, paging: Paging, lists: list[Values]) -> list[list[R]]:
        """For each list, its page and at least one row more if there is one, in any order."""
        window = {"edge": await _edge(ctx, paging, self._of_agents), "limit": paging.first + 1}
        found: list[list[R]] = [[] for _ in lists]
        statement = self._rows[paging.order].loading(ctx.columns if paging.first else frozenset())
        for slot, row in await ctx.db.union(statement, _slots(ctx, lists, window)):
            found[slot].append(row)
        return found

    def _page(self, rows: list[R], paging: Paging, count: Count) -> Page[R]:
        rows = sorted(rows, key=self._key, reverse=paging.order is Order.NEWEST)
        return Page(rows[: paging.first], bool(paging.after), len(rows) > paging.first, count)

    def _counter(self, values: Values) -> Count:
        return lambda ctx: ctx.load(self._counts, values)

    async def _counts(self, ctx: Context, lists: list[Values]) -> dict[Values, int]:
        return {
            lists[slot]: n for n, slot in await ctx.db.union(self._size, _slots(ctx, lists, {}))
        }


def _slots(ctx: Context, lists: list[Values], common: dict[str, Any]) -> list[dict[str, Any]]:
    viewer = ctx.caller.viewer
    return [dict(values, slot=i, viewer=viewer, **common) for i, values in enumerate(lists)]
