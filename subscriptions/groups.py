"""Subscribers who share a view and a stretch of the log, and so share each read and rendering."""

import asyncio
from collections.abc import Collection, Iterator
from typing import NamedTuple

from rostra.models.engine.log import Cursor
from rostra.models.tables import Event
from rostra.resolvers.core import access
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.events import feeds
from rostra.subscriptions.shared_snapshot import SharedSnapshot, SharedSnapshots
from rostra.subscriptions.subscriber import Message, Subscriber, View

EVENTS_A_STEP = 50


class Delivery(NamedTuple):
    event: Event
    message: Message
    callers: Collection[Caller]


class Step(NamedTuple):
    until: int
    deliveries: list[Delivery]
    shut_out: Collection[Caller]  # they followed one topic, and may no longer read it


class Group:
    def __init__(self, view: View, position: int) -> None:
        self.view = view
        self.position = position  # of its furthest-behind subscriber
        self.due = position  # nothing past here concerns it
        self.stride = EVENTS_A_STEP
        self.task: asyncio.Task[None] | None = None
        self.members: dict[Caller, set[Subscriber]] = {}
        # A step checks access for the members it began with, so others wait for the next one.
        self._arriving: set[Subscriber] = set()

    def __bool__(self) -> bool:
        return bool(self.members or self._arriving)

    def __iter__(self) -> Iterator[Subscriber]:
        return iter([*self._arriving, *(s for each in self.members.values() for s in each)])

    def add(self, subscriber: Subscriber) -> None:
        self._arriving.add(subscriber)
        self.position = min(self.position, subscriber.position)

    def remove(self, subscriber: Subscriber) -> None:
        self._arriving.discard(subscriber)
        if (same_caller := self.members.get(subscriber.caller)) is not None:
            same_caller.discard(subscriber)
            if not same_caller:
                del self.members[subscriber.caller]

    async def read(self, snapshots: SharedSnapshots) -> Step:
        """Reads and renders the next events, judging access in the same snapshot."""
        while self._arriving:
            subscriber = self._arriving.pop()
            self.members.setdefault(subscriber.caller, set()).add(subscriber)
        callers, feed = list(self.members), self.view.feed
        after, until = self.position, self.due
        self.position = until  # an arrival may lower it again meanwhile
        try:
            async with snapshots.join() as snapshot:
                span = feeds.Span(feed, after, until, self.stride)
                events = await feeds.read(snapshot.anyone, span)
                topic_ids = {str(event.topic_id) for event in events}
                followed = [feed.topic_id] if feed.topic_id else []
                audiences = await access.audiences(snapshot.anyone, followed or topic_ids, callers)
                deliveries = await self._render(snapshot, events, callers, audiences)
        except BaseException:
            self.position = min(self.position, after)
            raise
        if len(events) == self.stride:
            until = events[-1].position
            self.position = min(self.position, until)
        shut_out = _others(callers, audiences[feed.topic_id]) if feed.topic_id else ()
        return Step(until, deliveries, shut_out)

    def deliver(self, step: Step) -> tuple[int, set[Subscriber]]:
        """Gives the number of messages sent, and the subscribers that have no room for more."""
        sent, full = 0, set[Subscriber]()
        for event, message, callers in step.deliveries:
            position = event.position
            for caller in callers:
                for subscriber in self.members.get(caller, ()):
                    if subscriber.position < position and subscriber not in full:
                        subscriber.position = position
                        sent += 1
                        if not subscriber.sink.send(message):
                            full.add(subscriber)
        if self.view.feed.topic_id is None:
            # An event that was withheld stays withheld, even if an arrival rewinds the group.
            for subscriber in self:
                if subscriber not in full and subscriber not in self._arriving:
                    subscriber.position = max(subscriber.position, step.until)
        return sent, full

    async def _render(
        self,
        snapshot: SharedSnapshot,
        events: list[Event],
        callers: list[Caller],
        audiences: dict[str, Collection[Caller]],
    ) -> list[Delivery]:
        """Each event is rendered as the first of its audience sees it, and never as anyone else."""
        as_seen_by: dict[Caller, dict[int, Collection[Caller]]] = {}
        for event in events:
            insiders = audiences[str(event.topic_id)]
            tell_outsiders = not self.view.feed.topic_id and feeds.reaches_outsiders(event)
            for audience in (insiders, _others(callers, insiders) if tell_outsiders else ()):
                if audience:
                    as_seen_by.setdefault(next(iter(audience)), {})[event.position] = audience
        deliveries = []
        for caller, audience_at in as_seen_by.items():
            ctx = snapshot.by(caller)
            seen = [event for event in events if event.position in audience_at]
            shown = await feeds.still_standing(ctx, seen)
            payloads = await self.view.render(ctx, shown)
            for event, payload in zip(shown, payloads, strict=True):
                message = Message(Cursor(event.position, event.nonce), payload)
                deliveries.append(Delivery(event, message, audience_at[event.position]))
        return sorted(deliveries, key=lambda delivery: delivery.event.position)


def _others(callers: list[Caller], audience: Collection[Caller]) -> Collection[Caller]:
    return () if len(audience) == len(callers) else set(callers) - set(audience)
