"""Fan-out. A subscriber is only a position in the log: it has no task and no queue.

Live delivery, replay and recovery from a full socket are all the same thing, a group stepping
forward through the log, so there is no seam between them.
"""

import asyncio
import contextvars
import logging
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from rostra.errors import Internal, RostraError, TooLarge, Unauthenticated, Unavailable
from rostra.models.events import EventKind
from rostra.models.tables import Event
from rostra.resolvers.core import access
from rostra.resolvers.core.context import Runtime
from rostra.subscriptions.groups import EVENTS_A_STEP, Group
from rostra.subscriptions.shared_snapshot import SharedSnapshots
from rostra.subscriptions.subscriber import Subscriber
from rostra.subscriptions.tail import PATIENCE_SECONDS, POLL_SECONDS, Tail

log = logging.getLogger(__name__)

# Positions. An arrival rewinds its group, and one step must make that up, or arrivals could keep
# the group from ever reaching its other subscribers' next event.
_STRETCH = EVENTS_A_STEP
_LIVE = None
GroupKey = tuple[Hashable, int | None]


class Hub:
    def __init__(
        self, runtime: Runtime, tail: Tail, on_delivered: Callable[[int, float], None]
    ) -> None:
        self._runtime = runtime
        self._tail = tail
        self._on_delivered = on_delivered
        self._snapshots = SharedSnapshots(runtime)
        self._closed = False
        self._subscribers: dict[Subscriber, GroupKey | None] = {}  # None while its socket is full
        self._groups: dict[GroupKey, Group] = {}
        self._live: dict[str | None, set[GroupKey]] = {}  # by the topic they follow
        self._tasks: set[asyncio.Task[None]] = set()

    def __len__(self) -> int:
        return len(self._subscribers)

    def add(self, subscriber: Subscriber) -> None:
        if self._closed:
            raise _shutting_down()
        self._subscribers[subscriber] = None
        self._place(subscriber)

    def remove(self, subscriber: Subscriber) -> None:
        if subscriber in self._subscribers:
            self._lift(subscriber)
            del self._subscribers[subscriber]

    def close(self) -> None:
        self._closed = True
        self._end(list(self._subscribers), _shutting_down())

    async def finished(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def on_events(self, events: Sequence[Event]) -> None:
        if revoked := {e.subject for e in events if e.kind is EventKind.KEY_REVOKED}:
            keyed = (s for s in self._subscribers if s.caller.key_hash)
            self._end(
                [s for s in keyed if None in revoked or s.caller.key_hash in revoked],
                Unauthenticated("This key was revoked, replaced or expired. Use a live one."),
            )
        if topic_ids := {event.topic_id for event in events if event.topic_id}:
            for topic_id in (*topic_ids, None):
                for key in self._live.get(topic_id, ()):
                    self._wake(key)

    def on_lost(self) -> None:
        error = Unavailable("The event log is out of reach. Resume from your last cursor.")
        self._end(list(self._subscribers), error)

    def _place(self, subscriber: Subscriber) -> None:
        if subscriber not in self._subscribers:
            return
        self._lift(subscriber)
        view, position = subscriber.view, subscriber.position
        is_near = self._tail.cursor.position - position < _STRETCH
        key = (view.key, _LIVE if is_near else position // _STRETCH)
        if key not in self._groups:
            self._groups[key] = Group(view, position)
            if is_near:
                self._live.setdefault(view.feed.topic_id, set()).add(key)
        subscriber.view = self._groups[key].view
        self._groups[key].add(subscriber)
        self._subscribers[subscriber] = key
        self._wake(key)

    def _lift(self, subscriber: Subscriber) -> None:
        if (key := self._subscribers[subscriber]) is None:
            return
        self._subscribers[subscriber] = None
        group = self._groups[key]
        group.remove(subscriber)
        if not group:
            del self._groups[key]
            if live := self._live.get(group.view.feed.topic_id):
                live.discard(key)
                if not live:
                    del self._live[group.view.feed.topic_id]

    def _wake(self, key: GroupKey) -> None:
        group = self._groups[key]
        group.due = self._tail.cursor.position
        if group.task is None and group.position < group.due:
            pump = self._pump(group, is_live=key[1] is _LIVE)
            group.task = asyncio.create_task(pump, context=contextvars.Context())
            self._tasks.add(group.task)
            group.task.add_done_callback(self._tasks.discard)

    async def _pump(self, group: Group, *, is_live: bool) -> None:
        failures = 0
        try:
            while group and group.position < group.due:
                try:
                    await self._step(group, is_live)
                    failures = 0
                except TooLarge:
                    if group.stride == 1:
                        raise
                    group.stride = 1  # each event by itself may still be within the limits
                except Unavailable:
                    if (failures := failures + 1) * POLL_SECONDS > PATIENCE_SECONDS:
                        raise
                    await asyncio.sleep(POLL_SECONDS)
                await asyncio.sleep(0)
        except RostraError as error:
            self._end(list(group), error)
        except Exception:
            log.exception("A subscription failed")
            self._end(list(group), Internal("Rostra failed. Resume from your last cursor."))
        finally:
            group.task, group.stride = None, EVENTS_A_STEP

    async def _step(self, group: Group, is_live: bool) -> None:
        # A replay reads by itself, since it would hold up the live groups.
        step = await group.read(self._snapshots if is_live else SharedSnapshots(self._runtime))
        shut_out = [s for caller in step.shut_out for s in group.members.get(caller, ())]
        self._end(shut_out, access.no_such_topic())
        sent, full = group.deliver(step)
        for subscriber in full:
            self._lift(subscriber)
            subscriber.sink.when_drained(partial(self._place, subscriber))
        if not is_live:
            for subscriber in [s for each in group.members.values() for s in each]:
                subscriber.position = max(subscriber.position, step.until)
                self._place(subscriber)
        elif sent:
            lag = self._runtime.clock() - step.deliveries[0].event.at
            self._on_delivered(sent, lag.total_seconds())

    def _end(self, subscribers: list[Subscriber], error: RostraError) -> None:
        for subscriber in subscribers:
            if subscriber in self._subscribers:
                self.remove(subscriber)
                subscriber.sink.end(error)


def _shutting_down() -> Unavailable:
    return Unavailable("This server is shutting down. Resume from your last cursor.")
