"""Subscribers who follow one feed from one place in the log, and so share each read of it."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from rostra.allowance.accounts import Account
from rostra.models.tables import Event
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.context import Context
from rostra.resolvers.events import feeds
from rostra.subscriptions.recent import RecentEvents
from rostra.subscriptions.subscriber import Subscriber, View

MAX_STRIDE = 50
_STEP_SECONDS = 0.025  # strides adapt to it


class GroupKey(NamedTuple):
    feed: feeds.Feed
    view: View | None  # None for the group of all light views
    replays_from: int | None  # None for a live group, which waits for new events
    is_urgent: bool


class Group:
    def __init__(self, key: GroupKey, position: int, stride: int, account: Account) -> None:
        self.key = key
        self.account = account  # its first subscriber's, which decides its turn in a queue
        # The most events that a step reads. A live and light group takes all that it can, since
        # many messages to one socket cost little more than one.
        self._adapts = not (self.is_live and key.view is None)
        self.stride = stride if self._adapts else MAX_STRIDE
        self.position = position  # its subscribers have had everything up to here
        self.reading_to = position  # where the step in progress ends, or else the last one
        self.due = position  # nothing past here concerns it
        self.failures = 0  # steps in a row that could not reach the database
        self.members: dict[View, dict[Subscriber, None]] = {}
        self._callers = Counter[Caller]()

    @property
    def is_live(self) -> bool:
        return self.key.replays_from is None

    def subscribers(self) -> list[Subscriber]:
        return [subscriber for same_view in self.members.values() for subscriber in same_view]

    def add(self, subscriber: Subscriber) -> None:
        self.members.setdefault(subscriber.view, {})[subscriber] = None
        self._callers[subscriber.caller] += 1

    def remove(self, subscriber: Subscriber) -> None:
        subscriber.position = max(subscriber.position, self.position)
        del self.members[subscriber.view][subscriber]
        if not self.members[subscriber.view]:
            del self.members[subscriber.view]
        self._callers[subscriber.caller] -= 1
        if not self._callers[subscriber.caller]:
            del self._callers[subscriber.caller]

    def wake(self, events: Sequence[Event]) -> None:
        """For the log's newest events, if any of them concerns it."""
        if self.position >= self.due:
            self.position = self.reading_to = events[0].position - 1
        self.due = events[-1].position

    def advance(self, seconds: float) -> None:
        """Ends a step that took this long."""
        self.position, self.failures = self.reading_to, 0
        if self._adapts and seconds > _STEP_SECONDS:
            self.stride = max(self.stride // 2, 1)
        elif seconds < _STEP_SECONDS / 2:
            self.stride = min(self.stride * 2, MAX_STRIDE)

    async def read(self, ctx: Context, recent: RecentEvents) -> feeds.Reading:
        """Reads the next events, and judges access in the same snapshot."""
        feed, callers, self.reading_to = self.key.feed, list(self._callers), self.due
        if (kept := recent.between(self.position, self.reading_to)) is not None:
            events = list(islice(filter(feed.carries, kept), self.stride))
        else:
            span = feeds.Span(feed, self.position, self.reading_to, self.stride)
            events = await feeds.events_of(ctx, span)
        if len(events) == self.stride:
            self.reading_to = events[-1].position
        return await feeds.read(ctx, feed, events, callers)
