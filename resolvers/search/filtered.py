"""Reading a page of a filtered list without a walk through rows that cannot match."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from sqlmodel import col

from rostra.models.engine import log
from rostra.models.engine.statements import param
from rostra.models.enums import Order
from rostra.models.tables import Published
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import checked
from rostra.resolvers.core.paging import Listing, Page, PageSize, Paging, place_of
from rostra.resolvers.search.filters import Filter
from rostra.resolvers.search.finding import TOPICS, Plan, Texts, term_values
from rostra.resolvers.search.spans import WHOLE_LOG, overlap

R = TypeVar("R", bound=Published)


def finds_few(shape: frozenset[str]) -> bool:
    """Whether the rows are best found first, and put in order afterwards."""
    return not shape.isdisjoint({"external_id", "positions", "codes"})


def listing(
    model: type[R], shape: frozenset[str], *where: Condition, by: Any = None, **options: Any
) -> Listing[R]:
    """The list for a statement of this shape. The rest is as for `Listing`."""
    position = col(model.log_position) if by is None else by
    if finds_few(shape):
        position += 0  # or SQLite would read the whole list's index, to save the sort
    bounds = [position >= param("start"), position < param("stop")] if "start" in shape else []
    return Listing(model, *bounds, *where, by=position, **options)


def _first_of(positions: range, count: int, order: Order) -> range:
    return (
        positions[:count] if order is Order.OLDEST else positions[max(len(positions) - count, 0) :]
    )


@dataclass
class Filtered(Generic[R]):
    """One caller's view of a list."""

    ctx: Context
    listings: Callable[[ReadScope, frozenset[str]], Listing[R]]  # by the names of their values
    where: Filter
    stretch: range  # of the log, outside which no row matches

    async def page(self, paging: Paging, texts: Texts) -> Page[R]:
        """`texts` are those that the filter searches."""
        terms = self.where.terms
        if not terms or self.where.shape & {"topic_id", "external_id"}:
            return await self._read(paging)
        head = (await log.head(self.ctx.db)).position
        plan = await texts.plan(self.ctx, terms, head)
        page = await self._among_next_matches(paging, texts, terms, plan, head)
        page = page or await self._read(paging, **(plan.lookup if plan.is_rare else {}))
        whole, values = self._listing(plan.lookup)
        return replace(page, count=lambda ctx: whole.count(ctx, **values))

    async def page_by_topic(self, paging: Paging) -> Page[R]:
        """For rows that are not topics, and are filtered by their topics."""
        if not (terms := self.where.terms):
            return await self._read(paging)
        plan = await TOPICS.plan(self.ctx, terms, (await log.head(self.ctx.db)).position)
        return await self._read(paging, **(plan.lookup if plan.is_rare else {}))

    async def _among_next_matches(
        self, paging: Paging, texts: Texts, terms: list[str], plan: Plan, head: int
    ) -> Page[R] | None:
        """Matches the text first, which reads only entries. None if other filters left too few."""
        ahead = await self._ahead(paging, head)
        wanted = 10 + checked("first", PageSize, paging.first) * 3 // 2
        tries = [(ahead, plan.lookup)]
        if plan.may_be_common and plan.lookup:
            size, few = wanted * math.isqrt(head) // 2, wanted // 8

            async def is_common_in(part: range) -> bool:
                start, asked = _first_of(part, size // 8, paging.order), term_values(terms)
                return (
                    len(await texts.positions(self.ctx, paging.order, start, few, **asked)) == few
                )

            # The sample is small, so the list's start is tried, and then a place well into it.
            if await is_common_in(ahead):
                tries.insert(0, (_first_of(ahead, size, paging.order), {}))
            elif not plan.is_rare and await is_common_in(ahead[len(ahead) // 4 : -len(ahead) // 4]):
                tries.insert(0, (_first_of(ahead, 8 * size, paging.order), {}))
        for part, lookup in tries:
            asked = term_values(terms) | lookup
            limit = 4 * wanted if lookup else wanted  # more costs the index nothing
            found = await texts.positions(self.ctx, paging.order, part, limit, **asked)
            page = await self._read(paging, positions=tuple(found))
            if page.has_next_page or (part == ahead and len(found) < limit):
                return page
            if len(found) == limit:
                return (
                    None if lookup else await self._past_private(paging, texts, ahead, asked, limit)
                )
        return None

    async def _past_private(
        self, paging: Paging, texts: Texts, ahead: range, terms: dict[str, str], limit: int
    ) -> Page[R] | None:
        """For common words whose nearest matches were left out, as those of a private run are."""
        scope = self.ctx.caller.read_scope
        if scope is ReadScope.EVERYTHING or self.where.shape != {"search", *terms}:
            return None
        found = await texts.positions(self.ctx, paging.order, ahead, limit, scope, **terms)
        return await self._read(paging, positions=tuple(found))

    async def _ahead(self, paging: Paging, head: int) -> range:
        ahead = range(head + 1)
        if paging.after:
            edge = (await place_of(self.ctx, paging.after)).position
            ahead = ahead[edge + 1 :] if paging.order is Order.OLDEST else ahead[:edge]
        return overlap(ahead, self.stretch)

    def _read(self, paging: Paging, **more: Any) -> Awaitable[Page[R]]:
        narrowed, values = self._listing(more)
        return narrowed.page(self.ctx, paging, **values)

    def _listing(self, more: dict[str, Any]) -> tuple[Listing[R], dict[str, Any]]:
        values = self.where.values | more
        if self.stretch != WHOLE_LOG:
            values |= {"start": self.stretch.start, "stop": self.stretch.stop}
        return self.listings(self.ctx.caller.read_scope, frozenset(values)), values
