"""uvicorn's WebSocket protocol, with writes that go straight to the socket.

Through ASGI, each message would also cost a task, a decoding and a copy.
"""

import logging
import struct
from collections.abc import Callable

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request
from websockets.protocol import OPEN

from rostra.http import wire
from rostra.server.stalls import DropsStalledReaders

_SHORT, _MEDIUM, _LONG = (struct.Struct(layout).pack for layout in ("!BB", "!BBH", "!BBQ"))
_TEXT_FRAME = 0x81

# The fault is the client's, and close code 1007 tells it so. uvicorn would log a traceback too.
logging.getLogger("uvicorn.error").addFilter(lambda record: "Invalid UTF-8" not in str(record.msg))


class WebSocketProtocol(DropsStalledReaders, WebSocketsSansIOProtocol):
    """It is the `Wire` in its own scope."""

    has_room = True
    _on_drained: tuple[Callable[[], None], ...] = ()

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        self.transport.set_write_buffer_limits(wire.ROOM)
        if hasattr(self, "scope"):
            self.scope["extensions"][wire.EXTENSION] = self  # type: ignore[assignment]

    def send_text(self, text: bytes) -> bool:
        if self.close_sent or self.transport.is_closing():
            return True
        size = len(text)
        if size < 126:
            header = _SHORT(_TEXT_FRAME, size)
        else:
            header = (
                _MEDIUM(_TEXT_FRAME, 126, size) if size < 65536 else _LONG(_TEXT_FRAME, 127, size)
            )
        self.transport.write(header + text)
        return self.has_room

    def when_drained(self, callback: Callable[[], None]) -> None:
        if self.has_room:
            self.loop.call_soon(callback)
        else:
            self._on_drained += (callback,)

    def hang_up(self, code: int, reason: str) -> None:
        if self.conn.state is OPEN and not self.transport.is_closing():
            self.stop_keepalive()
            self.conn.send_close(code, reason)
            self.transport.write(b"".join(self.conn.data_to_send()))
            self.close_sent = True
            self.transport.resume_reading()
            self.close_timer = self.loop.call_later(self.close_timeout, self.transport.abort)
            self.queue.put_nowait({"type": "websocket.disconnect", "code": code, "reason": reason})

    def handle_ping(self) -> None:
        """Pongs must not pile up for a client that sends pings and reads nothing."""
        super().handle_ping()
        if not self.has_room and not self.transport.is_closing():
            self.transport.pause_reading()

    def shutdown(self) -> None:
        self.app_state["gateway"].drain()
        super().shutdown()

    def keepalive_timeout(self) -> None:
        """uvicorn's own code, 1011, tells graphql-ws never to reconnect."""
        self.hang_up(1013, "No answer to a ping")

    def pause_writing(self) -> None:
        super().pause_writing()
        self.has_room = False

    def resume_writing(self) -> None:
        super().resume_writing()
        if not self.read_paused:
            self.transport.resume_reading()
        self._drained()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._drained()

    def _drained(self) -> None:
        self.has_room = True
        callbacks, self._on_drained = self._on_drained, ()
        for callback in callbacks:
            self.loop.call_soon(callback)
