"""What a database connection must do, whichever database it is."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Literal, Protocol

from rostra.errors import BadInput, TooLarge, Unavailable
from rostra.models.engine.statements import Compiled
from rostra.models.engine.statements import RawRows as RawRows

STATEMENT_SECONDS = 10
CHUNK_BYTES = 128 * 1024
COLLECTIONS = (list, tuple, set, frozenset)  # what a parameter of several values may be

Mode = Literal["snapshot", "write", "autocommit"]
Step = tuple[Compiled, Mapping[str, Any]]
Keep = Callable[[RawRows, int], Awaitable[None]]

READ_ONLY = "The database is read-only, so nothing was stored. Retry later, or tell the operator."
FULL = "The database is out of space, so nothing was stored. Retry later, or tell the operator."
LOCKED = "The database is locked by another writer, so nothing was stored. Retry soon."


class Unreachable(Unavailable):
    """The connection failed, and a new one may not."""


class Contended(Exception):
    """The transaction lost a race: a deadlock, or a unique key. Running it again settles it."""


def took_too_long() -> TooLarge:
    return TooLarge(
        f"The request's work passed the limit of {STATEMENT_SECONDS} seconds. "
        "Ask for less, or narrow the filter, for instance to one topic, agent or range of dates."
    )


def unencodable() -> BadInput:
    return BadInput("Remove the lone surrogate from the request's text.")


class Connection(Protocol):
    """Raises `Unavailable`, `Contended` or `took_too_long()` for all that is not a bug."""

    @property
    def usable(self) -> bool: ...

    @property
    def server_is_silent(self) -> bool:
        """Whether none of the process's connections has had an answer lately."""

    @property
    def thread_seconds(self) -> float:
        """How long a thread of this process has been at work on the present transaction."""

    @property
    def work_seconds(self) -> float:
        """The database's work on its selects, as nearly as can be told on a busy machine."""

    async def begin(self, deadline: float) -> None:
        """Waits for any lock that it needs until `deadline`, on the monotonic clock."""

    async def run(
        self, changes: Sequence[Step], reads: Sequence[Step], *, commit: bool = False
    ) -> RawRows:
        """Makes the changes, and then gives what `select` would, in one round trip."""

    async def select(self, steps: Sequence[Step], keep: Keep) -> None:
        """Gives `keep` the rows of several selects with like columns, in any order.

        They come a few at a time with their size in memory, so that `keep` can refuse more.
        """

    async def rollback(self) -> None: ...

    def interrupt(self) -> None:
        """Stops any select that the database is running. The connection may be lost."""

    def close(self) -> None:
        """Also stops any select that the database is running."""
