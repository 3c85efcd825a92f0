"""An operation's results as one long HTTP response."""

import asyncio
from collections.abc import Callable
from typing import Protocol

import orjson
from graphql import OperationType
from starlette.requests import Request
from starlette.types import Send

from rostra.errors import RostraError, Unavailable
from rostra.gateway import RequestContext
from rostra.http.requests import (
    until_gone,
)
from rostra.models.engine.log import Cursor
from rostra.schema.execution.errors import formatted
from rostra.schema.execution.operations import Operation
from rostra.schema.transports.requests import answer, subscribe
from rostra.subscriptions.subscriber import Message

_ROOM = 128 * 1024


class Framing(Protocol):
    """A stream that ends without `closing` tells its client to reconnect."""

    content_type: bytes
    heartbeat: bytes
    closing: bytes

    def opening(self, start: Cursor | None) -> bytes: ...

    def result(self, payload: bytes, cursor: Cursor | None) -> bytes: ...

    def failure(self, errors: bytes) -> bytes: ...


class Stream:
    def __init__(self, framing: Framing, request: Request, send: Send) -> None:
        self._framing = framing
        self._request = request
        self._send = send
        self._unsent = bytearray()
        self._changed = asyncio.Event()
        self._on_drained: Callable[[], None] | None = None
        self._ended = False

    async def serve(self, ctx: RequestContext, operation: Operation) -> None:
        if operation.kind is not OperationType.SUBSCRIPTION:
            result = await answer(self._request, ctx, operation)
            self._unsent += self._framing.result(result.encoded(), None) + self._framing.closing
            await self._begin(None)
            return await self._flush(more=False)
        with ctx.hold("connection"):
            resume = self._request.headers.get("last-event-id")
            subscriber, start = await subscribe(ctx, operation, self, resume)
            try:
                await self._begin(start)
                await self._follow(ctx.gateway.settings.heartbeat_seconds)
            finally:
                ctx.gateway.hub.remove(subscriber)

    async def refuse(self, error: RostraError) -> None:
        self.end(error)
        await self._begin(None)
        await self._flush(more=False)

    def send(self, message: Message) -> bool:
        self._write(self._framing.result(message.payload, message.cursor))
        return len(self._unsent) < _ROOM

    def when_drained(self, callback: Callable[[], None]) -> None:
        self._on_drained = callback

    def end(self, error: RostraError) -> None:
        if not isinstance(error, Unavailable):
            self._write(self._framing.failure(orjson.dumps(formatted(error))))
            self._write(self._framing.closing)
        self._finish()

    def _write(self, data: bytes) -> None:
        self._unsent += data
        self._changed.set()

    def _finish(self, *_: object) -> None:
        self._ended = True
        self._changed.set()

    async def _begin(self, start: Cursor | None) -> None:
        headers = [
            (b"content-type", self._framing.content_type),
            (b"cache-control", b"private, no-store"),
            (b"vary", b"Authorization, Accept"),
            (b"x-accel-buffering", b"no"),
        ]
        self._unsent[:0] = self._framing.opening(start)
        await self._send({"type": "http.response.start", "status": 200, "headers": headers})

    async def _follow(self, heartbeat_seconds: float) -> None:
        helpers = [
            asyncio.create_task(self._until_gone()),
            asyncio.create_task(self._beat(heartbeat_seconds)),
        ]
        try:
            while not self._ended:
                await self._flush(more=True)
                if self._on_drained and not self._unsent:
                    resume, self._on_drained = self._on_drained, None
                    resume()
                await self._changed.wait()
                self._changed.clear()
            await self._flush(more=False)
        finally:
            for helper in helpers:
                helper.cancel()

    async def _until_gone(self) -> None:
        await until_gone(self._request)
        self._finish()

    async def _beat(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            if not self._ended:
                self._write(self._framing.heartbeat)

    async def _flush(self, *, more: bool) -> None:
        body, self._unsent = bytes(self._unsent), bytearray()
        await self._send({"type": "http.response.body", "body": body, "more_body": more})
