"""Fan-out. A subscriber is a position in the log, and nothing is queued for it.

Live delivery, replay and recovery from a full socket are all a group stepping forward through
the log. Groups wait in four queues, so that cheap live delivery never waits for anything else:
light views are apart from heavy ones, and urgent groups from the rest. A group is urgent if it is
live and its callers' last steps were quick.
"""

import asyncio
import logging
import random
from collections.abc import Callable, Sequence
from functools import partial
from time import monotonic

from rostra.allowance.accounts import Account
from rostra.allowance.meter import Meter
from rostra.errors import Internal, RateLimited, RostraError, Unauthenticated, Unavailable
from rostra.models.events import EventKind
from rostra.models.tables import Event
from rostra.resolvers.core.context import Runtime
from rostra.subscriptions.demotions import Demotions
from rostra.subscriptions.documents import Documents
from rostra.subscriptions.groups import Group, GroupKey
from rostra.subscriptions.queues import StepQueue
from rostra.subscriptions.recent import RecentEvents
from rostra.subscriptions.shared_snapshot import SharedSnapshot
from rostra.subscriptions.steps import Step
from rostra.subscriptions.subscriber import Subscriber
from rostra.subscriptions.tail import PATIENCE_SECONDS, POLL_SECONDS, Tail

log = logging.getLogger(__name__)

ROOM_SECONDS = 1  # between tries, for a caller that has too much unsent
_LIGHT_BATCH = 100  # events
_FIRST_LIGHT_STRIDE = 8
_GATHERING_SECONDS = 0.01


