"""Errors as RFC 9457 problem details."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from rostra.errors import BadInput, Fault, NotFound, RostraError
from rostra.http.failures import report
from rostra.http.messages import Answer, error_headers
from rostra.resolvers.core.inputs import MAX_FAULTS, fault_of

MEDIA_TYPE = "application/problem+json"


class FieldProblem(BaseModel):
    field: str
    message: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str
    errors: list[FieldProblem] | None = None


RESPONSES: dict[int | str, dict[str, Any]] = {
    statuses: {
        "description": "`code` says which kind of error, and `detail` what to do next.",
        "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
    for statuses in ("4XX", "5XX")
}


def problem(error: RostraError, status: int | None = None) -> Answer:
    status = status or error.status
    code, detail, faults = report(error)
    body = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        code=code,
        detail=detail,
        errors=[FieldProblem(**fault._asdict()) for fault in faults] or None,
    )
    headers = [(b"content-type", MEDIA_TYPE.encode()), *error_headers(error)]
    return Answer(status, headers, body.model_dump_json(exclude_none=True).encode())


def respell(error: RostraError, spell: Callable[[str], str]) -> None:
    """Renames an error's fields from the resolver's names to the request's own."""
    error.faults = [Fault(spell(field), message) for field, message in error.faults]


async def handle(_: Request, error: Exception) -> Response:
    """The one place where FastAPI's errors and ours become responses."""
    status, more = None, {}
    if isinstance(error, RequestValidationError):
        error = BadInput(faults=[_fault(each) for each in error.errors()[:MAX_FAULTS]])
    elif isinstance(error, HTTPException):
        status, more = error.status_code, dict(error.headers or {})
        missing = NotFound("No such path. /docs lists those of the REST API.")
        error = missing if status == 404 else BadInput(f"{error.detail}. See /docs.")
    assert isinstance(error, RostraError)
    answer = problem(error, status)
    headers = {name.decode(): value.decode() for name, value in answer.headers}
    return Response(answer.body, answer.status, headers | more)


def _fault(error: Any) -> Fault:
    where, *path = error["loc"]
    if where == "body" and not path:
        return Fault("body", "The request's body must be a JSON object.")
    return fault_of(error, path)
