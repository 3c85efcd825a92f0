"""uvicorn's HTTP protocol, with limits on a request's head, and one write for a response."""

import asyncio
from enum import Enum, auto
from typing import Any
from urllib.parse import quote

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from rostra.server.stalls import DropsStalledReaders

HEAD_SECONDS = 30
MAX_HEAD_BYTES = 64 * 1024


class _Reading(Enum):
    NOTHING = auto()
    HEAD = auto()
    BODY = auto()


class _Guarded(DropsStalledReaders, HttpToolsProtocol):
    """By itself, uvicorn waits for a head for ever, and keeps all of it and of any trailers."""

    _reading = _Reading.NOTHING
    _head_bytes = 0  # or, once the body has begun, those since it last grew
    _body_grew = False
    _head_due: asyncio.TimerHandle | None = None

    @property
    def _answered(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._await_head()
        if self.app_state["gateway"].is_draining:  # accepted as the shutdown began
            transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_awaiting_head()

    def data_received(self, data: bytes) -> None:
        self._body_grew = False
        super().data_received(data)
        if self.transport.is_closing() or self.transport.get_protocol() is not self:
            return self._stop_awaiting_head()
        if self._answered:
            self._await_head()
        if self._reading is not _Reading.NOTHING and not self._body_grew:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                self.send_400_response(f"The head is past the limit of {MAX_HEAD_BYTES:,} bytes.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._reading, self._head_bytes = _Reading.HEAD, 0

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._reading = _Reading.BODY
        self._stop_awaiting_head()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._body_grew, self._head_bytes = True, 0

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._reading = _Reading.NOTHING

    def shutdown(self) -> None:
        self.app_state["gateway"].drain()  # or an open stream would hold the shutdown up
        if self._stall:  # it would outlast the grace period
            self.loop.call_later(1, self.transport.abort)
        super().shutdown()

    def _await_head(self) -> None:
        self._head_due = self._head_due or self.loop.call_later(HEAD_SECONDS, self.transport.close)

    def _stop_awaiting_head(self) -> None:
        if self._head_due:
            self._head_due.cancel()
            self._head_due = None


class _Corked:
    """Sends a response's head with the start of its body, in one system call and one packet."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head: bytes | None = None
        self.close, self.is_closing = transport.close, transport.is_closing

    def write(self, data: bytes) -> None:
        if self._head is None and not data.startswith(b"HTTP/1.1 100"):
            self._head = data
        elif self._head:
            self._transport.writelines((self._head, data))
            self._head = b""
        else:
            self._transport.write(data)


def _with_escaped_target(request: bytes) -> bytes:
    """curl sends a query such as `?agentId=辩手` as raw UTF-8, which the parser would refuse."""
    line, end, rest = request.partition(b"\n")
    return request if line.isascii() else quote(line, bytes(range(128))).encode() + end + rest


class HttpProtocol(_Guarded):
    def data_received(self, data: bytes) -> None:
        is_start = self._reading is _Reading.NOTHING
        super().data_received(_with_escaped_target(data) if is_start else data)

    def _start_asgi_task(self, cycle: Any, app: Any) -> None:
        if cycle.scope["method"] != "HEAD":  # for which uvicorn writes nothing after the head
            cycle.transport = _Corked(self.transport)
        super()._start_asgi_task(cycle, app)
