"""Emptying every cache that could hold a text, when one is erased."""

from collections.abc import Callable, Sequence

from rostra.models.events import EventKind
from rostra.models.tables import Event

_forgetters: list[Callable[[], object]] = []


def on_erasure(forget: Callable[[], object]) -> None:
    """For a cache that a module keeps for the life of the process."""
    _forgetters.append(forget)


class Erasure:
    def __init__(self, forget_answers: Callable[[], None]) -> None:
        self._forget_answers = forget_answers

    def on_events(self, events: Sequence[Event]) -> None:
        if any(event.kind is EventKind.TEXT_ERASED for event in events):
            self.on_lost()

    def on_lost(self) -> None:
        for forget in (self._forget_answers, *_forgetters):
            forget()
