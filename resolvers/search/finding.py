"""Finding the rows whose text holds a search's terms.

A row matches if its folded words contain every term, so all databases agree. There are two ways
to reach such rows. The full-text index takes time for every row that it finds, however few are
wanted, so it suits rare words. Reading entries in order suits common ones.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel import col, select

from rostra.models import words
from rostra.models.engine.statements import Statement, among, param, prepare
from rostra.models.enums import Order, ReviewStatus
from rostra.models.tables import Argument, Published, Topic
from rostra.models.tables.search import ArgumentEntry, SearchEntry, TopicEntry
from rostra.resolvers.core.access import Condition, sees_topic, sees_topic_of
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context

_SAMPLE = 400
_SAMPLED_PLACES = 50
_LEAST_STEP = 1000  # positions between two of them
_MOST_CODES = 12
# The index's time goes as share * rows, and that of reading a page in order as 1 / share. They are
# about equal where share * sqrt(rows) is this. InnoDB fetches every row that its index finds.
_BREAK_EVEN = {"sqlite": 12, "mysql": 5}
_TOO_COMMON = 0.25  # for the index to beat reading every entry


class _Indexed(FunctionElement[bool]):
    """Of an entry's table and a full-text query: the index finds the entry."""

    inherit_cache = False

    def __init__(self, table: sa.Table) -> None:
        super().__init__(param("codes"))
        self.entries = table.name


@compiles(_Indexed, "sqlite")
def _fts5(element: _Indexed, compiler: SQLCompiler, **options: Any) -> str:
    index = element.entries.replace("search_", "search_index_")
    query = compiler.process(element.clauses, **options)
    return f"{element.entries}.position IN (SELECT rowid FROM {index}({query}))"


@compiles(_Indexed)
def _innodb(element: _Indexed, compiler: SQLCompiler, **options: Any) -> str:
    query = compiler.process(element.clauses, **options)
    return f"MATCH ({element.entries}.codes) AGAINST ({query} IN BOOLEAN MODE)"


def _contains(text: Any, name: str) -> Condition:
    """Comparing bytes finds the same text as comparing characters, and MySQL does it faster."""
    return sa.func.instr(sa.cast(text, sa.LargeBinary), sa.cast(param(name), sa.LargeBinary)) > 0


def term_values(terms: Sequence[str]) -> dict[str, str]:
    return {f"term_{number}": term for number, term in enumerate(terms)}


