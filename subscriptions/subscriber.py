"""What a door hands to the hub: what to follow, how to show it, and where to send it."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from rostra.errors import RostraError
from rostra.models.engine.log import Cursor
from rostra.models.tables import Event
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.context import Context
from rostra.resolvers.events.feeds import Feed


class Message(NamedTuple):
    cursor: Cursor
    payload: bytes


class View(NamedTuple):
    """Subscribers whose views have equal keys share one rendering of each event."""

    key: Hashable
    feed: Feed
    render: Callable[[Context, Sequence[Event]], Awaitable[list[bytes]]]


class Sink(Protocol):
    """No method waits, so no reader can hold back another."""

    def send(self, message: Message) -> bool:
        """Takes the message, and says whether there is room for another."""

    def when_drained(self, callback: Callable[[], None]) -> None: ...

    def end(self, error: RostraError) -> None:
        """After `Unavailable`, the client should reconnect with its last cursor."""


@dataclass(eq=False, slots=True)
class Subscriber:
    caller: Caller
    view: View
    sink: Sink
    position: int  # it has had all that it may see up to here
