"""Whole responses to reads that keep repeating, found by the request's exact bytes.

Parsing a request and passing it through ASGI costs several times more than a cached answer. The
same bytes from the same address get the same response, for as long as the log leaves it standing.
"""

from http import HTTPStatus
from typing import NamedTuple

from cachetools import FIFOCache

from rostra.caches.answers import CacheDependencies
from rostra.gateway import Gateway, RequestContext
from rostra.http.messages import Headers
from rostra.resolvers.core.callers import Caller

MAX_BYTES = 16 * 2**20
MAX_REQUEST_BYTES = 16 * 1024
_ENTRY_BYTES = 1000

Verbatim = tuple[str, bytes]  # the peer's address, and all that it sent


class Repeat(NamedTuple):
    """A read that was answered from the cache."""

    ctx: RequestContext
    dependencies: CacheDependencies
    body: bytes


class Shortcut(NamedTuple):
    door: str
    status: int
    head: bytes  # the status line, and the headers that never change
    body: bytes
    dependencies: CacheDependencies
    caller: Caller
    who: str
    size: int


class Shortcuts:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self.known: FIFOCache[Verbatim, Shortcut] = FIFOCache(MAX_BYTES, lambda each: each.size)
        # Many clients send a request's head and its body apart.
        self.heads: FIFOCache[Verbatim, int] = FIFOCache(MAX_BYTES // 8, lambda size: size)

    def learn(
        self, request: Verbatim, door: str, status: int, headers: Headers, repeat: Repeat
    ) -> None:
        (peer, sent), (ctx, dependencies, body) = request, repeat
        size = len(sent) + len(body) + _ENTRY_BYTES
        if ctx.caller.expires_at or size > MAX_BYTES // 16:
            return
        lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}".encode()]
        head = b"\r\n".join([*lines, *map(b": ".join, headers), b""])
        self.known[request] = Shortcut(
            door, status, head, body, dependencies, ctx.caller, ctx.who, size
        )
        sent_head, blank, sent_body = sent.partition(b"\r\n\r\n")
        if sent_body:
            self.heads[peer, sent_head + blank] = len(sent_head) + _ENTRY_BYTES

    def drop_outdated(self) -> None:
        holds = self._gateway.answers.holds
        for request in [
            request for request, each in self.known.items() if not holds(each.dependencies)
        ]:
            del self.known[request]

    def take(self, request: Verbatim) -> Shortcut | None:
        """Ask only once the tail has caught up. A revoked key outdates every answer."""
        gateway = self._gateway
        if (shortcut := self.known.get(request)) is None:
            return None
        if not gateway.answers.holds(shortcut.dependencies):
            del self.known[request]
            return None
        if not gateway.limits.spend_at_once(shortcut.who, "request"):
            return None
        gateway.key_cache.note_use(shortcut.caller)
        return shortcut
