"""Answers ready to send, and their headers."""

import hashlib
import math
from typing import NamedTuple

from starlette.types import Send

from rostra.errors import RateLimited, RostraError, Unauthenticated, Unavailable
from rostra.resolvers.core.callers import Caller

Headers = list[tuple[bytes, bytes]]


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
