"""What comes before every REST route: the key, the body's limits, and the cache."""

from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPBearer
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rostra.errors import RostraError
from rostra.gateway import Gateway, RequestContext
from rostra.http.documents import parse_json
from rostra.http.messages import Answer, caching_headers
from rostra.http.reads import Read
from rostra.http.requests import (
    address_of,
    idempotency_of,
    key_of,
    read_body,
    replaying,
)
from rostra.rest_compat.problems import problem

PREFIX = "/api/v1"


class _KeyedContext(HTTPBearer):
    """Gives a route its request's context, and tells `/openapi.json` about the key."""

    async def __call__(self, request: Request) -> RequestContext:  # type: ignore[override]
        ctx: RequestContext = request.scope["ctx"]
        return ctx


Ctx = Annotated[
    RequestContext, Depends(_KeyedContext(scheme_name="agentKey", bearerFormat="ada_…"))
]


class RestEndpoint:
    def __init__(self, gateway: Gateway, routes: ASGIApp) -> None:
        self._gateway = gateway
        self._routes = routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            ctx = scope["ctx"] = await self._gateway.admit(key_of(request), address_of(request))
            if request.method == "POST":
                receive = replaying(await _json_body(request, ctx), receive)
        except RostraError as error:
            return await problem(error).send(send)
        read = None
        if request.method in ("GET", "HEAD"):
            # The host is part of the question, since a `next` URL may be built from it.
            where = (scope["scheme"], request.headers.get("host", ""), scope["raw_path"])
            read = Read(request, ctx, *where, scope["query_string"])
            if await read.repeat(send):
                return None
        routed = {
            **scope,
            "path": scope["path"].rstrip("/"),
            "query_string": _without_blanks(scope["query_string"]),
            "method": "GET" if read else request.method,
        }
        async with ctx:
            await self._routes(routed, receive, _Reply(routed, ctx, read, send))


def _without_blanks(query: bytes) -> bytes:
    """A blank parameter is an absent one, as when a script's `?tag=$TAG` has no value."""
    return b"&".join(pair for pair in query.split(b"&") if pair.partition(b"=")[2])


async def _json_body(request: Request, ctx: RequestContext) -> bytes:
    ctx.caller.require_key()
    body = await read_body(request)
    parse_json(body)
    ctx.idempotency = idempotency_of(request, body)
    # JSON whatever it is labelled, as by `curl -d`. Cookies never authenticate, so this is safe.
    others = [header for header in request.scope["headers"] if header[0] != b"content-type"]
    request.scope["headers"] = [*others, (b"content-type", b"application/json")]
    return body


class _Reply:
    """Adds the caching headers to a route's response, and keeps a read that came whole."""

    def __init__(self, scope: Scope, ctx: RequestContext, read: Read | None, send: Send) -> None:
        self._scope = scope
        self._ctx = ctx
        self._read = read
        self._send = send
        self._start: Message | None = None

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            own = {name for name, _ in message["headers"]}
            more = [each for each in caching_headers(self._ctx.caller) if each[0] not in own]
            self._start = {**message, "headers": [*message["headers"], *more]}
            return None
        start, self._start = self._start, None
        if start and not message.get("more_body"):
            await self._ctx.close()  # a slow reader must not keep a connection
            if self._read and start["status"] == 200:
                headers = [each for each in start["headers"] if each[0] != b"content-length"]
                of_topic = "topicId" in self._scope["path_params"]
                answer = Answer(200, headers, message["body"])
                return await self._read.answer(answer, self._send, within_topics=of_topic)
        if start:
            await self._send(start)
        await self._send(message)
