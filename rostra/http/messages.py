"""Requests as the doors read them, and answers ready to send."""

import asyncio
import hashlib
import math
from collections.abc import Coroutine
from typing import Any, NamedTuple, TypeVar

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from rostra.errors import RateLimited, RostraError, TooLarge, Unauthenticated, Unavailable
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.transactions import Idempotency

T = TypeVar("T")
Headers = list[tuple[bytes, bytes]]

MAX_BODY = 2 * 2**20
BODY_SECONDS = 30


def bearer(authorization: object) -> str | None:
    """The key in an Authorization value. A malformed one is an error, never anonymity."""
    if authorization is None:
        return None
    match str(authorization).split():
        case [scheme, key] if scheme.lower() == "bearer":
            return key
    raise Unauthenticated("Send the key as `Authorization: Bearer KEY`: that word, then the key.")


class Request:
    def __init__(self, scope: Scope, receive: Receive) -> None:
        self.scope = scope
        self.receive = receive
        self.method: str = scope.get("method", "GET")
        self.address: str = (scope["client"] or ("",))[0]
        self._headers: dict[bytes, bytes] = dict(scope["headers"])

    def header(self, name: bytes) -> str | None:
        value = self._headers.get(name)
        return None if value is None else value.decode("latin-1")

    @property
    def key(self) -> str | None:
        return bearer(self.header(b"authorization"))

    def idempotency(self, body: bytes) -> Idempotency | None:
        key = self.header(b"idempotency-key")
        return None if key is None else Idempotency(key, self.scope["raw_path"] + b"\0" + body)

    async def body(self) -> bytes:
        if int(self._headers.get(b"content-length", 0)) > MAX_BODY:
            raise _too_large()
        if self.method in ("GET", "HEAD"):
            return b""
        if "verbatim" in self.scope["state"]:  # all of it has arrived, so it needs no timer
            return await self._read()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                return await self._read()
        except TimeoutError:
            raise TooLarge(f"Send the body within the limit of {BODY_SECONDS} seconds.") from None

    async def _read(self) -> bytes:
        body, more = bytearray(), True
        while more:
            message = await self.receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            body += message["body"]
            more = message["more_body"]
            if len(body) > MAX_BODY:
                raise _too_large()
        return bytes(body)

    async def gone(self) -> None:
        while (await self.receive())["type"] != "http.disconnect":
            pass

    async def unless_gone(self, work: Coroutine[Any, Any, T]) -> T:
        """For a long wait, so that a caller who hangs up gives its place back at once."""
        working, leaving = asyncio.create_task(work), asyncio.create_task(self.gone())
        try:
            await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                raise ClientDisconnect
            return working.result()
        finally:
            working.cancel()
            leaving.cancel()


def _too_large() -> TooLarge:
    return TooLarge(f"The body is past the limit of 2 MiB ({MAX_BODY:,} bytes). Send less.")


def replaying(body: bytes, receive: Receive) -> Receive:
    """For an application that reads a body which has been read already."""
    messages = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> dict[str, object]:
        return messages.pop() if messages else dict(await receive())

    return replay


class Answer(NamedTuple):
    status: int
    headers: Headers
    body: bytes

    async def send(self, send: Send) -> None:
        length = [] if self.status == 304 else [(b"content-length", b"%d" % len(self.body))]
        headers = [*self.headers, *length]
        await send({"type": "http.response.start", "status": self.status, "headers": headers})
        await send({"type": "http.response.body", "body": self.body})

    def tagged(self) -> "Answer":
        tag = hashlib.sha256(self.body).hexdigest()[:32]
        return self._replace(headers=[*self.headers, (b"etag", f'"{tag}"'.encode())])

    def unless_known(self, if_none_match: str | None) -> "Answer":
        """304 for a caller that holds this very answer."""
        tag = dict(self.headers).get(b"etag") if if_none_match else None
        if tag and if_none_match and (if_none_match == "*" or tag.decode() in if_none_match):
            return Answer(304, self.headers, b"")
        return self


def caching_headers(caller: Caller | None) -> Headers:
    """No cache may reuse an answer unchecked, and no shared one may keep a keyed answer."""
    anonymous = caller is not None and caller.key_hash is None
    control = b"no-cache" if anonymous else b"private, no-store"
    return [(b"cache-control", control), (b"vary", b"Authorization, Accept")]


def error_headers(error: RostraError) -> Headers:
    headers = caching_headers(None)
    if isinstance(error, RateLimited):
        headers.append((b"retry-after", b"%d" % math.ceil(error.retry_after)))
    elif isinstance(error, Unavailable):
        headers.append((b"retry-after", b"1"))
    elif isinstance(error, Unauthenticated):
        headers.append((b"www-authenticate", b"Bearer"))
    return headers
