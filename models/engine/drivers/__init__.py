"""What a database connection must do, whichever database it is."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from rostra.errors import BadInput, TooLarge
from rostra.models.engine.statements import Compiled

STATEMENT_SECONDS = 10

Step = tuple[Compiled, Mapping[str, Any]]
RawRows = Sequence[Sequence[Any]]


class Contended(Exception):
    """The transaction lost a race: a deadlock, or a unique key. Running it again settles it."""


def took_too_long() -> TooLarge:
    return TooLarge(
        f"The database's work passed the limit of {STATEMENT_SECONDS} seconds. "
        "Narrow the filter, for instance to one topic, agent or range of dates."
    )


def unencodable() -> BadInput:
    return BadInput("Remove the lone surrogate from the request's text.")


class Connection(Protocol):
    """Raises `Unavailable`, `Contended` or `took_too_long()` for all that is not a bug."""

    @property
    def usable(self) -> bool: ...

    async def begin(self) -> None: ...

    async def run(self, steps: Sequence[Step], *, commit: bool = False) -> RawRows:
        """Runs the steps in one round trip, and gives the rows of the one that reads."""

    async def union(self, steps: Sequence[Step]) -> RawRows:
        """The rows of all these selects, in any order."""

    async def rollback(self) -> None: ...

    def close(self) -> None: ...
