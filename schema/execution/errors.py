"""Errors in GraphQL's form, each with one of Rostra's codes."""

from collections.abc import Sequence
from typing import Any

from graphql import GraphQLError

from rostra.errors import BadInput, RateLimited, RostraError
from rostra.http.failures import printable, report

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
    told = report(error)
    extensions: dict[str, Any] = {"code": told.code}
    if faults := told.faults:
        extensions |= {"field": faults[0].field, "errors": [fault._asdict() for fault in faults]}
    if isinstance(error, RateLimited):
        extensions["retryAfter"] = error.retry_after
    return [{"message": told.message, "extensions": extensions}]
