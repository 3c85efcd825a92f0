"""GraphQL over HTTP, as its specification has it."""

import json
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import orjson
from graphql import OperationType
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from rostra.errors import BadInput, Internal, RateLimited, RostraError, Unauthenticated, Unavailable
from rostra.gateway import Gateway, RequestContext
from rostra.http.documents import parse_json
from rostra.http.failures import public_error
from rostra.http.messages import Answer, caching_headers, error_headers
from rostra.http.reads import Read
from rostra.http.requests import (
    address_of,
    idempotency_of,
    key_of,
    read_body,
)
from rostra.schema.execution.errors import formatted
from rostra.schema.execution.operations import Operation
from rostra.schema.transports import graphiql, requests
from rostra.schema.transports.multipart import Multipart
from rostra.schema.transports.sse import ServerSentEvents
from rostra.schema.transports.streams import Framing, Stream

JSON = "application/json"
GRAPHQL_JSON = "application/graphql-response+json"
EVENT_STREAM = "text/event-stream"
_WHATEVER_THE_MEDIA_TYPE = (Unauthenticated, RateLimited, Unavailable, Internal)


class _Refusal(BadInput):
    """A request that HTTP has a status of its own for."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.http_status = status


class Accepted(NamedTuple):
    json: str | None  # the media type for a single result
    stream: Framing | None
    html: bool


@lru_cache(64)
def _accepted(header: str) -> Accepted:
    weights = {}
    for item in header.lower().split(","):
        media_type, *parameters = (part.strip() for part in item.split(";"))
        weight = next((p[2:] for p in parameters if p.startswith("q=")), "1")
        weights[media_type] = weight.rstrip("0.") or "0"  # such decimals sort as text
    liked = sorted((t for t in weights if weights[t] != "0"), key=weights.__getitem__, reverse=True)
    as_json = {GRAPHQL_JSON: GRAPHQL_JSON, JSON: JSON, "application/*": JSON, "*/*": JSON}
    streams: dict[str, Framing] = {EVENT_STREAM: ServerSentEvents(), "multipart/mixed": Multipart()}
    return Accepted(
        next((as_json[t] for t in liked if t in as_json), None),
        next((streams[t] for t in liked if t in streams), None),
        "text/html" in liked,
    )


class Endpoint:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await _Exchange(Request(scope, receive), send).serve(self._gateway)


class _Exchange:
    def __init__(self, request: Request, send: Send) -> None:
        self._request = request
        self._send = send
        self._accepted = _accepted(",".join(request.headers.getlist("accept")) or JSON)
        self._media_type = self._accepted.json or JSON
        self._well_formed = False

    async def serve(self, gateway: Gateway) -> None:
        request = self._request
        try:
            if self._wants_graphiql():
                return await graphiql.page().send(self._send)
            self._check_envelope()
            body = await read_body(request)
            ctx = await gateway.admit(key_of(request), address_of(request))
            read = Read(request, ctx, self._media_type, request.scope["query_string"], body)
            if self._accepted.json and await read.repeat(self._send):
                return None
            parameters = requests.Parameters.parse(
                parse_json(body) if body else self._query_string()
            )
            self._well_formed = True
            operation = parameters.operation()
            if operation.kind is OperationType.MUTATION:
                # Not the body, which holds a persisted query's text one time and not the next.
                ctx.idempotency = idempotency_of(request, json.dumps(parameters).encode())
            await self._run(ctx, operation, read)
        except ClientDisconnect:
            raise
        except Exception as error:
            await self._refuse(public_error(error))

    def _wants_graphiql(self) -> bool:
        if self._request.method == "POST" or not self._accepted.html:
            return False
        return not {"query", "extensions"} & self._query_string().keys()

    def _check_envelope(self) -> None:
        if self._request.method not in ("GET", "HEAD", "POST"):
            raise _Refusal(405, "Use GET or POST.")
        if not (self._accepted.json or self._accepted.stream):
            raise _Refusal(406, f"Accept {GRAPHQL_JSON}, {JSON} or {EVENT_STREAM}.")
        content_type = self._request.headers.get("content-type", "").partition(";")[0]
        if self._request.method == "POST" and content_type.strip().lower() != JSON:
            raise _Refusal(415, f"Send the header `Content-Type: {JSON}`.")

    def _query_string(self) -> dict[str, Any]:
        if self._request.method == "POST":
            raise BadInput('The body is empty. Send JSON, such as {"query": "{ cursor }"}.')
        try:
            given: dict[str, Any] = dict(
                parse_qsl(self._request.scope["query_string"].decode(), errors="strict")
            )
        except UnicodeDecodeError:
            raise BadInput("The query string is not UTF-8.") from None
        for name in {"variables", "extensions"} & given.keys():
            given[name] = parse_json(given[name], f"`{name}`")
        return given

    async def _run(self, ctx: RequestContext, operation: Operation, read: Read) -> None:
        kind, framing = operation.kind, self._accepted.stream
        if kind is OperationType.MUTATION and self._request.method != "POST":
            raise _Refusal(405, "Send mutations with POST.")
        if kind is OperationType.SUBSCRIPTION or not self._accepted.json:
            if framing is None:
                raise BadInput(f"A subscription needs a WebSocket, or `Accept: {EVENT_STREAM}`.")
            return await Stream(framing, self._request, self._send).serve(ctx, operation)
        result = await requests.answer(self._request, ctx, operation)
        nothing_was_done = kind is OperationType.QUERY or len(operation.fields) == 1
        for cause in result.causes if nothing_was_done else ():
            if isinstance(cause, RateLimited | Unavailable):
                raise cause
        answer = self._answer(200, caching_headers(ctx.caller), result.encoded())
        if kind is OperationType.QUERY and not result.errors:
            await read.answer(answer, self._send, within_topics=operation.prepared.size.is_shared)
        else:
            await answer.send(self._send)

    async def _refuse(self, error: RostraError) -> None:
        if isinstance(error, _Refusal):
            status = error.http_status
        elif isinstance(error, _WHATEVER_THE_MEDIA_TYPE):
            status = error.status
        elif self._well_formed:
            status = 400 if self._media_type == GRAPHQL_JSON else 200
        else:
            status = 400 if isinstance(error, BadInput) else error.status
        # graphql-sse wants an operation's errors in its stream, and an EventSource never
        # reconnects after any status but 200.
        may_retry = isinstance(error, Unavailable) and self._request.method == "GET"
        if self._accepted.stream and not self._accepted.json and (status == 200 or may_retry):
            return await Stream(self._accepted.stream, self._request, self._send).refuse(error)
        headers = error_headers(error)
        if status == 405:
            headers.append((b"allow", b"POST" if self._well_formed else b"GET, POST"))
        await self._answer(status, headers, orjson.dumps({"errors": formatted(error)})).send(
            self._send
        )

    def _answer(self, status: int, headers: list[tuple[bytes, bytes]], body: bytes) -> Answer:
        content_type = f"{self._media_type}; charset=utf-8".encode()
        return Answer(status, [(b"content-type", content_type), *headers], body)