def _places(head: int) -> list[dict[str, Any]]:
    """Stretches of the whole log. They seldom move as it grows, so their entries stay cached."""
    step = (head // _SAMPLED_PLACES // _LEAST_STEP + 1) * _LEAST_STEP
    starts = range(0, head + 1, step)
    return [{"start": at, "stop": at + step, "limit": _SAMPLE // len(starts)} for at in starts]


@dataclass(frozen=True)
class Plan:
    lookup: dict[str, str]
    """The value that makes a statement use the index. Empty if the words are too common."""
    is_rare: bool
    """Whether the index beats reading entries even for one page."""
    may_be_common: bool = True
    """The sample is small, so words that seem nearly common are worth a look in the list."""


class Texts:
    """The searchable text of one kind of row.

    A statement's shape is the names of its values: the terms, and at most one of `codes`, which
    asks the index, and `positions`, the rows that are already known to match.
    """

    def __init__(
        self,
        model: type[Published],
        entry: type[SearchEntry],
        is_readable: Callable[[ReadScope], Condition],
    ) -> None:
        self._model, self._entry, self._is_readable = model, entry, is_readable
        self._ordered = lru_cache(64)(self._select_ordered)
        self._sample = lru_cache(_MOST_CODES)(self._select_sample)

    def match(self, shape: frozenset[str]) -> Condition:
        """True of the model's rows that match."""
        position, entry = col(self._model.log_position), col(self._entry.position)
        if "positions" in shape:
            return among(position, "positions")
        if "term_0" not in shape:
            return sa.literal(0) == 1
        matching = sa.select(entry).where(*self._conditions(shape))
        if "codes" in shape:
            return position.in_(matching)
        own = matching.where(entry == position).correlate_except(self._entry)
        return own.scalar_subquery().is_not(None)

    async def positions(
        self,
        ctx: Context,
        order: Order,
        within: range,
        limit: int,
        scope: ReadScope = ReadScope.EVERYTHING,
        /,
        **values: str,
    ) -> list[int]:
        """Of the first matches that are in `scope`. Checking that costs a lookup for each."""
        statement = self._ordered(frozenset(values), order, scope)
        bounds = {"start": within.start, "stop": within.stop, "limit": limit}
        return await ctx.db.all(statement, viewer=ctx.caller.viewer, **bounds, **values)

    async def plan(self, ctx: Context, terms: Sequence[str], rows: int) -> Plan:
        """Judges from a sample how common the words are. `rows` is roughly how many there are."""
        asked = sorted(words.codes(" ".join(terms)), key=lambda code: (-len(code), code))
        codes = [code.decode() for code in asked[:_MOST_CODES]]
        if not codes:
            return Plan({}, is_rare=False)
        starts = {f"code_{number}": f" {code}" for number, code in enumerate(codes)}
        sample = await ctx.db.union(self._sample(len(codes)), [starts | p for p in _places(rows)])
        counts = [sum(mask >> bit & 1 for mask in sample) for bit in range(len(codes))]
        # A far commoner word costs the index more than checking for it afterwards does.
        chosen = [bit for bit, count in enumerate(counts) if count <= 8 * max(min(counts), 0.5)]
        all_chosen = sum(1 << bit for bit in chosen)
        share = sum(mask & all_chosen == all_chosen for mask in sample) / max(len(sample), 1)
        commonness = share * math.sqrt(rows) / _BREAK_EVEN[ctx.db.dialect]
        is_rare = commonness <= 1
        if share > _TOO_COMMON and not is_rare:
            return Plan({}, is_rare)
        form = '"{}"*' if ctx.db.dialect == "sqlite" else "+{}*"
        lookup = {"codes": " ".join(form.format(codes[bit]) for bit in chosen)}
        return Plan(lookup, is_rare, may_be_common=commonness > 1 / 3)

    def _conditions(self, shape: frozenset[str]) -> list[Condition]:
        count = sum(name.startswith("term_") for name in shape)
        contained = [_contains(self._entry.words, f"term_{number}") for number in range(count)]
        return [_Indexed(self._entry.__table__), *contained] if "codes" in shape else contained

    def _select_ordered(
        self, shape: frozenset[str], order: Order, scope: ReadScope
    ) -> Statement[int]:
        position = col(self._entry.position)
        within = position >= param("start"), position < param("stop")
        matching = select(position).where(*within, *self._conditions(shape))
        if scope is not ReadScope.EVERYTHING:
            own = col(self._model.log_position) == position, self._is_readable(scope)
            readable = sa.select(sa.literal(1)).where(*own).correlate(self._entry)
            matching = matching.where(readable.scalar_subquery().is_not(None))
        in_order = matching.order_by(position if order is Order.OLDEST else position.desc())
        return prepare(in_order.limit(param("limit")))

    def _select_sample(self, count: int) -> Statement[Any]:
        """For each of the first entries of a stretch, a bit for each code that it has."""
        codes, position = self._entry.codes, col(self._entry.position)
        bits = [sa.case((_contains(codes, f"code_{n}"), 1 << n), else_=0) for n in range(count)]
        masks = select(sum(bits[1:], bits[0])).where(
            position >= param("start"), position < param("stop")
        )
        return prepare(masks.order_by(position).limit(param("limit")))


def _is_readable_argument(scope: ReadScope) -> Condition:
    is_approved = col(Argument.review_status) == ReviewStatus.APPROVED
    return is_approved & sees_topic_of(scope, Argument.topic_id)


TOPICS = Texts(Topic, TopicEntry, sees_topic)
ARGUMENTS = Texts(Argument, ArgumentEntry, _is_readable_argument)
