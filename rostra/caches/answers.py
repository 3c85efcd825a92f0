"""Answers kept until the log says that they may have changed. No timer is involved."""

from collections.abc import Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from cachetools import FIFOCache

from rostra.models.tables import Event
from rostra.resolvers.core.context import Context

A = TypeVar("A")

MAX_BYTES = 32 * 2**20
_ENTRY_BYTES = 1000
_BUCKETS = 2**14  # topics that share one only invalidate each other needlessly


class CacheDependencies(NamedTuple):
    """What an answer was read from: these buckets of topics, or else the whole log."""

    version: int
    buckets: tuple[int, ...] | None


class AnswerCache(Generic[A]):
    """Ask it only after the tail has caught up with the request's arrival."""

    def __init__(self) -> None:
        self.version = 0
        self._all_changed = 0
        self._changed = [0] * _BUCKETS
        self._kept: FIFOCache[Hashable, tuple[A, CacheDependencies, int]] = FIFOCache(
            MAX_BYTES, getsizeof=lambda entry: entry[2]
        )

    def get(self, key: Hashable) -> A | None:
        entry = self._kept.get(key)
        return entry[0] if entry and self.holds(entry[1]) else None

    def would_keep(self, dependencies: CacheDependencies, size: int) -> bool:
        return size < MAX_BYTES // 8 and self.holds(dependencies)

    def put(self, key: Hashable, answer: A, dependencies: CacheDependencies, size: int) -> None:
        self._kept[key] = (answer, dependencies, size + _ENTRY_BYTES)

    def drop_outdated(self) -> None:
        """Or they would stay, with any text that was taken down, until the cache is full."""
        for key in [
            key for key, (_, dependencies, _) in self._kept.items() if not self.holds(dependencies)
        ]:
            del self._kept[key]

    def clear(self) -> None:
        self._kept.clear()

    def holds(self, dependencies: CacheDependencies) -> bool:
        version, buckets = dependencies
        if version == self.version:
            return True
        if buckets is None or self._all_changed > version:
            return False
        return all(self._changed[bucket] <= version for bucket in buckets)

    def on_events(self, events: Sequence[Event]) -> None:
        self.version += 1
        for event in events:
            if event.topic_id:
                self._changed[hash(event.topic_id) % _BUCKETS] = self.version
            else:
                self._all_changed = self.version

    def on_lost(self) -> None:
        self.version += 1
        self._all_changed = self.version


def dependencies_of(ctx: Context, version: int, *, within_topics: bool) -> CacheDependencies | None:
    """`version` was taken before the snapshot began. None if the answer depends on the time."""
    if ctx.read_clock:
        return None
    if within_topics and ctx.topics_read and not ctx.read_head:
        return CacheDependencies(
            version, tuple({hash(topic_id) % _BUCKETS for topic_id in ctx.topics_read})
        )
    return CacheDependencies(version, None)
