"""Writing to a connection without waiting, since fan-out must never await one reader."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Protocol

from starlette.types import Message, Send

EXTENSION = "rostra.wire"  # a server that has its own `Wire` puts it in the scope's extensions
ROOM = 32 * 1024  # a connection is full once this many bytes wait


class Wire(Protocol):
    """The sending half of a WebSocket."""

    has_room: bool

    def send_text(self, text: bytes) -> bool:
        """Sends UTF-8 as one message, and says whether there is room for another."""

    def when_drained(self, callback: Callable[[], None]) -> None:
        """Calls back when there is room again, or the connection is gone."""

    def hang_up(self, code: int, reason: str) -> None: ...


class Outbox:
    """A queue before ASGI's `send`. It has a task only while something waits."""

    def __init__(self, send: Send, stall_seconds: float) -> None:
        self.has_room = True
        self._send = send
        self._stall_seconds = stall_seconds
        self._loop = asyncio.get_running_loop()
        self._deadline = asyncio.timeout(None)
        self._queue: deque[tuple[Message, int]] = deque()
        self._bytes = 0
        self._is_closed = False
        self._writer: asyncio.Task[None] | None = None
        self._on_drained: list[Callable[[], None]] = []

    async def serve(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs `work`, and then sends what is left. A reader that stalls stops both."""
        try:
            async with self._deadline:
                await work
                if self._writer:
                    self._give_up_in(self._stall_seconds)
                    await self._writer
        except TimeoutError:
            if not self._deadline.expired():
                raise
        finally:
            self._discard()

    def put(self, message: Message, size: int = 0) -> bool:
        """Says whether there is room for more."""
        if self._is_closed:
            return self.has_room
        last, last_size = self._queue[-1] if self._queue else ({}, 0)
        if message.get("more_body") and last.get("more_body") and last_size < ROOM:
            last["body"] += message["body"]  # one system call for both
            self._queue[-1] = last, last_size + size
        else:
            self._queue.append((message, size))
        self._bytes += size
        if self.has_room and self._bytes >= ROOM:
            self.has_room = False
            self._give_up_in(self._stall_seconds)
        self._writer = self._writer or self._loop.create_task(self._write())
        return self.has_room

    def close(self, last: Message) -> None:
        self.put(last)
        self._is_closed = True

    def when_drained(self, callback: Callable[[], None]) -> None:
        self._on_drained.append(callback)
        if self.has_room:
            self._drained()

    async def _write(self) -> None:
        try:
            while self._queue:
                message, size = self._queue.popleft()
                await self._send(message)
                self._bytes -= size
        except (OSError, RuntimeError):  # how servers say that the connection is closed
            self._give_up_in(0)
            return self._discard()
        self._writer = None
        if not self.has_room:
            self._give_up_in(None)
            self._drained()

    def _give_up_in(self, seconds: float | None) -> None:
        with suppress(RuntimeError):  # it has passed already
            self._deadline.reschedule(None if seconds is None else self._loop.time() + seconds)

    def _discard(self) -> None:
        self._is_closed = True
        self._queue.clear()
        if self._writer:
            self._writer.cancel()
        self._drained()

    def _drained(self) -> None:
        self.has_room = True
        while self._on_drained:
            self._loop.call_soon(self._on_drained.pop(0))


class AsgiWire(Outbox):
    """A `Wire` for any server."""

    def send_text(self, text: bytes) -> bool:
        return self.put({"type": "websocket.send", "text": text.decode()}, len(text))

    def hang_up(self, code: int, reason: str) -> None:
        self.close({"type": "websocket.close", "code": code, "reason": reason})


async def drained(wire: Wire) -> None:
    while not wire.has_room:
        event = asyncio.Event()
        wire.when_drained(event.set)
        await event.wait()
