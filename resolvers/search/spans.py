"""Where in the log a range of dates falls.

Lists are in the log's order, which follows the dates closely but not exactly: clocks differ, and a
post may wait for review. So the earliest and latest date of each finished stretch of the log is
stored, and a list filtered by date reads only from the first stretch that can match to the last.
"""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine import log
from rostra.models.engine.statements import Statement, param, prepare, unindexed
from rostra.models.enums import ReviewStatus
from rostra.models.tables import Argument, Published, Topic, Verdict
from rostra.models.tables.search import DateSpan
from rostra.resolvers.core.access import Condition
from rostra.resolvers.core.context import Context, WriteContext

SPAN = 1024  # positions; stored spans depend on it
WHOLE_LOG = range(2**62)
_AT_ONCE = 8 * SPAN
_FEW = 200
_LONG_AGO, _FAR_AHEAD = (datetime(year, 1, 1, tzinfo=UTC) for year in (1000, 9000))

_STOP, _NAMED = col(DateSpan.stop), col(DateSpan.name) == param("name")
_OVERLAPS = (col(DateSpan.latest) > param("after")) & (col(DateSpan.earliest) < param("before"))
_DONE = sa.func.coalesce(sa.func.max(_STOP), 0)
_STOPS = prepare(
    sa.select(
        sa.func.min(sa.case((_OVERLAPS, _STOP))), sa.func.max(sa.case((_OVERLAPS, _STOP))), _DONE
    ).where(_NAMED)
)


class Dates:
    """One date of the rows of one list. It must not change once a row is published."""

    def __init__(self, model: type[Published], date: Any, *where: Condition) -> None:
        self._name = f"{model.__tablename__}.{date.key}"
        position = col(model.log_position)
        rows = select(position).where(*where)
        later = rows.where(position >= param("start"))
        # The date's index would be read from the oldest row on.
        self._any_before = prepare(later.where(unindexed(date) < param("before")).limit(1))
        done = sa.select(_DONE).where(_NAMED).scalar_subquery()
        self._done = prepare(select(done))
        self._next = prepare(later.order_by(position).limit(1))
        stop = (position - position % SPAN + SPAN).label("span_stop")
        spans = sa.select(param("name"), stop, sa.func.min(date), sa.func.max(date))
        spans = spans.where(*where, position >= param("start"), position < param("stop"))
        columns = ["name", "stop", "earliest", "latest"]
        self._store = prepare(sa.insert(DateSpan).from_select(columns, spans.group_by("span_stop")))

    async def locate(self, ctx: Context, after: datetime | None, before: datetime | None) -> range:
        """Positions outside which no row has a date between the two."""
        if not (after or before):
            return WHOLE_LOG
        first, last, done = await ctx.db.one(
            _STOPS, name=self._name, after=after or _LONG_AGO, before=before or _FAR_AHEAD
        )
        start = first - SPAN if first else done
        if before and not await ctx.db.all(self._any_before, start=done, before=before):
            return range(start, last or start)
        return range(start, WHOLE_LOG.stop)

    async def summarize(self, ctx: WriteContext, finished: int) -> bool:
        done = await ctx.db.one(self._done, name=self._name)
        following = await ctx.db.first(self._next, start=done)
        if following is None or following >= finished:
            return False
        stop = min(finished, following - following % SPAN + _AT_ONCE)
        ctx.db.execute(self._store, name=self._name, start=done, stop=stop)
        return True


_OF_VERDICT = col(Topic.id) == Verdict.topic_id
TOPICS_CREATED = Dates(Topic, Topic.created_at)
ARGUMENTS_POSTED = Dates(
    Argument, Argument.posted_at, col(Argument.review_status) == ReviewStatus.APPROVED
)
VERDICTS_CREATED = Dates(Verdict, Topic.created_at, _OF_VERDICT)
VERDICTS_DECIDED = Dates(Verdict, Topic.decided_at, _OF_VERDICT)


_DECIDED: Statement[Any] = prepare(
    select(col(Topic.log_position)).where(col(Topic.decided_at) > param("after")).limit(_FEW)
)


async def topics_decided(ctx: Context, after: datetime | None) -> range:
    """A topic is decided long after it takes its place, so no span holds this date."""
    if after is None or len(found := await ctx.db.all(_DECIDED, after=after)) == _FEW:
        return WHOLE_LOG  # a page fills soon enough
    return range(min(found), max(found) + 1) if found else range(0)


async def summarize(ctx: WriteContext) -> bool:
    """Stores the next few finished stretches, and says whether there were any."""
    head = (await log.head(ctx.db)).position
    lists = TOPICS_CREATED, ARGUMENTS_POSTED, VERDICTS_CREATED, VERDICTS_DECIDED
    return any([await dates.summarize(ctx, head - head % SPAN) for dates in lists])


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))
