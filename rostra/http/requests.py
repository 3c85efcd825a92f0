"""Reading a Starlette request: its key, its address, its body, and its caller hanging up."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.types import Receive, Scope

from rostra.allowance.accounts import Account, household
from rostra.errors import RateLimited, TooLarge, Unauthenticated
from rostra.gateway import Gateway, RequestContext
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.transactions import Idempotency

T = TypeVar("T")

MAX_BODY = 2 * 2**20
BODY_SECONDS = 30
_UNWATCHED_SECONDS = 0.1


def bearer(authorization: object) -> str | None:
    """The key in an Authorization value. A blank is no key, and a malformed one is an error."""
    match [] if authorization is None else str(authorization).split():
        case []:
            return None
        case [scheme, key] if scheme.lower() == "bearer":
            return key
    raise Unauthenticated("Send the key as `Authorization: Bearer KEY`: that word, then the key.")


def key_of(connection: HTTPConnection) -> str | None:
    return bearer(connection.headers.get("authorization"))


def address_of(connection: HTTPConnection) -> str:
    return connection.client.host if connection.client else ""


def idempotency_of(request: Request, body: bytes) -> Idempotency | None:
    key = request.headers.get("idempotency-key")
    return None if key is None else Idempotency(key, request.scope["raw_path"] + b"\0" + body)


async def read_body(request: Request) -> bytes:
    return await receive_body(request.scope, request.receive, request.headers.get("content-length"))


async def receive_body(scope: Scope, receive: Receive, length: str | bytes | None) -> bytes:
    if length and int(length) > MAX_BODY:
        raise _too_large()
    if scope["method"] in ("GET", "HEAD"):
        return b""
    try:
        async with asyncio.timeout(BODY_SECONDS):
            piece, more = await _piece(receive)
            return await _rest(scope, receive, piece) if more else piece
    except TimeoutError:
        raise TooLarge(f"Send the body within the limit of {BODY_SECONDS} seconds.") from None


async def _piece(receive: Receive) -> tuple[bytes, bool]:
    message = await receive()
    if message["type"] == "http.disconnect":
        raise ClientDisconnect
    if len(piece := message.get("body", b"")) > MAX_BODY:
        raise _too_large()
    return piece, message.get("more_body", False)


async def _rest(scope: Scope, receive: Receive, first: bytes) -> bytes:
    """Its caller is not yet known, so an unfinished body counts toward its address's uploads."""
    gateway: Gateway = scope["state"]["gateway"]
    uploads = gateway.allowances.of(f"uploads of {household(address_of(HTTPConnection(scope)))}")
    body, more = bytearray(first), True
    while more:
        with uploads.holding(len(body)):
            if not uploads.has_room:
                raise RateLimited(
                    "Too many bodies are arriving. Send fewer at once.", retry_after=1
                )
            piece, more = await _piece(receive)
        body += piece
        if len(body) > MAX_BODY:
            raise _too_large()
    return bytes(body)


def _too_large() -> TooLarge:
    return TooLarge(
        f"The body is past the limit of 2 MiB ({MAX_BODY:,} bytes). Send less, "
        "or send text as UTF-8 and not as \\u escapes."
    )


def replaying(body: bytes, receive: Receive) -> Receive:
    """For an application that reads a body which has been read already."""
    messages = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> dict[str, object]:
        return messages.pop() if messages else dict(await receive())

    return replay


async def begin_unless_gone(
    request: Request, gateway: Gateway, caller: Caller, account: Account, key: str | None
) -> RequestContext:
    """`Gateway.begin`, for a request with no body left to read."""
    return await gateway.begin(caller, account, key, partial(unless_gone, request))


async def until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def unless_gone(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Stops `work` if the caller hangs up. Most work is over before that is worth watching for."""
    loop, watcher = asyncio.get_running_loop(), list[asyncio.Task[None]]()

    async def watch() -> None:
        await until_gone(request)
        patience.reschedule(0)

    timer = loop.call_later(_UNWATCHED_SECONDS, lambda: watcher.append(loop.create_task(watch())))
    try:
        async with asyncio.timeout(None) as patience:
            return await work
    except TimeoutError:
        if patience.expired():
            raise ClientDisconnect from None
        raise
    finally:
        timer.cancel()
        for task in watcher:
            task.cancel()
