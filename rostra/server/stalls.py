"""Dropping a reader that has stopped reading."""

import asyncio
from typing import Any


class DropsStalledReaders(asyncio.Protocol):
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
