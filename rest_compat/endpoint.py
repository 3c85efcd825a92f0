"""What comes before every REST route: the key, the body's limits, and the cache."""

from collections import defaultdict
from http import HTTPStatus
from typing import Annotated

import orjson
from fastapi import Depends
from fastapi.security import HTTPBearer
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rostra.allowance.meter import Postponed
from rostra.errors import Internal, RostraError
from rostra.gateway import Gateway, RequestContext
from rostra.http.documents import parse_json
from rostra.http.messages import Answer, Headers, caching_headers
from rostra.http.reads import Read
from rostra.http.requests import (
    address_of,
    begin_unless_gone,
    idempotency_of,
    key_of,
    read_body,
    replaying,
    unless_gone,
)
from rostra.resolvers.core.context import ReadPattern
from rostra.rest_compat.problems import MEDIA_TYPE, Problem, problem

PREFIX = "/api/v1"
_SAME_FOR_EVERY_READER = ("/entries", "/stances")
# By route, and by whether it has a cursor, since a poller reads far less than a first page does.
_PATTERNS: defaultdict[tuple[str, bool], ReadPattern] = defaultdict(ReadPattern)


class _KeyedContext(HTTPBearer):
    """Gives a route its request's context, and tells `/openapi.json` about the key."""

    async def __call__(self, request: Request) -> RequestContext:  # type: ignore[override]
        ctx: RequestContext = request.scope["ctx"]
        path = request.scope["route"].path
        if request.method == "GET" and "/export/" not in path:  # a download cannot start again
            ctx.pattern = _PATTERNS[path, b"after=" in request.scope["query_string"]]
        return ctx


Ctx = Annotated[
    RequestContext, Depends(_KeyedContext(scheme_name="agentKey", bearerFormat="ada_…"))
]


class RestEndpoint:
    def __init__(self, gateway: Gateway, routes: ASGIApp) -> None:
        self._gateway = gateway
        self._routes = routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, gateway = Request(scope, receive), self._gateway
        try:
            caller, account = await gateway.identify(key := key_of(request), address_of(request))
        except RostraError as error:
            return await problem(error).send(send)
        if request.method not in ("GET", "HEAD"):
            return await self._write(request, await gateway.begin(caller, account, key), send)
        # The host is part of the question, since a `next` URL may be built from it.
        where = (scope["scheme"], request.headers.get("host", ""), scope["raw_path"])
        read = Read(scope, caller, account, *where, scope["query_string"])
        answer = read.kept(gateway.answers)
        if answer is None:
            async with await begin_unless_gone(request, gateway, caller, account, key) as ctx:
                answer = await self._read(request, ctx, read, send)
        if answer:
            await read.send(answer, send, request.headers.get("if-none-match"))

    async def _write(self, request: Request, ctx: RequestContext, send: Send) -> None:
        try:
            body = await _json_body(request, ctx) if request.method == "POST" else b""
        except RostraError as error:
            return await problem(error).send(send)
        async with ctx:
            with ctx.account.holding(len(body)):
                await ctx.meter.pace()
                receive = replaying(body, request.receive)
                await self._routes(_routed(request.scope, ctx), receive, _Reply(ctx, send))

    async def _read(
        self, request: Request, ctx: RequestContext, read: Read, send: Send
    ) -> Answer | None:
        """Gives a whole answer. The route has itself sent a refusal or a download."""
        routed = {**_routed(request.scope, ctx), "method": "GET"}

        async def route() -> Answer | None:
            reply = _Reply(ctx, send, is_read=True)
            await self._routes(routed, request.receive, reply)
            if reply.is_postponed:
                raise Postponed
            return reply.whole

        answer = await unless_gone(request, ctx.read(lambda: ctx.following(route)))
        if answer is None:
            return None
        await ctx.close()  # a slow reader must not keep a connection
        within_topics = "topicId" in routed["path_params"]
        is_shared = within_topics and routed["route"].path.endswith(_SAME_FOR_EVERY_READER)
        return await read.keep(ctx, answer, within_topics=within_topics, is_shared=is_shared)


def _routed(scope: Scope, ctx: RequestContext) -> Scope:
    path, query = scope["path"].rstrip("/"), _without_blanks(scope["query_string"])
    return {**scope, "ctx": ctx, "path": path, "query_string": query}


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
    """Stands between a route and its caller. It holds back a read that came whole."""

    def __init__(self, ctx: RequestContext, send: Send, *, is_read: bool = False) -> None:
        self.whole: Answer | None = None
        self.is_postponed = False
        self._ctx = ctx
        self._send = send
        self._is_read = is_read
        self._start: Message | None = None

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._start = message
            return
        ctx, start, self._start = self._ctx, self._start, None
        if start and not message.get("more_body"):
            headers = [each for each in start["headers"] if each[0] != b"content-length"]
            return await self._finish(Answer(start["status"], headers, message["body"]))
        if start:
            ctx.meter.may_postpone = False  # a download that has begun cannot start again
            await self._send({**start, "headers": self._with_caching(start["headers"])})
        with ctx.account.holding(len(message.get("body", b""))):
            await self._send(message)

    async def _finish(self, answer: Answer) -> None:
        ctx = self._ctx
        if self._is_read and answer.status == 200:
            self.whole = answer
        elif (
            answer.status == Postponed.status and ctx.meter.was_postponed and not ctx.meter.is_long
        ):
            self.is_postponed = True
        else:
            await ctx.close()
            if ctx.stored and answer.status >= 400:
                answer = _stored(answer)
            answer = answer._replace(headers=self._with_caching(answer.headers))
            await answer.send(self._send, ctx.account)

    def _with_caching(self, headers: Headers) -> Headers:
        own = {name for name, _ in headers}
        return [*headers, *(h for h in caching_headers(self._ctx.caller) if h[0] not in own)]


def _stored(refusal: Answer) -> Answer:
    """The status of the failure itself would invite a retry, and so a second write."""
    is_problem = (b"content-type", MEDIA_TYPE.encode()) in refusal.headers
    status = HTTPStatus.FAILED_DEPENDENCY
    body = Problem(
        title=status.phrase,
        status=status,
        code=orjson.loads(refusal.body)["code"] if is_problem else Internal.code,
        detail="This was stored, so do not send it again. Its result could not be read.",
    ).model_dump(exclude_none=True)
    headers = [(b"content-type", MEDIA_TYPE.encode())]
    return Answer(status, headers, orjson.dumps({**body, "stored": True}))
