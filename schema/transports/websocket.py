"""GraphQL over WebSocket: graphql-transport-ws, and its legacy forerunner graphql-ws."""

import asyncio
from collections.abc import Callable
from typing import Any, NamedTuple

import orjson
from graphql import OperationType
from starlette.requests import HTTPConnection
from starlette.types import Receive, Scope, Send

from rostra.errors import RostraError, TooLarge, Unauthenticated, Unavailable
from rostra.gateway import Gateway, RequestContext
from rostra.http.documents import parse_json
from rostra.http.failures import printable, public_error
from rostra.http.requests import address_of, bearer
from rostra.http.wire import EXTENSION, AsgiWire, Wire, drained
from rostra.schema.execution.errors import formatted
from rostra.schema.execution.operations import Operation
from rostra.schema.transports.requests import Parameters, answer
from rostra.schema.views import subscribe
from rostra.subscriptions.subscriber import Message, Subscriber, hold_until_drained

INIT_SECONDS = 10
MAX_OPERATIONS = 200
MAX_ID_LENGTH = 256


class Dialect(NamedTuple):
    """What each protocol calls the same messages."""

    start: str
    stop: str
    next: str
    heartbeat: bytes


MODERN = Dialect("subscribe", "complete", "next", b'{"type":"ping"}')
LEGACY = Dialect("start", "stop", "data", b'{"type":"ka"}')
DIALECTS = {"graphql-transport-ws": MODERN, "graphql-ws": LEGACY}


class _Close(Exception):
    def __init__(self, code: int, reason: str) -> None:
        self.code, self.reason = code, reason


class WebSockets:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._sessions: set[Session] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await receive()
        protocol = next((name for name in DIALECTS if name in scope["subprotocols"]), None)
        await send({"type": "websocket.accept", "subprotocol": protocol})
        if direct := scope.get("extensions", {}).get(EXTENSION):
            await self._serve(scope, receive, protocol, direct)
        else:
            queued = AsgiWire(send, self._gateway.settings.stall_seconds)
            await queued.serve(self._serve(scope, receive, protocol, queued))

    def beat(self) -> None:
        """Browsers cannot see the protocol's own pings, so this is how they know it is alive."""
        for session in self._sessions:
            if session.acknowledged and session.wire.has_room:
                session.wire.send_text(session.dialect.heartbeat)

    async def _serve(
        self, scope: Scope, receive: Receive, protocol: str | None, wire: Wire
    ) -> None:
        session = Session(self._gateway, scope, DIALECTS.get(protocol or "", MODERN), wire)
        self._sessions.add(session)
        try:
            if protocol is None:
                raise _Close(4406, "Subprotocol not acceptable")
            await session.serve(receive)
        except _Close as close:
            session.hang_up(close.code, close.reason)
        finally:
            self._sessions.discard(session)
            session.stop_all()


