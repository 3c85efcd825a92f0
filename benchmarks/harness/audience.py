"""Many subscribers, and the proof that each heard what it should."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import aiohttp
import orjson

from benchmarks.harness.client import Api, Refused
from benchmarks.harness.running import check

SELECTION = "id camp content postedAt agent { id name } round { number }"

Results = AsyncIterator[dict[str, Any]]


@dataclass
class Listener:
    topic_id: str | None
    had: int = 0
    """How many of the topic's posts came before its cursor."""
    heard: list[str] = field(default_factory=list)
    """The ids of the arguments delivered, in order."""
    heard_at: float = 0
    """`time.perf_counter()` at the latest delivery."""


class Audience:
    """Subscribers to arguments, each on a connection of its own."""

    def __init__(self) -> None:
        self.listeners: list[Listener] = []
        self.deliveries = 0
        self._texts: dict[str, str] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._awaited = 0
        self._stirred = asyncio.Event()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def join(
        self,
        api: Api,
        topic_id: str | None,
        *,
        transport: str = "graphql-transport-ws",
        feed: str = "argumentPosted",
        selection: str = SELECTION,
        after: str | None = None,
    ) -> Listener:
        """Subscribe. No protocol confirms a subscription, so let the server settle afterwards."""
        if feed == "events":
            selection = f"cursor ... on ArgumentPosted {{ argument {{ {selection} }} }}"
        request = {
            "query": "subscription ($topicId: ID, $after: String) "
            f"{{ {feed}(topicId: $topicId, after: $after) {{ {selection} }} }}",
            "variables": {"topicId": topic_id, "after": after},
        }
        results = await TRANSPORTS[transport](api, request)
        listener = Listener(topic_id)
        task = asyncio.create_task(self._listen(listener, results))
        task.add_done_callback(lambda _: self._stirred.set())
        self._tasks.append(task)
        self.listeners.append(listener)
        return listener

    async def reach(self, deliveries: int, *, limit_seconds: float = 60) -> None:
        """Wait until this many deliveries have been made in all."""
        self._awaited = deliveries
        async with asyncio.timeout(limit_seconds):
            while self.deliveries < deliveries:
                self._stirred.clear()
                await self._stirred.wait()
                if self.deliveries < deliveries:
                    await asyncio.gather(*(task for task in self._tasks if task.done()))

    def verify(self, posts: Mapping[str | None, Mapping[str, str]]) -> None:
        """Everyone heard its topic's posts (texts by id) once, in order and unchanged."""
        for listener in self.listeners:
            due = list(posts[listener.topic_id])[listener.had :]
            check(listener.heard == due, "every post once, in order")
        sent = {id: text for topic in posts.values() for id, text in topic.items()}
        check(self._texts.items() <= sent.items(), "the text that was posted")

    async def _listen(self, listener: Listener, results: Results) -> None:
        async for result in results:
            if result.get("errors"):
                raise Refused(f"A subscription got {result['errors']}")
            data = result["data"]
            if not (argument := data.get("argumentPosted") or data["events"].get("argument")):
                continue
            if text := argument.get("content"):
                check(self._texts.setdefault(argument["id"], text) == text, "one text for all")
            listener.heard.append(argument["id"])
            listener.heard_at = time.perf_counter()
            self.deliveries += 1
            if self.deliveries == self._awaited:
                self._stirred.set()
        raise Refused("The server ended a subscription")


def _websocket(protocol: str, start: str, result: str) -> Callable[..., Any]:
    async def connect(api: Api, request: object) -> Results:
        socket = await api.session.ws_connect(f"{api.url}/graphql", protocols=[protocol])
        await socket.send_json({"type": "connection_init", "payload": api.headers})
        check((await socket.receive_json())["type"] == "connection_ack", "an acknowledgement")
        # Real clients choose their own ids, so a server cannot send everyone the same bytes.
        operation = str(uuid.uuid4())
        await socket.send_json({"type": start, "id": operation, "payload": request})
        return results(socket, operation)

    async def results(socket: aiohttp.ClientWebSocketResponse, operation: str) -> Results:
        async with socket:
            async for frame in socket:
                message = orjson.loads(frame.data)
                if message["type"] == result and message["id"] == operation:
                    yield message["payload"]
                elif message["type"] == "ping":
                    await socket.send_json({"type": "pong"})
                elif message["type"] not in ("ka", "pong"):
                    raise Refused(f"A subscription got {message}")

    return connect


def _streamed(accept: str, read: Callable[[bytes], Any]) -> Callable[..., Any]:
    async def connect(api: Api, request: object) -> Results:
        headers = api.headers | {"Accept": accept}
        response = await api.session.post(f"{api.url}/graphql", json=request, headers=headers)
        response.raise_for_status()
        return results(response)

    async def results(response: aiohttp.ClientResponse) -> Results:
        async with response:
            async for line in response.content:
                if result := read(line):
                    yield result

    return connect


def _event(line: bytes) -> Any:
    return line.startswith(b"data: {") and orjson.loads(line[6:])


def _part(line: bytes) -> Any:
    return line.startswith(b"{") and orjson.loads(line).get("payload")


TRANSPORTS = {
    "graphql-transport-ws": _websocket("graphql-transport-ws", "subscribe", "next"),
    "graphql-ws": _websocket("graphql-ws", "start", "data"),
    "SSE": _streamed("text/event-stream", _event),
    "multipart": _streamed('multipart/mixed;boundary="graphql";subscriptionSpec="1.0"', _part),
}
