"""One way to subscribe over every transport, and to see what the gateway holds."""

import asyncio
import json
from contextlib import aclosing, asynccontextmanager

import httpx
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import ConnectionClosed

from tests.support import Refused

SOCKETS = {"graphql-transport-ws": ("subscribe", "next"), "graphql-ws": ("start", "data")}
RESPONSES = {"sse": "text/event-stream", "multipart": 'multipart/mixed;subscriptionSpec="1.0"'}
TRANSPORTS = [*SOCKETS, *RESPONSES]


def feed(field, selection):
    return (
        "subscription ($topicId: ID, $after: String) "
        f"{{ {field}(topicId: $topicId, after: $after) {{ {selection} }} }}"
    )


POSTS = feed("argumentPosted", "id cursor")
EVENTS = feed("events", "__typename cursor")


class Interrupted(Exception):
    """The stream stopped without the protocol's "complete", which tells a client to resume."""

    def __init__(self, close_code=None):
        super().__init__(close_code)
        self.close_code = close_code


class Stream:
    """Reads nothing from the network until asked, so a test can stall it by not asking."""

    def __init__(self, results):
        self._results = results

    async def next(self, seconds=15):
        """The next value of the root field. Raises Refused, Interrupted, or EOFError at the end."""
        async with asyncio.timeout(seconds):
            result = await anext(self._results, None)
        if result is None:
            raise EOFError
        if result.get("errors"):
            raise Refused.from_graphql(result["errors"])
        (value,) = result["data"].values()
        return value

    async def take(self, count):
        return [await self.next() for _ in range(count)]

    async def ids(self, count):
        return [value["id"] for value in await self.take(count)]


@asynccontextmanager
async def subscribe(client, query, transport="graphql-transport-ws", **variables):
    request = {"query": query, "variables": variables}
    if transport in SOCKETS:
        start, result = SOCKETS[transport]
        async with client.socket(transport, max_queue=1, close_timeout=0.2) as socket:
            await socket.send(json.dumps({"type": "connection_init", "payload": client.headers}))
            assert json.loads(await socket.recv())["type"] == "connection_ack"
            await socket.send(json.dumps({"type": start, "id": "1", "payload": request}))
            async with aclosing(_from_socket(socket, result)) as results:
                yield Stream(results)
    else:
        headers = client.headers | {"Accept": RESPONSES[transport]}
        async with (
            client.http.stream("POST", "/graphql", json=request, headers=headers) as response,
            aclosing(_from_response(response)) as results,
        ):
            yield Stream(results)


async def _from_socket(socket, result):
    try:
        while (message := json.loads(await socket.recv()))["type"] != "complete":
            if message["type"] == result:
                yield message["payload"]
            elif message["type"] == "error":
                errors = message["payload"]
                yield {"errors": errors if isinstance(errors, list) else [errors]}
                return
    except ConnectionClosed as closed:
        raise Interrupted(closed.rcvd and closed.rcvd.code) from None


async def _from_response(response):
    if "json" in response.headers["content-type"]:
        yield json.loads(await response.aread())
        return
    pending = bytearray()
    try:
        # Not aiter_lines, which also yields a last line that was cut short.
        async for chunk in response.aiter_bytes():
            pending += chunk
            if b"\n" not in chunk:
                continue
            *lines, pending = pending.split(b"\n")
            for line in map(bytearray.strip, lines):
                if line in (b"event: complete", b"--graphql--"):
                    return
                if line.startswith(b"data: {"):
                    yield json.loads(line[6:])
                elif line.startswith(b"{") and (part := json.loads(line)):
                    yield part["payload"] or part
    except httpx.TransportError:
        pass
    raise Interrupted


async def history(client, after, count, topic_id=None):
    async with subscribe(client, EVENTS, after=after, topicId=topic_id) as stream:
        return await stream.take(count)


async def listed(client, selection="id"):
    """Every argument, in the order of publication."""
    query = (
        "query ($after: String) { arguments(first: 500, after: $after) "
        f"{{ nodes {{ {selection} }} pageInfo {{ hasNextPage endCursor }} }} }}"
    )
    page = await client.one(query)
    arguments = page["nodes"]
    while page["pageInfo"]["hasNextPage"]:
        page = await client.one(query, after=page["pageInfo"]["endCursor"])
        arguments += page["nodes"]
    return arguments


async def metric(gateway, name, **labels):
    """The sum of the samples with this name and these labels."""
    response = (await gateway.admin.request("GET", "/metrics")).raise_for_status()
    return sum(
        sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


async def subscribers(gateway):
    return await metric(gateway, "rostra_subscribers")


def subscribers_are(gateway, count):
    """A condition for `until`."""

    async def condition():
        return await subscribers(gateway) == count

    return condition
