"""Errors in GraphQL's form, each with one of Rostra's codes."""

from collections.abc import Sequence
from typing import Any

from graphql import GraphQLError
from strawberry.utils.str_converters import to_camel_case

from rostra.errors import BadInput, RateLimited, RostraError
from rostra.http.failures import printable

Formatted = dict[str, Any]


class Invalid(BadInput):
    """A document, or its variables, that the schema does not admit."""

    def __init__(self, errors: Sequence[GraphQLError]) -> None:
        super().__init__(errors[0].message)
        self.errors = errors


def formatted(error: RostraError) -> list[Formatted]:
    if isinstance(error, Invalid):
        code = {"extensions": {"code": error.code}}
        return [{**e.formatted, "message": printable(e.message), **code} for e in error.errors]
    extensions: dict[str, Any] = {"code": error.code}
    if error.faults:
        extensions["field"] = _spelled(error.faults[0].field)
        extensions["errors"] = [
            {"field": _spelled(field), "message": printable(message)}
            for field, message in error.faults
        ]
    if isinstance(error, RateLimited):
        extensions["retryAfter"] = error.retry_after
    return [{"message": printable(error.describe(_spelled)), "extensions": extensions}]


def _spelled(field: str) -> str:
    """Only the first step is ours to respell: later ones may be keys of the caller's JSON."""
    first, dot, rest = field.partition(".")
    return printable(to_camel_case(first) + dot + rest)
