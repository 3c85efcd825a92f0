"""An operation's results as one long HTTP response."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import orjson
from graphql import OperationType
from starlette.requests import Request
from starlette.types import Send

from rostra.errors import RostraError, Unavailable
from rostra.gateway import RequestContext
from rostra.http.requests import unless_gone, until_gone
from rostra.http.wire import ROOM, Outbox
from rostra.models.engine.log import Cursor
from rostra.schema.execution.errors import formatted
from rostra.schema.execution.operations import Operation
from rostra.schema.transports.requests import answer
from rostra.schema.views import subscribe
from rostra.subscriptions.subscriber import Message, hold_until_drained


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

    async def serve(self, ctx: RequestContext, operation: Operation) -> None:
        settings = ctx.gateway.settings
        outbox = Outbox(self._send, settings.stall_seconds)
        body = _Body(self._framing, outbox)
        if operation.kind is OperationType.SUBSCRIPTION:
            with ctx.hold("connection"):
                await outbox.serve(self._follow(ctx, operation, body))
        else:
            await outbox.serve(self._answer(ctx, operation, body))

    async def refuse(self, error: RostraError) -> None:
        await self._send(_head(self._framing))
        body = self._framing.opening(None) + _ending(self._framing, error)
        await self._send({"type": "http.response.body", "body": body})

    async def _answer(self, ctx: RequestContext, operation: Operation, body: "_Body") -> None:
        payload = (await unless_gone(self._request, answer(ctx, operation)))[1]
        body.begin(None)
        body.finish(self._framing.result(payload, None) + self._framing.closing)
        hold_until_drained(ctx.account, len(payload), body.when_drained)

    async def _follow(self, ctx: RequestContext, operation: Operation, body: "_Body") -> None:
        resume = self._request.headers.get("last-event-id")
        subscriber, start = await subscribe(ctx, operation, body, resume)
        try:
            body.begin(start)
            if self._request.method == "HEAD":
                return body.finish(b"")
            with body.beating(ctx.gateway.settings.heartbeat_seconds):
                await until_gone(self._request)  # which ASGI also says when the body is finished
        finally:
            ctx.gateway.hub.remove(subscriber)


class _Body:
    """Where the hub sends one subscription's messages."""

    def __init__(self, framing: Framing, outbox: Outbox) -> None:
        self._framing = framing
        self._outbox = outbox
        self.when_drained = outbox.when_drained

    @property
    def has_room(self) -> bool:
        return self._outbox.has_room

    def begin(self, start: Cursor | None) -> None:
        self._outbox.put(_head(self._framing))
        self._write(self._framing.opening(start))

    def send(self, message: Message) -> bool:
        self._write(self._framing.result(message.payload, message.cursor))
        return self._outbox.has_room

    def end(self, error: RostraError) -> None:
        self.finish(_ending(self._framing, error))

    def finish(self, data: bytes) -> None:
        self._write(data)
        self._outbox.close({"type": "http.response.body", "body": b""})

    @contextmanager
    def beating(self, seconds: float) -> Iterator[None]:
        timer: asyncio.TimerHandle

        def beat() -> None:
            nonlocal timer
            timer = loop.call_later(seconds, beat)
            if self.has_room:
                self._write(self._framing.heartbeat)

        loop = asyncio.get_running_loop()
        timer = loop.call_later(seconds, beat)
        try:
            yield
        finally:
            timer.cancel()

    def _write(self, data: bytes) -> None:
        """In pieces, since what the server has taken can be neither counted nor discarded."""
        for start in range(0, len(data), ROOM):
            piece = data[start : start + ROOM]
            message = {"type": "http.response.body", "body": piece, "more_body": True}
            self._outbox.put(message, len(piece))


def _head(framing: Framing) -> dict[str, Any]:
    headers = [
        (b"content-type", framing.content_type),
        (b"cache-control", b"private, no-store"),
        (b"x-accel-buffering", b"no"),
    ]
    return {"type": "http.response.start", "status": 200, "headers": headers}


def _ending(framing: Framing, error: RostraError) -> bytes:
    if isinstance(error, Unavailable):
        return b""
    return framing.failure(orjson.dumps(formatted(error))) + framing.closing
