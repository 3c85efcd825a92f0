"""Reading a Starlette request: its key, its address, its body, and its caller hanging up."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.types import Receive

from rostra.errors import TooLarge, Unauthenticated
from rostra.resolvers.core.transactions import Idempotency

T = TypeVar("T")

MAX_BODY = 2 * 2**20
BODY_SECONDS = 30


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
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        raise _too_large()
    if request.method in ("GET", "HEAD"):
        return b""
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for piece in request.stream():
                body += piece
                if len(body) > MAX_BODY:
                    raise _too_large()
    except TimeoutError:
        raise TooLarge(f"Send the body within the limit of {BODY_SECONDS} seconds.") from None
    return bytes(body)


def _too_large() -> TooLarge:
    return TooLarge(f"The body is past the limit of 2 MiB ({MAX_BODY:,} bytes). Send less.")


def replaying(body: bytes, receive: Receive) -> Receive:
    """For an application that reads a body which has been read already."""
    messages = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> dict[str, object]:
        return messages.pop() if messages else dict(await receive())

    return replay


async def until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def unless_gone(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Stops `work` as soon as the caller hangs up."""
    working, leaving = asyncio.create_task(work), asyncio.create_task(until_gone(request))
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
