"""Which of the log's events a subscription carries, and to whom."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import NotFound
from rostra.models.engine.log import Cursor
from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import Visibility
from rostra.models.events import Audience, EventKind
from rostra.models.tables import Event
from rostra.resolvers.core import access, lookups
from rostra.resolvers.core.callers import ANYONE, Caller
from rostra.resolvers.core.context import Context, batched
from rostra.resolvers.core.inputs import Reference, checked
from rostra.resolvers.core.paging import place_of

ARGUMENTS = frozenset({EventKind.ARGUMENT_POSTED})
EVENTS = frozenset(kind for kind in EventKind if kind.audience is not Audience.INTERNAL)


class Feed(NamedTuple):
    kinds: frozenset[EventKind]
    topic_id: str | None  # None follows every topic

    def carries(self, event: Event) -> bool:
        return event.kind in self.kinds and self.topic_id in (None, event.topic_id)

    def is_affected_by(self, event: Event) -> bool:
        """Any event of a followed topic may have changed who can read it."""
        return event.topic_id == self.topic_id if self.topic_id else self.carries(event)


class Span(NamedTuple):
    """The first `limit` events of a feed between two positions."""

    feed: Feed
    after: int
    until: int
    limit: int


class Notice(NamedTuple):
    """An event, for callers who may all see the same of its topic."""

    event: Event
    callers: Collection[Caller] | None  # None if anyone may hear it
    reader: Caller = ANYONE  # sees no more of the topic than each of them does
    is_last: bool = False  # it ends their subscriptions


class Reading(NamedTuple):
    notices: list[Notice]
    shut_out: Mapping[Caller, NotFound]  # they followed one topic, and may no longer read it


class TopicDeleted(NotFound):
    def __init__(self) -> None:
        super().__init__("This topic was deleted.")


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
_DELETION = prepare(
    select(Event)
    .where(Event.topic_id == param("topic"), Event.kind == EventKind.TOPIC_DELETED)
    .order_by(col(Event.position).desc())
    .limit(1)
)
_STANDING = {
    EventKind.ARGUMENT_POSTED: lookups.approved_argument,
    EventKind.STANCE_DECLARED: lookups.approved_stance,
}


async def start(ctx: Context, feed: Feed, after: str | None) -> Cursor:
    """Where a subscription begins: at its cursor, or else now."""
    cursor = await (ctx.head() if after is None else place_of(ctx, after))
    if feed.topic_id is None:
        return cursor
    if await lookups.topic_by_id(ctx, checked("topic_id", Reference, feed.topic_id)):
        return cursor
    if not await access.former_audience(ctx, feed.topic_id, [ctx.caller]):
        raise access.no_such_topic()
    if cursor.position >= (await ctx.db.one(_DELETION, topic=feed.topic_id)).position:
        raise TopicDeleted
    return cursor  # it has yet to hear of the deletion


@batched
async def events_of(ctx: Context, spans: list[Span]) -> dict[Span, list[Event]]:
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


async def read(
    ctx: Context, feed: Feed, events: Sequence[Event], callers: Collection[Caller]
) -> Reading:
    """Who hears which of a feed's events. What counts is access now, and not at the event."""
    everyone = [ANYONE, *callers]
    topic_ids = {feed.topic_id} if feed.topic_id else {str(event.topic_id) for event in events}
    readers = await access.audiences(ctx, topic_ids, everyone)
    shut_out = {}
    if feed.topic_id and ANYONE not in readers[feed.topic_id]:
        shut_out = dict.fromkeys(set(callers) - set(readers[feed.topic_id]), access.no_such_topic())
        if not readers[feed.topic_id]:
            return await _ending(ctx, feed, feed.topic_id, shut_out)
    notices = []
    for event in events:
        insiders = readers[str(event.topic_id)]
        if ANYONE in insiders:
            notices.append(Notice(event, None))
            continue
        if insiders:
            notices.append(Notice(event, set(insiders), next(iter(insiders))))
        if event.kind.audience is Audience.READERS_BEFORE_OR_AFTER and not feed.topic_id:
            losing = set(await _readers_before(ctx, event, callers)) - set(insiders)
            notices += [Notice(event, losing)] if losing else []
    return Reading(await _still_standing(ctx, notices), shut_out)


async def _ending(
    ctx: Context, feed: Feed, topic_id: str, shut_out: dict[Caller, NotFound]
) -> Reading:
    """Nobody here can read the followed topic. If it was deleted, its last readers are told."""
    former = await access.former_audience(ctx, topic_id, list(shut_out))
    if former and feed.carries(deletion := await ctx.db.one(_DELETION, topic=topic_id)):
        for caller in former:
            del shut_out[caller]
        return Reading([Notice(deletion, set(former), is_last=True)], shut_out)
    return Reading([], shut_out | dict.fromkeys(former, TopicDeleted()))


async def _readers_before(
    ctx: Context, event: Event, callers: Collection[Caller]
) -> Collection[Caller]:
    """Those for whom this event is how they learn that its topic is gone.

    Outsiders hear that a topic went private even once it is deleted. Otherwise they would keep
    their copy of it, and the gap in a replay would tell them of the deletion.
    """
    former = await access.former_audience(ctx, str(event.topic_id), callers)
    if event.subject == Visibility.PRIVATE:  # it was public, and the former readers hear later
        return set(callers) - set(former)
    return former if event.kind is EventKind.TOPIC_DELETED else ()


async def _still_standing(ctx: Context, notices: list[Notice]) -> list[Notice]:
    """Leaves out the events of submissions that have since been taken down."""
    loading = {
        event.position: _STANDING[event.kind](ctx, str(event.subject))
        for event, *_ in notices
        if event.kind in _STANDING
    }
    gone = {position for position, submission in loading.items() if not await submission}
    return [notice for notice in notices if notice.event.position not in gone]
