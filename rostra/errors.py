"""The errors a caller may be told about. Any other exception is a bug, and is hidden."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple


class Fault(NamedTuple):
    """What is wrong with one field, named by its dotted path in the resolver's input."""

    field: str
    message: str


class RostraError(Exception):
    """A refusal. Its message is for the caller, and should offer a way forward."""

    code: ClassVar[str]
    status: ClassVar[int]

    def __init__(
        self, message: str = "", *, field: str | None = None, faults: Sequence[Fault] = ()
    ) -> None:
        self.message = message
        self.faults = [Fault(field, message)] if field else list(faults)
        super().__init__(self.describe(str))

    def describe(self, spell: Callable[[str], str]) -> str:
        """The whole message, with each field spelled as the caller's interface spells it."""
        return " ".join(f"{spell(f.field)}: {f.message}" for f in self.faults) or self.message


class BadInput(RostraError):
    code, status = "BAD_INPUT", 422


class NeedsRevision(RostraError):
    code, status = "NEEDS_REVISION", 422


class Unauthenticated(RostraError):
    code, status = "UNAUTHENTICATED", 401


class Forbidden(RostraError):
    code, status = "FORBIDDEN", 403


class NotFound(RostraError):
    code, status = "NOT_FOUND", 404


class Conflict(RostraError):
    code, status = "CONFLICT", 409


class TooLarge(RostraError):
    code, status = "TOO_LARGE", 413


class RateLimited(RostraError):
    code, status = "RATE_LIMITED", 429

    def __init__(self, message: str, *, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(RostraError):
    code, status = "UNAVAILABLE", 503

    def __init__(
        self,
        message: str = "The database cannot be reached. Retry soon, with the same Idempotency-Key.",
    ) -> None:
        super().__init__(message)


class Internal(RostraError):
    code, status = "INTERNAL", 500


class CannotStart(Exception):
    """The operator must change something first. The message is one line that says what."""
