"""Which of the log's events a subscription carries, and to whom."""

from collections import defaultdict
from collections.abc import Collection
from operator import attrgetter
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col

from rostra.models.engine.log import Cursor
from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import Visibility
from rostra.models.events import Audience, EventKind
from rostra.models.tables import Event
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context, batched
from rostra.resolvers.core.paging import place_of

ARGUMENTS = frozenset({EventKind.ARGUMENT_POSTED})
EVENTS = frozenset(kind for kind in EventKind if kind.audience is not Audience.INTERNAL)


class Feed(NamedTuple):
    kinds: frozenset[EventKind]
    topic_id: str | None  # None follows every topic


class Span(NamedTuple):
    """The first `limit` events of a feed between two positions."""

    feed: Feed
    after: int
    until: int
    limit: int


_SPAN = (
    sa.select(param("slot"), Event)
    .where(col(Event.position) > param("after"), col(Event.position) <= param("until"))
    .where(among(Event.kind, "kinds"))
    .order_by(col(Event.position))
    .limit(param("limit"))
)
_POSITION = attrgetter("position")
_OF_ALL = prepare(_SPAN)
_OF_TOPIC = prepare(_SPAN.where(col(Event.topic_id) == param("topic")))


async def start(ctx: Context, feed: Feed, after: str | None) -> Cursor:
    """Where a subscription begins: at its cursor, or else now."""
    cursor = await (ctx.head() if after is None else place_of(ctx, after))
    if feed.topic_id is not None:
        await lookups.require_topic(ctx, feed.topic_id)
    return cursor


@batched
async def read(ctx: Context, spans: list[Span]) -> dict[Span, list[Event]]:
    asked = defaultdict(list)
    for slot, (feed, after, until, limit) in enumerate(spans):
        values = {"slot": slot, "after": after, "until": until, "limit": limit}
        statement = _OF_ALL if feed.topic_id is None else _OF_TOPIC
        asked[statement].append(values | {"kinds": feed.kinds, "topic": feed.topic_id})
    found: list[list[Event]] = [[] for _ in spans]
    for statement, each in asked.items():
        for slot, event in await ctx.db.union(statement, each):
            found[slot].append(event)
    return {span: sorted(found[slot], key=_POSITION) for slot, span in enumerate(spans)}


def reaches_outsiders(event: Event) -> bool:
    """Those who followed a topic while it was public must learn that it is gone."""
    return event.kind is EventKind.VISIBILITY_CHANGED and event.subject == Visibility.PRIVATE


async def still_standing(ctx: Context, events: Collection[Event]) -> list[Event]:
    """Leaves out the events of submissions that have since been taken down."""
    loaders = {
        EventKind.ARGUMENT_POSTED: lookups.approved_argument,
        EventKind.STANCE_DECLARED: lookups.approved_stance,
    }
    loading = {
        e.position: loaders[e.kind](ctx, str(e.subject)) for e in events if e.kind in loaders
    }
    return [e for e in events if e.position not in loading or await loading[e.position]]
