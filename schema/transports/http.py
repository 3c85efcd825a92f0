"""GraphQL over HTTP, as its specification has it."""

import json
from functools import cached_property, lru_cache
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
    bearer,
    begin_unless_gone,
    idempotency_of,
    receive_body,
    unless_gone,
)
from rostra.schema.execution.errors import formatted
from rostra.schema.execution.operations import SHORT_DOCUMENT, Operation
from rostra.schema.transports import requests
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
def _accepted(header: bytes) -> Accepted:
    weights = {}
    for item in header.decode("latin-1").lower().split(","):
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
        await _Exchange(scope, receive, send).serve(self._gateway)


class _Exchange:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._scope = scope
        self._receive = receive
        self._method = scope["method"]
        self._send = send
        self._headers: dict[bytes, bytes] = scope["state"]["headers"]
        accept = self._headers.get(b"accept")
        if len(self._headers) < len(scope["headers"]):  # some line is repeated
            accept = b",".join(value for name, value in scope["headers"] if name == b"accept")
        self._accepted = _accepted(accept or JSON.encode())
        self._media_type = self._accepted.json or JSON
        self._well_formed = False

    @cached_property
    def _request(self) -> Request:
        return Request(self._scope, self._receive)

    async def serve(self, gateway: Gateway) -> None:
        scope, length = self._scope, self._headers.get(b"content-length")
        try:
            if self._wants_graphiql():
                page: Answer = self._request.state.graphiql
                return await page.send(self._send)
            self._check_envelope()
            body = await receive_body(scope, self._receive, length)
            key = bearer(self._header(b"authorization"))
            caller, account = await gateway.presume(key, (scope.get("client") or [""])[0])
            read = Read(scope, caller, account, self._media_type, scope["query_string"], body)
            if self._accepted.json and (kept := await read.confirmed(gateway, key)):
                return await read.send(kept, self._send, self._header(b"if-none-match"))
            async with await begin_unless_gone(self._request, gateway, caller, account, key) as ctx:
                if ctx.meter.is_due():  # asked now, so that reading a large body is charged too
                    await unless_gone(self._request, ctx.meter.pace())
                await self._run(ctx, body, read)
        except ClientDisconnect:
            raise
        except Exception as error:
            await self._refuse(public_error(error))

    def _header(self, name: bytes) -> str | None:
        value = self._headers.get(name)
        return None if value is None else value.decode("latin-1")

    def _wants_graphiql(self) -> bool:
        if self._method == "POST" or not self._accepted.html:
            return False
        return not {"query", "extensions"} & self._query_string().keys()

    def _check_envelope(self) -> None:
        if self._method not in ("GET", "HEAD", "POST"):
            raise _Refusal(405, "Use GET or POST.")
        if not (self._accepted.json or self._accepted.stream):
            raise _Refusal(406, f"Accept {GRAPHQL_JSON}, {JSON} or {EVENT_STREAM}.")
        content_type = self._headers.get(b"content-type", b"").partition(b";")[0]
        if self._method == "POST" and content_type.strip().lower() != b"application/json":
            raise _Refusal(415, f"Send the header `Content-Type: {JSON}`.")

    def _query_string(self) -> dict[str, Any]:
        if self._method == "POST":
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

    async def _run(self, ctx: RequestContext, body: bytes, read: Read) -> None:
        parameters = requests.Parameters.parse(parse_json(body) if body else self._query_string())
        self._well_formed = True
        preparing = parameters.prepared(ctx)
        is_long = len(parameters.query) > SHORT_DOCUMENT
        operation = await (unless_gone(self._request, preparing) if is_long else preparing)
        kind, framing = operation.kind, self._accepted.stream
        confirms_later = self._accepted.json and operation.sees_head(ctx)
        if not confirms_later:
            await ctx.confirm()
        if kind is OperationType.MUTATION:
            if self._method != "POST":
                raise _Refusal(405, "Send mutations with POST.")
            if b"idempotency-key" in self._headers:
                # Not the body, which holds a persisted query's text one time and not the next.
                ctx.idempotency = idempotency_of(self._request, json.dumps(parameters).encode())
        if kind is OperationType.SUBSCRIPTION or not self._accepted.json:
            if framing is None:
                raise BadInput(f"A subscription needs a WebSocket, or `Accept: {EVENT_STREAM}`.")
            return await Stream(framing, self._request, self._send).serve(ctx, operation)
        try:
            answer, has_errors = await self._execute(ctx, operation, len(body))
        finally:
            if confirms_later:
                await ctx.confirm_after_reading()
        if kind is OperationType.MUTATION or has_errors:
            answer.headers.extend(caching_headers(ctx.caller))
            return await answer.send(self._send, ctx.account)
        if not operation.needs_strawberry(ctx):
            shared = operation.prepared.size.is_shared
            answer = await read.keep(ctx, answer, within_topics=shared, is_shared=shared)
        elif self._method != "POST":
            answer = await answer.tagged()
        await read.send(answer, self._send, self._header(b"if-none-match"))

    async def _execute(
        self, ctx: RequestContext, operation: Operation, size: int
    ) -> tuple[Answer, bool]:
        """Only the encoded answer outlives this, so a slow reader holds nothing else."""
        with ctx.account.holding(size):
            result, encoded = await unless_gone(self._request, requests.answer(ctx, operation))
        for cause in () if ctx.stored else result.causes:
            if isinstance(cause, RateLimited | Unavailable):
                raise cause
        return self._answer(200, [], encoded), bool(result.errors)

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
        may_retry = isinstance(error, Unavailable) and self._method == "GET"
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
