"""The newest events, as the tail read them, so that live delivery need not read them again."""

from collections.abc import Sequence

from rostra.models.tables import Event

KEPT = 1000


class RecentEvents:
    def __init__(self) -> None:
        self._events: list[Event] = []

    def extend(self, events: Sequence[Event]) -> None:
        self._events += events
        del self._events[:-KEPT]

    def clear(self) -> None:
        self._events.clear()

    def between(self, after: int, until: int) -> list[Event] | None:
        """None if some of them are no longer kept. The log's positions have no gaps."""
        if after >= until:
            return []
        if not self._events or after + 1 < (first := self._events[0].position):
            return None
        return self._events[after + 1 - first : until + 1 - first]
