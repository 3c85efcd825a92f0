"""What a transport hands to the hub: what to follow, how to show it, and where to send it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

from rostra.allowance.accounts import Account
from rostra.errors import RostraError
from rostra.models.engine.log import Cursor
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.events.feeds import Feed, Notice
from rostra.subscriptions.shared_snapshot import SharedSnapshot


class Message(NamedTuple):
    cursor: Cursor
    payload: bytes


class View(Protocol):
    """How a subscription shows events. Subscribers with one view share each rendering."""

    key: Hashable  # equal for views of one document
    weight: int  # the bytes that keeping it takes
    is_light: bool  # cheap enough to share a step with other views
    is_personal: bool  # it must be rendered for each caller

    async def load(self, snapshot: SharedSnapshot, notices: Sequence[Notice]) -> None:
        """Reads what these events need, in batches."""

    async def render(self, snapshot: SharedSnapshot, notice: Notice, caller: Caller) -> bytes: ...

    def fallback(self, caller: Caller) -> "View | None":
        """A view that gives the same answers, and may work where this one has raised."""


class Subscription(NamedTuple):
    """A parsed subscription operation."""

    feed: Feed
    view: View
    after: str | None


class Sink(Protocol):
    """No method waits, so no reader can hold back another."""

    @property
    def has_room(self) -> bool: ...

    def send(self, message: Message) -> bool:
        """Takes the message, and says whether there is room for another."""

    def when_drained(self, callback: Callable[[], None]) -> None:
        """Calls back when there is room again, or the reader is gone."""

    def end(self, error: RostraError) -> None:
        """After `Unavailable`, the client should reconnect with its last cursor."""


@dataclass(eq=False, slots=True)
class Subscriber:
    caller: Caller
    account: Account
    feed: Feed
    view: View
    sink: Sink
    position: int  # it has had all that it may see up to here


def hold_until_drained(
    account: Account, size: int, when_drained: Callable[[Callable[[], None]], None]
) -> None:
    """Counts a message that filled its connection against its caller's memory."""
    account.hold(size)
    when_drained(partial(account.release, size))
