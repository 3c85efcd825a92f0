"""Ending a fit that nobody waits for. A thread cannot be cancelled, so it checks between steps."""

from contextvars import ContextVar
from threading import Event

WHEN: ContextVar[Event] = ContextVar("stop_when")


class Stopped(Exception):
    pass


def check() -> None:
    if (event := WHEN.get(None)) and event.is_set():
        raise Stopped