class Hub:
    def __init__(
        self, runtime: Runtime, tail: Tail, on_delivered: Callable[[int, float], None]
    ) -> None:
        self._runtime = runtime
        self._tail = tail
        self._on_delivered = on_delivered
        self._closed = False
        self._recent = RecentEvents()
        self._documents = Documents()
        self._subscribers: dict[Subscriber, Group | None] = {}  # None while it has to wait
        self._joinable: dict[GroupKey, Group] = {}
        self._live: dict[str | None, set[Group]] = {}  # by the topic that they follow
        self._demotions = Demotions()
        self._queues = {
            (is_urgent, is_light): StepQueue(self._take_step, _LIGHT_BATCH if is_light else 1)
            for is_urgent in (True, False)
            for is_light in (True, False)
        }

    def __len__(self) -> int:
        return len(self._subscribers)

    def add(self, subscriber: Subscriber) -> None:
        if self._closed:
            raise _shutting_down()
        self._documents.add(subscriber.account, subscriber.view)
        self._subscribers[subscriber] = None
        self._place(subscriber, _FIRST_LIGHT_STRIDE if subscriber.view.is_light else 1)

    def remove(self, subscriber: Subscriber) -> None:
        if subscriber in self._subscribers:
            self._leave_group(subscriber)
            self._documents.remove(subscriber.account, subscriber.view)
            del self._subscribers[subscriber]

    def position_of(self, subscriber: Subscriber) -> int:
        """Up to here, it was sent all that it may hear."""
        group = self._subscribers.get(subscriber)
        return max(subscriber.position, group.position if group else 0)

    def close(self) -> None:
        self._closed = True
        self._end(list(self._subscribers), _shutting_down())

    async def finished(self) -> None:
        await asyncio.gather(*(queue.stop() for queue in self._queues.values()))

    def on_events(self, events: Sequence[Event]) -> None:
        self._recent.extend(events)
        if revoked := {e.subject for e in events if e.kind is EventKind.KEY_REVOKED}:
            self._end_revoked(revoked, events)
        for topic_id in {event.topic_id for event in events} | {None}:
            for group in self._live.get(topic_id, ()):
                if topic_id or any(map(group.key.feed.carries, events)):
                    group.wake(events)
                    self._enqueue(group)

    def on_lost(self) -> None:
        self._recent.clear()
        error = Unavailable("The event log is out of reach. Resume from your last cursor.")
        self._end(list(self._subscribers), error)

    def _end_revoked(self, hashes: set[str | None], events: Sequence[Event]) -> None:
        """A share link ends with its topic, but who follows that topic first hears why."""
        deleted = {event.topic_id for event in events if event.kind is EventKind.TOPIC_DELETED}
        ending = [
            each
            for each in self._subscribers
            if each.caller.key_hash
            and (None in hashes or each.caller.key_hash in hashes)
            and not (each.caller.shared_topic_id and each.feed.topic_id in deleted)
        ]
        error = Unauthenticated("This key was revoked, replaced or expired. Use a live one.")
        self._end(ending, error)

    def _place(self, subscriber: Subscriber, stride: int) -> None:
        """Puts it in the live group if it has missed nothing, and otherwise in a replay."""
        if subscriber not in self._subscribers:
            return
        self._leave_group(subscriber)
        feed, view, position = subscriber.feed, subscriber.view, subscriber.position
        shared = None if view.is_light else view
        is_urgent = not self._demotions.holds(subscriber.account, view.is_light)
        key = GroupKey(feed, shared, None, is_urgent)
        live = self._joinable.get(key)
        start = live.reading_to if live else self._tail.cursor.position
        missed = self._recent.between(position, start)
        if missed is None or any(map(feed.is_affected_by, missed)):
            key, start = GroupKey(feed, shared, position, is_urgent=False), position
        if not key.is_urgent and (delay := subscriber.account.delay):
            return self._place_later(subscriber, stride, delay)
        if (group := self._joinable.get(key)) is None:
            group = self._joinable[key] = Group(key, start, stride, subscriber.account)
            if group.is_live:
                self._live.setdefault(feed.topic_id, set()).add(group)
            else:
                group.due = self._tail.cursor.position
        group.add(subscriber)
        self._enqueue(group)
        self._subscribers[subscriber] = group

    def _place_later(self, subscriber: Subscriber, stride: int, seconds: float) -> None:
        self._leave_group(subscriber)
        self._runtime.loop.call_later(seconds, self._place, subscriber, stride)

    def _leave_group(self, subscriber: Subscriber) -> None:
        if (group := self._subscribers.get(subscriber)) is None:
            return
        self._subscribers[subscriber] = None
        group.remove(subscriber)
        if group.members:
            return
        self._close_to_arrivals(group)
        self._queue_of(group).discard(group)
        if group.is_live:
            self._live[topic_id := group.key.feed.topic_id].remove(group)
            if not self._live[topic_id]:
                del self._live[topic_id]

    def _close_to_arrivals(self, group: Group) -> None:
        if self._joinable.get(group.key) is group:
            del self._joinable[group.key]

    def _queue_of(self, group: Group) -> StepQueue:
        return self._queues[group.key.is_urgent, group.key.view is None]

    def _enqueue(self, group: Group) -> None:
        if group.members and group.position < group.due:
            self._queue_of(group).put(group)
        else:
            self._queue_of(group).discard(group)

    async def _take_step(self, groups: list[Group]) -> None:
        """The groups are all of one queue."""
        for group in groups:
            if not group.is_live:  # access is about to be judged, for those who are in it now
                self._close_to_arrivals(group)
                group.due = self._tail.cursor.position
        step, began = Step(groups), monotonic()
        try:
            async with SharedSnapshot(self._runtime, _meter_for(groups[0])) as snapshot:
                await step.run(snapshot, self._recent)
        except Exception as error:
            self._settle(step)
            await self._recover(step, error)
        else:
            self._settle(step)
            for group in groups:
                self._advance(group, monotonic() - began)
        self._charge(step)
        for group in groups:
            self._enqueue(group)
        # Under load, a short wait lets the next step read for many more topics in the same queries.
        is_busy = len({g.key.feed.topic_id for g in groups if g.is_live} - {None}) > 1
        await asyncio.sleep(_GATHERING_SECONDS if is_busy else 0)

    def _settle(self, step: Step) -> None:
        for subscriber, error in step.ended.items():
            self._end([subscriber], error)
        for subscriber, is_own_sink in step.stopped.items():
            if (group := self._subscribers.get(subscriber)) is None:
                continue
            stride = 1 if group.is_live else max(group.stride // 2, 1)
            if is_own_sink:
                self._leave_group(subscriber)
                subscriber.sink.when_drained(partial(self._place, subscriber, stride))
            else:
                self._place_later(subscriber, 1, ROOM_SECONDS)
        if step.sent and step.oldest:
            lag = self._runtime.clock() - step.oldest.event.at
            self._on_delivered(step.sent, lag.total_seconds())

    def _advance(self, group: Group, seconds: float) -> None:
        group.advance(seconds)
        for subscriber in () if group.is_live else group.subscribers():
            self._place(subscriber, group.stride)

    def _charge(self, step: Step) -> None:
        """Charges the callers, and moves those that no longer belong in this queue."""
        key, moving = step.groups[0].key, set()
        is_light, demotions = key.view is None, self._demotions
        for account, seconds in step.costs.items():
            account.charge(seconds)
            if key.is_urgent:
                if demotions.judge(account, is_light, seconds, step.slow.get(account)):
                    moving.add(account)
            elif demotions.holds(account, is_light) and not account.delay:
                demotions.judge(account, is_light, seconds, step.slow.get(account))
            else:
                moving.add(account)
        for group in step.groups if moving else ():
            for subscriber in group.subscribers():
                if subscriber.account in moving:
                    self._place(subscriber, group.stride)

    async def _recover(self, step: Step, error: Exception) -> None:
        """Tries again in a smaller way if there is one. No event is ever skipped."""
        if isinstance(error, Unavailable):
            for group in step.groups:
                group.failures += 1
                if group.failures * POLL_SECONDS > PATIENCE_SECONDS:
                    self._end(group.subscribers(), error)
            return await asyncio.sleep(POLL_SECONDS)
        ending = []
        for group in step.groups:
            for subscriber in group.subscribers():
                if step.rendering not in (None, subscriber.view):
                    continue
                if isinstance(error, RateLimited):
                    # The process is short of memory. They return apart, in smaller steps.
                    self._place_later(subscriber, 1, ROOM_SECONDS * random.uniform(0.5, 1.5))
                elif (fallback := subscriber.view.fallback(subscriber.caller)) or group.stride > 1:
                    self._leave_group(subscriber)
                    subscriber.view = fallback or subscriber.view
                    self._place_later(subscriber, 1, 0)
                else:
                    ending.append(subscriber)
        if ending and not isinstance(error, RostraError):
            log.error("A subscription failed", exc_info=error)
        bug = Internal("Rostra failed. Resume from your last cursor.")
        self._end(ending, error if isinstance(error, RostraError) else bug)

    def _end(self, subscribers: list[Subscriber], error: RostraError) -> None:
        for subscriber in subscribers:
            if subscriber in self._subscribers:
                self.remove(subscriber)
                subscriber.sink.end(error)


def _meter_for(group: Group) -> Meter:
    """All but urgent, light steps take turns on the event loop, as long requests do."""
    if group.key.is_urgent and group.key.view is None:
        return Meter()
    return Meter(Account(group.account.process))  # the step's callers are charged afterwards


def _shutting_down() -> Unavailable:
    return Unavailable("This server is shutting down. Resume from your last cursor.")
