"""gzip for the callers that ask for it."""

import asyncio
import re
from functools import lru_cache

from isal import isal_zlib as zlib  # ten times as fast as the standard library's
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Scope, Send

MIN_BYTES = 1024
_THREAD_BYTES = 256 * 1024  # more than this would hold the event loop for over a millisecond
_LEVEL = 2
_GZIP = 16 + zlib.MAX_WBITS
# A subscription is not among these: its events would be compressed once for each subscriber.
_COMPRESSIBLE = re.compile(rb"text/(?!event-stream)|[^;]*(json|javascript|xml)")


class KeptBody(bytes):
    """A body that is sent many times, and so remembers its compressed form."""

    gzipped: bytes | asyncio.Future[bytes] | None = None


def compressing(scope: Scope, send: Send) -> Send:
    """The `send` to answer this request with."""
    accepted = scope["state"]["headers"].get(b"accept-encoding")
    if accepted and _accepts_gzip(accepted):
        return _Compressor(send, is_head=scope["method"] == "HEAD").send
    return send


@lru_cache(16)
def _accepts_gzip(header: bytes) -> bool:
    codings = (item.partition(b";q=") for item in header.lower().replace(b" ", b"").split(b","))
    wanted = {coding: not weight or bool(weight.strip(b"0.")) for coding, _, weight in codings}
    return wanted.get(b"gzip", wanted.get(b"*", False))


class _Compressor:
    """Each piece of a download is flushed, so nothing waits for what follows it."""

    def __init__(self, send: Send, *, is_head: bool) -> None:
        self._send = send
        self._is_head = is_head
        self._start: Message | None = None
        self._stream: zlib.Compress | None = None

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            return await self._begin(message)
        if start := self._start:
            self._start = None
            message = await self._first_piece(start, message)
            await self._send(start)
        elif self._stream:
            message = {**message, "body": await self._next_piece(self._stream, message)}
        await self._send(message)

    async def _begin(self, start: Message) -> None:
        headers = dict(start["headers"])
        # The tag names the content, which now has two encodings.
        if headers.get(b"etag", b"").startswith(b'"'):
            MutableHeaders(scope=start)["etag"] = "W/" + headers[b"etag"].decode()
        if (
            start["status"] == 200
            and int(headers.get(b"content-length", MIN_BYTES)) >= MIN_BYTES
            and _COMPRESSIBLE.match(headers.get(b"content-type", b""))
            and not self._is_head
        ):
            self._start = start
        else:
            await self._send(start)

    async def _first_piece(self, start: Message, message: Message) -> Message:
        headers = [each for each in start["headers"] if each[0] != b"content-length"]
        headers.append((b"content-encoding", b"gzip"))
        start["headers"] = headers
        if message.get("more_body"):
            self._stream = zlib.compressobj(_LEVEL, wbits=_GZIP)
            return {**message, "body": await self._next_piece(self._stream, message)}
        body = await _gzipped(message.get("body", b""))
        headers.append((b"content-length", b"%d" % len(body)))
        return {**message, "body": body}

    @staticmethod
    async def _next_piece(stream: zlib.Compress, message: Message) -> bytes:
        mode = zlib.Z_SYNC_FLUSH if message.get("more_body") else zlib.Z_FINISH
        piece = message.get("body", b"")
        if len(piece) > _THREAD_BYTES:
            return await asyncio.to_thread(stream.compress, piece) + stream.flush(mode)
        return stream.compress(piece) + stream.flush(mode)


async def _gzipped(body: bytes) -> bytes:
    gzipped = body.gzipped if isinstance(body, KeptBody) else None
    if gzipped is None:
        if len(body) > _THREAD_BYTES:
            gzipped = asyncio.create_task(asyncio.to_thread(zlib.compress, body, _LEVEL, _GZIP))
        else:
            gzipped = zlib.compress(body, _LEVEL, _GZIP)
        if isinstance(body, KeptBody):
            body.gzipped = gzipped
    return gzipped if isinstance(gzipped, bytes) else await asyncio.shield(gzipped)
