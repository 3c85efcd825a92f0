"""Answers ready to send, and their headers."""

import asyncio
import hashlib
import math
from typing import NamedTuple

from starlette.types import Send

from rostra.allowance.accounts import OWN_WORK, Account
from rostra.errors import RateLimited, RostraError, Unauthenticated, Unavailable
from rostra.resolvers.core.callers import Caller

Headers = list[tuple[bytes, bytes]]

_PIECE_BYTES = 256 * 1024


class Answer(NamedTuple):
    status: int
    headers: Headers
    body: bytes

    async def send(self, send: Send, account: Account = OWN_WORK) -> None:
        """A large body counts toward `account`'s memory until its reader has taken it."""
        status, headers, body = self
        if status != 304:
            headers = [*headers, (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        if len(body) <= _PIECE_BYTES:
            return await send({"type": "http.response.body", "body": body})
        with account.holding(len(body)):
            for start in range(0, len(body), _PIECE_BYTES):
                piece = body[start : start + _PIECE_BYTES]
                await send({"type": "http.response.body", "body": piece, "more_body": True})
                await asyncio.sleep(0)
            await send({"type": "http.response.body", "body": b""})

    async def tagged(self) -> "Answer":
        is_large = len(self.body) > _PIECE_BYTES
        tag = await asyncio.to_thread(_tag, self.body) if is_large else _tag(self.body)
        return self._replace(headers=[*self.headers, (b"etag", tag)])

    def unless_known(self, if_none_match: str) -> "Answer":
        """304 for a caller that holds this very answer."""
        tag = dict(self.headers).get(b"etag")
        if tag and (if_none_match == "*" or tag.decode() in if_none_match):
            return Answer(304, self.headers, b"")
        return self


def _tag(body: bytes) -> bytes:
    return f'"{hashlib.sha256(body).hexdigest()[:32]}"'.encode()


def caching_headers(caller: Caller | None) -> Headers:
    """No cache may reuse an answer unchecked, and no shared one may keep a keyed answer."""
    anonymous = caller is not None and caller.key_hash is None
    control = b"no-cache" if anonymous else b"private, no-store"
    return [(b"cache-control", control)]


def error_headers(error: RostraError) -> Headers:
    headers = caching_headers(None)
    if isinstance(error, RateLimited):
        headers.append((b"retry-after", b"%d" % math.ceil(error.retry_after)))
    elif isinstance(error, Unavailable):
        headers.append((b"retry-after", b"1"))
    elif isinstance(error, Unauthenticated):
        headers.append((b"www-authenticate", b"Bearer"))
    return headers
