"""Which of the log's events a subscription carries, and to whom."""

from collections.abc import Collection
from typing import NamedTuple

from sqlmodel import col, select

from rostra.models.enums import EventKind, Visibility
from rostra.models.log import Cursor
from rostra.models.snapshot import Snapshot
from rostra.models.statements import among, param, prepare
from rostra.models.tables import Event
from rostra.resolvers import lookups
from rostra.resolvers.context import Context
from rostra.resolvers.pages import place_of

ARGUMENTS = frozenset({EventKind.ARGUMENT_POSTED})
EVENTS = frozenset(EventKind) - {
    EventKind.LOG_STARTED,
    EventKind.TOPIC_TOUCHED,
    EventKind.AGENT_CHANGED,
    EventKind.SCHEMA_CREATED,
    EventKind.KEY_REVOKED,
}


class Feed(NamedTuple):
    kinds: frozenset[EventKind]
    topic_id: str | None  # None follows every topic


_SPAN = (
    select(Event)
    .where(col(Event.position) > param("after"), col(Event.position) <= param("until"))
    .where(among(Event.kind, "kinds"))
    .order_by(col(Event.position))
    .limit(param("limit"))
)
_OF_ALL = prepare(_SPAN)
_OF_TOPIC = prepare(_SPAN.where(Event.topic_id == param("topic")))


async def start(ctx: Context, feed: Feed, after: str | None) -> Cursor:
    """Where a subscription begins: at its cursor, or else now."""
    cursor = await (ctx.head() if after is None else place_of(ctx, after))
    if feed.topic_id is not None:
        await lookups.require_topic(ctx, feed.topic_id)
    return cursor


async def read(db: Snapshot, feed: Feed, after: int, until: int, limit: int) -> list[Event]:
    statement = _OF_ALL if feed.topic_id is None else _OF_TOPIC
    span = {"after": after, "until": until, "limit": limit}
    return await db.all(statement, kinds=feed.kinds, topic=feed.topic_id, **span)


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