class Session:
    __slots__ = (
        "acknowledged",
        "address",
        "dialect",
        "gateway",
        "header",
        "key",
        "running",
        "wire",
    )

    def __init__(self, gateway: Gateway, scope: Scope, dialect: Dialect, wire: Wire) -> None:
        connection = HTTPConnection(scope)
        self.gateway = gateway
        self.dialect = dialect
        self.wire = wire
        self.address = address_of(connection)
        self.header = connection.headers.get("authorization")
        self.key: str | None = None
        self.acknowledged = False
        self.running: dict[str, Subscriber | asyncio.Task[None]] = {}

    async def serve(self, receive: Receive) -> None:
        try:
            async with asyncio.timeout(INIT_SECONDS):
                first = await self._next(receive)
                while first and first["type"] in ("ping", "pong"):
                    await self._handle(first)
                    first = await self._next(receive)
        except TimeoutError:
            raise _Close(4408, f"Send connection_init within {INIT_SECONDS} seconds") from None
        if first is None:
            return
        try:
            with (await self._initialise(first)).hold("connection"):
                self.acknowledged = True
                self.send("connection_ack")
                if self.dialect is LEGACY:
                    self.send("ka")
                while message := await self._next(receive):
                    await self._handle(message)
        except RostraError as error:
            if self.dialect is LEGACY:
                self.send("connection_error", payload=formatted(error)[0])
            raise _Close(4403 if isinstance(error, Unauthenticated) else 1013, str(error)) from None

    def send(self, kind: str, **members: Any) -> None:
        self.wire.send_text(orjson.dumps({"type": kind, **members}))

    def fail(self, id: str, error: RostraError) -> None:
        """Clients retry a closed socket by themselves, and never an operation's error."""
        self.running.pop(id, None)
        if isinstance(error, Unavailable):
            self.hang_up(1012 if self.gateway.is_draining else 1013, str(error))
        else:
            errors = formatted(error)
            self.send("error", id=id, payload=errors[0] if self.dialect is LEGACY else errors)

    def hang_up(self, code: int, reason: str) -> None:
        self.wire.hang_up(code, printable(reason).encode()[:123].decode(errors="ignore"))

    def stop_all(self) -> None:
        for id in list(self.running):
            self._stop(id)

    async def _next(self, receive: Receive) -> dict[str, Any] | None:
        """Reads nothing more from a client that is not reading what it asked for."""
        await drained(self.wire)
        received = await receive()
        if received["type"] == "websocket.disconnect":
            return None
        try:
            message = parse_json(received.get("text") or "", "The message")
        except RostraError as error:
            raise _Close(1009 if isinstance(error, TooLarge) else 4400, str(error)) from None
        if not isinstance(message, dict) or not isinstance(message.get("type"), str):
            raise _Close(4400, "Send a JSON object with a type, as text")
        return message

    async def _initialise(self, message: dict[str, Any]) -> RequestContext:
        if message["type"] == self.dialect.start:
            raise _Close(4401, "Unauthorized")
        payload = message.get("payload")
        if message["type"] != "connection_init" or not isinstance(payload, dict | None):
            raise _Close(4400, "Send connection_init first, with an object as its payload")
        named = _by_lower_case(payload)
        given = (named, _by_lower_case(named.get("headers")), {"authorization": self.header})
        self.key = next(filter(None, (bearer(each.get("authorization")) for each in given)), None)
        return await self.gateway.admit(self.key, self.address)

    async def _handle(self, message: dict[str, Any]) -> None:
        match message["type"]:
            case self.dialect.start:
                await self._start(_id_of(message), message.get("payload"))
            case self.dialect.stop:
                if self._stop(id := _id_of(message)) and self.dialect is LEGACY:
                    self.send("complete", id=id)
            case "ping":
                self.send("pong")
            case "pong":
                pass
            case "connection_init":
                raise _Close(4429, "Too many initialisation requests")
            case "connection_terminate" if self.dialect is LEGACY:
                raise _Close(1000, "")
            case _:
                raise _Close(4400, "Unknown message type")

    async def _start(self, id: str, payload: object) -> None:
        """A subscription is in effect before the next message is read, so a pong proves it."""
        if self.dialect is MODERN and id in self.running:
            raise _Close(4409, f"Subscriber for {id} already exists")
        if not isinstance(payload, dict):
            raise _Close(4400, "The payload must be an object")
        self._stop(id)
        try:
            if len(self.running) >= MAX_OPERATIONS:
                raise TooLarge(f"One connection is past the limit of {MAX_OPERATIONS} operations.")
            ctx = await self.gateway.admit(self.key, self.address)
            operation = await Parameters.parse(payload).prepared(ctx)
            if operation.kind is OperationType.SUBSCRIPTION:
                self.running[id], _ = await subscribe(ctx, operation, Outlet(self, id))
            else:
                self.running[id] = asyncio.create_task(self._answer(id, ctx, operation))
        except Exception as error:
            self.fail(id, public_error(error))

    async def _answer(self, id: str, ctx: RequestContext, operation: Operation) -> None:
        try:
            await drained(self.wire)
            payload = (await answer(ctx, operation))[1]
        except Exception as error:
            self.fail(id, public_error(error))
        else:
            del self.running[id]
            self.send(self.dialect.next, id=id, payload=orjson.Fragment(payload))
            self.send("complete", id=id)
            if not self.wire.has_room:
                hold_until_drained(ctx.account, len(payload), self.wire.when_drained)

    def _stop(self, id: str) -> bool:
        running = self.running.pop(id, None)
        if isinstance(running, Subscriber):
            self.gateway.hub.remove(running)
        elif running:
            running.cancel()
        return running is not None


class Outlet:
    """Where the hub sends one subscription's messages."""

    __slots__ = ("_id", "_opening", "_session", "_wire")

    def __init__(self, session: Session, id: str) -> None:
        self._session = session
        self._id = id
        self._wire = session.wire
        self._opening = orjson.dumps({"id": id, "type": session.dialect.next})[:-1] + b',"payload":'

    @property
    def has_room(self) -> bool:
        return self._wire.has_room

    def send(self, message: Message) -> bool:
        return self._wire.send_text(b"%b%b}" % (self._opening, message.payload))

    def when_drained(self, callback: Callable[[], None]) -> None:
        self._wire.when_drained(callback)

    def end(self, error: RostraError) -> None:
        self._session.fail(self._id, error)


def _by_lower_case(value: object) -> dict[str, Any]:
    return {name.lower(): item for name, item in value.items()} if isinstance(value, dict) else {}


def _id_of(message: dict[str, Any]) -> str:
    id = message.get("id")
    if not (isinstance(id, str) and 0 < len(id) <= MAX_ID_LENGTH and id.isprintable()):
        raise _Close(4400, f"The id must be 1 to {MAX_ID_LENGTH} printable characters")
    return id
