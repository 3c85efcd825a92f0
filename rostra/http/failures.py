"""What a caller is told of an exception."""

import logging
from collections.abc import Callable
from typing import NamedTuple

from pydantic.alias_generators import to_camel

from rostra.errors import Fault, Internal, RostraError
from rostra.logs import request_id

log = logging.getLogger(__name__)


def public_error(error: Exception) -> RostraError:
    """The error itself if it was meant for the caller. Anything else is logged, and hidden."""
    if isinstance(error, RostraError):
        return error
    log.error("Unexpected error", exc_info=error)
    return Internal(f"Rostra failed. Give its operator this request id: {request_id.get()}.")


def printable(message: str) -> str:
    """A message may quote the caller's text: of any length, and not always valid Unicode."""
    return message[:4000].encode(errors="backslashreplace").decode()


def camel_case(name: str) -> str:
    return to_camel(name) if "_" in name else name


class Report(NamedTuple):
    """An error as a caller reads it, whatever form its interface then gives it."""

    code: str
    message: str
    faults: list[Fault]


def report(error: RostraError, spell: Callable[[str], str] = camel_case) -> Report:
    """`spell` gives the name that the caller's request has for a field of the resolver's input."""

    def spelled(field: str) -> str:
        first, dot, rest = field.partition(".")  # later steps may be keys of the caller's JSON
        return spell(first) + dot + rest

    faults = [Fault(printable(spelled(field)), printable(text)) for field, text in error.faults]
    return Report(error.code, printable(error.describe(spelled)), faults)
