"""All that Rostra knows of uvicorn's insides: two protocols that do what ASGI cannot."""

import asyncio
import struct
from collections.abc import Callable
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request
from websockets.protocol import OPEN

from rostra.gateway import Gateway
from rostra.http import wire

HEADER_SECONDS = 30
MAX_HEADER_BYTES = 64 * 1024

_SHORT, _MEDIUM, _LONG = (struct.Struct(layout).pack for layout in ("!BB", "!BBH", "!BBQ"))
_TEXT_FRAME = 0x81


class _DropsStalledReaders(asyncio.Protocol):
    """Ping timeouts cannot free a reader whose socket is full, because closing waits to write."""

    loop: asyncio.AbstractEventLoop
    transport: asyncio.Transport
    app_state: dict[str, Any]
    _stall: asyncio.TimerHandle | None = None

    def pause_writing(self) -> None:
        super().pause_writing()
        seconds = self.app_state["gateway"].settings.stall_seconds
        self._stall = self.loop.call_later(seconds, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        self._unstall()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._unstall()

    def _unstall(self) -> None:
        if self._stall:
            self._stall.cancel()
            self._stall = None


class HttpProtocol(_DropsStalledReaders, HttpToolsProtocol):
    _headers_due: asyncio.TimerHandle | None = None
    _header_bytes = 0

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._await_headers()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_awaiting_headers()

    def data_received(self, data: bytes) -> None:
        between_requests = self.cycle is None or self.cycle.response_complete
        cycle = self.cycle
        super().data_received(data)
        if self.cycle is not cycle or self.transport.get_protocol() is not self:
            self._stop_awaiting_headers()
        elif between_requests and not (
            cycle and cycle.more_body and self.headers is cycle.scope["headers"]
        ):
            self._header_bytes += len(data)
            self._await_headers()
            if self._header_bytes > MAX_HEADER_BYTES and not self.transport.is_closing():
                self.send_400_response(
                    f"The headers are past the limit of {MAX_HEADER_BYTES} bytes."
                )
        elif between_requests:
            self._await_headers()  # the rest of a refused body has the same time to arrive

    def shutdown(self) -> None:
        gateway: Gateway = self.app_state["gateway"]
        gateway.drain()
        super().shutdown()

    def _await_headers(self) -> None:
        if self._headers_due is None:
            self._headers_due = self.loop.call_later(HEADER_SECONDS, self.transport.close)

    def _stop_awaiting_headers(self) -> None:
        self._header_bytes = 0
        if self._headers_due:
            self._headers_due.cancel()
            self._headers_due = None


class WebSocketProtocol(_DropsStalledReaders, WebSocketsSansIOProtocol):
    """It is the `Wire` in its own scope."""

    _on_drained: tuple[Callable[[], None], ...] = ()

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        if hasattr(self, "scope"):
            self.scope["extensions"][wire.EXTENSION] = self  # type: ignore[assignment]

    def send_text(self, text: bytes) -> bool:
        if self.conn.state is not OPEN or self.transport.is_closing():
            return True
        size = len(text)
        if size < 126:
            header = _SHORT(_TEXT_FRAME, size)
        else:
            header = (
                _MEDIUM(_TEXT_FRAME, 126, size) if size < 65536 else _LONG(_TEXT_FRAME, 127, size)
            )
        self.transport.write(header + text)
        return self._stall is None

    def when_drained(self, callback: Callable[[], None]) -> None:
        if self._stall is None:
            self.loop.call_soon(callback)
        else:
            self._on_drained += (callback,)

    async def drained(self) -> None:
        await self.writable.wait()

    def hang_up(self, code: int, reason: str) -> None:
        if self.conn.state is OPEN and not self.transport.is_closing():
            self.stop_keepalive()
            self.conn.send_close(code, reason)
            self.transport.write(b"".join(self.conn.data_to_send()))
            self.close_sent = True
            self.transport.resume_reading()
            self.close_timer = self.loop.call_later(self.close_timeout, self.transport.abort)
            self.queue.put_nowait({"type": "websocket.disconnect", "code": code, "reason": reason})

    def resume_writing(self) -> None:
        super().resume_writing()
        callbacks, self._on_drained = self._on_drained, ()
        for callback in callbacks:
            self.loop.call_soon(callback)
