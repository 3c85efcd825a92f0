"""Limits on a request's head."""

import asyncio
from enum import Enum, auto
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEAD_SECONDS = 30
MAX_HEAD_BYTES = 64 * 1024


class Reading(Enum):
    NOTHING = auto()
    HEAD = auto()
    BODY = auto()


class LimitsHeads(HttpToolsProtocol):
    """By itself, uvicorn waits for a head for ever, and keeps all of it and of any trailers."""

    reading = Reading.NOTHING
    _head_bytes = 0  # or, once the body has begun, those since it last grew
    _body_grew = False
    _head_due: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._await_head()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_awaiting_head()

    def data_received(self, data: bytes) -> None:
        self._body_grew = False
        super().data_received(data)
        if self.transport.is_closing() or self.transport.get_protocol() is not self:
            return self._stop_awaiting_head()
        if self.cycle is None or self.cycle.response_complete:
            self._await_head()
        if self.reading is not Reading.NOTHING and not self._body_grew:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                self.send_400_response(f"The head is past the limit of {MAX_HEAD_BYTES:,} bytes.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self.reading, self._head_bytes = Reading.HEAD, 0

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self.reading = Reading.BODY
        self._stop_awaiting_head()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._body_grew, self._head_bytes = True, 0

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self.reading = Reading.NOTHING

    def _await_head(self) -> None:
        self._head_due = self._head_due or self.loop.call_later(HEAD_SECONDS, self.transport.close)

    def _stop_awaiting_head(self) -> None:
        if self._head_due:
            self._head_due.cancel()
            self._head_due = None
