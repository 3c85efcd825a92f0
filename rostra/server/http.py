"""uvicorn's HTTP protocol, with limits on a request's head, and with shortcuts."""

import asyncio
from collections.abc import Iterator
from enum import Enum, auto
from time import perf_counter
from typing import Any
from urllib.parse import quote

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from rostra.gateway import Gateway
from rostra.http.shortcuts import MAX_REQUEST_BYTES, Shortcut, Shortcuts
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
    """Holds back bytes that match a shortcut. If it does not serve, they are parsed as usual."""

    _held = b""
    _held_at = 0.0
    _checking = False  # the tail has yet to call back
    _took_shortcut = False
    _begun = 0
    _verbatim: bytes | None = None  # all of the one request being parsed

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._gateway: Gateway = self.app_state["gateway"]
        self._shortcuts: Shortcuts = self.app_state["shortcuts"]
        self._request_ids: Iterator[str] = self.app_state["request_ids"]
        self._peer = self.client[0] if self.client else ""

    def data_received(self, data: bytes) -> None:
        self._held += data
        if not self._checking and self._reading is _Reading.NOTHING and self._answered:
            request = (self._peer, self._held)
            if request in self._shortcuts.known:
                self._checking, self._held_at = True, perf_counter()
                return self._gateway.tail.after_next_read(self._checked)
            if request in self._shortcuts.heads:
                return self._await_head()
        self._parse_held()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._begun += 1

    def _start_asgi_task(self, cycle: Any, app: Any) -> None:
        if cycle.scope["method"] != "HEAD":  # for which uvicorn writes nothing after the head
            cycle.transport = _Corked(self.transport)
        super()._start_asgi_task(cycle, app)

    def timeout_keep_alive_handler(self) -> None:
        """A shortcut leaves the timer running, which is cheaper than setting it again."""
        if self._took_shortcut or self._held:
            self._took_shortcut = False
            self.on_response_complete()
        else:
            super().timeout_keep_alive_handler()

    def _checked(self, caught_up: bool) -> None:
        self._checking = False
        if not self._held or self.transport.is_closing():
            return
        has_room = self._stall is None
        if caught_up and has_room and (found := self._shortcuts.take((self._peer, self._held))):
            self._send(found)
        else:
            self._parse_held()

    def _send(self, shortcut: Shortcut) -> None:
        ((_, date),) = self.server_state.default_headers
        changing = b"date: %b\r\nx-request-id: %b\r\n\r\n" % (
            date,
            next(self._request_ids).encode(),
        )
        self.transport.writelines((shortcut.head, changing, shortcut.body))
        self._held, self._took_shortcut = b"", True
        self._stop_awaiting_head()
        if self.timeout_keep_alive_task is None:
            self.on_response_complete()
        seconds = perf_counter() - self._held_at
        self._gateway.metrics.requested(shortcut.door, shortcut.status, seconds)

    def _parse_held(self) -> None:
        data, self._held = self._held, b""
        if self._reading is _Reading.NOTHING:
            self._verbatim, self._begun = b"", 0
            data = _with_escaped_target(data)
        if self._verbatim is not None:
            fits = len(self._verbatim) + len(data) <= MAX_REQUEST_BYTES
            self._verbatim = self._verbatim + data if fits else None
        super().data_received(data)
        if self._reading is _Reading.NOTHING and self._begun == 1 and self._verbatim:
            cycle, verbatim, self._verbatim = self.cycle, self._verbatim, None
            is_plain = cycle and cycle.keep_alive and not self.expect_100_continue
            if is_plain and self.scope["method"] != "HEAD":
                self.scope["state"]["verbatim"] = (self._peer, verbatim)
