"""Waiting for the log without holding a connection."""

import asyncio
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice

from rostra.models.events import EventKind
from rostra.models.tables import Event

_REMEMBERED = 256


def name_of(kind: EventKind, topic_id: str | None) -> str:
    return f"{kind} {topic_id}"


def _names_of(event: Event) -> Iterator[str]:
    return filter(None, (event.subject, name_of(event.kind, event.topic_id)))


class Watch:
    """`woken` is set by any event whose subject, or whose `name_of`, is one of the names."""

    def __init__(self, index: dict[str, set["Watch"]]) -> None:
        self.woken = asyncio.Event()
        self.names: set[str] = set()
        self._index = index

    def add(self, names: Iterable[str]) -> None:
        for name in names:
            self.names.add(name)
            self._index.setdefault(name, set()).add(self)


class Watchers:
    def __init__(self) -> None:
        self.closed = False
        self.asleep = 0
        self.heard = 0  # how many events
        self._recent: deque[Event] = deque(maxlen=_REMEMBERED)
        self._index: dict[str, set[Watch]] = {}

    @contextmanager
    def watch(self, *names: str) -> Iterator[Watch]:
        watch = Watch(self._index)
        watch.add(names)
        try:
            yield watch
        finally:
            for name in watch.names:
                self._index[name].discard(watch)
                if not self._index[name]:
                    del self._index[name]

    def may_have_heard(self, names: set[str], since: int) -> bool:
        """Whether any event with one of these names has come since `heard` had that value."""
        count = self.heard - since
        events = islice(reversed(self._recent), count)
        if count > _REMEMBERED:
            return bool(names)
        return any(not names.isdisjoint(_names_of(each)) for each in events)

    async def sleep(self, watch: Watch, seconds: float) -> None:
        self.asleep += 1
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await watch.woken.wait()
        finally:
            self.asleep -= 1

    def on_events(self, events: Sequence[Event]) -> None:
        self.heard += len(events)
        self._recent.extend(events)
        for event in events:
            if event.kind is EventKind.KEY_REVOKED and event.subject is None:
                self.on_lost()
            for name in _names_of(event):
                for watch in self._index.get(name, ()):
                    watch.woken.set()

    def on_lost(self) -> None:
        for watches in self._index.values():
            for watch in watches:
                watch.woken.set()

    def close(self) -> None:
        """For shutdown. A waiter that wakes to find `closed` stops waiting."""
        self.closed = True
        self.on_lost()
