"""What comes before the MCP library: the key, the body's limits, and loading the library."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib import import_module

import orjson
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rostra.errors import BadInput, Forbidden, RostraError
from rostra.gateway import Gateway, RequestContext
from rostra.http.documents import parse_json
from rostra.http.failures import report
from rostra.http.messages import Answer, caching_headers, error_headers
from rostra.http.requests import address_of, key_of, read_body, replaying, unless_gone

_PARSE_ERROR, _REFUSED = -32700, -32000  # JSON-RPC's codes
_LIBRARY_SECONDS, _BYTE_SECONDS = 0.0005, 0.005 / 2**20  # its work, which no meter sees
_SURROGATE = re.compile("[\ud800-\udfff]")


class Endpoint:
    def __init__(self, gateway: Gateway, allows_origin: Callable[[Headers], bool]) -> None:
        self._gateway = gateway
        self._allows_origin = allows_origin

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._wanted = asyncio.Event()
        self._library: asyncio.Future[ASGIApp] = asyncio.Future()
        serving = asyncio.create_task(self._serve_once_wanted())
        try:
            yield
        finally:
            serving.cancel()
            with suppress(asyncio.CancelledError):
                await serving

    async def _serve_once_wanted(self) -> None:
        """The library takes a second to import and tens of megabytes, and many never use it."""
        await self._wanted.wait()
        try:
            server = await asyncio.to_thread(import_module, "rostra.mcp.server")
        except Exception as error:
            return self._library.set_exception(error)
        manager = server.new_manager()
        async with manager.run():
            self._library.set_result(manager.handle_request)
            await asyncio.Future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            if not self._allows_origin(request.headers):
                raise Forbidden("Pages of this origin may not use this gateway.")
            body = await read_body(request)
            ctx = scope["ctx"] = await self._gateway.admit(key_of(request), address_of(request))
            ctx.account.charge(_LIBRARY_SECONDS + len(body) * _BYTE_SECONDS)
            body = _checked(body) if body else body
        except RostraError as error:
            return await _refusal(error).send(send)
        # The library would go on after a hang-up, and must not wait on a slow reader.
        answer = await unless_gone(request, self._answer(ctx, scope, body))
        ctx.account.charge(len(answer.body) * _BYTE_SECONDS)
        headers = answer.headers + caching_headers(ctx.caller)
        await answer._replace(headers=headers).send(send, ctx.account)

    async def _answer(self, ctx: RequestContext, scope: Scope, body: bytes) -> Answer:
        self._wanted.set()
        library = await asyncio.shield(self._library)
        await ctx.meter.pace()
        sent: list[Message] = []

        async def keep(message: Message) -> None:
            sent.append(message)

        await library(scope, replaying(body, asyncio.Future), keep)
        start, *pieces = sent
        headers = [each for each in start["headers"] if each[0] != b"content-length"]
        return Answer(start["status"], headers, b"".join(piece["body"] for piece in pieces))


def _checked(body: bytes) -> bytes:
    """The library calls a lone surrogate a parse error. As NUL, it is refused by its field."""
    document = parse_json(body)
    if b"\\ud" not in body.lower():
        return body
    return _SURROGATE.sub(r"\\u0000", json.dumps(document, ensure_ascii=False)).encode()


def _refusal(error: RostraError) -> Answer:
    told, is_malformed = report(error, str), isinstance(error, BadInput)
    problem = {
        "code": _PARSE_ERROR if is_malformed else _REFUSED,
        "message": told.message,
        "data": {"code": told.code},
    }
    return Answer(
        400 if is_malformed else error.status,
        [(b"content-type", b"application/json"), *error_headers(error)],
        orjson.dumps({"jsonrpc": "2.0", "id": None, "error": problem}),
    )
