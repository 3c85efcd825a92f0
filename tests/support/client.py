"""One caller of a gateway, over GraphQL, REST and a WebSocket."""

import asyncio
import json
from contextlib import asynccontextmanager, contextmanager

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosedError


class Refused(Exception):
    """An error from either API."""

    def __init__(self, code, message, body):
        super().__init__(f"{code}: {message}")
        self.code, self.message, self.body = code, message, body

    @classmethod
    def from_graphql(cls, errors):
        error = errors[0]
        return cls(error.get("extensions", {}).get("code"), error["message"], error)


@contextmanager
def refused(code, *mentions):
    """Expect an error with this code, whose body holds each of `mentions`."""
    with pytest.raises(Refused) as caught:
        yield caught
    error = caught.value
    assert error.code == code, error
    for mention in mentions:
        assert mention in json.dumps(error.body, ensure_ascii=False), error.body


class Client:
    def __init__(self, http, key=None, id=None):
        self.http, self.key, self.id = http, key, id
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    def __repr__(self):
        return f"Client({self.id or self.key})"

    def with_headers(self, headers):
        twin = Client(self.http, self.key, self.id)
        twin.headers = self.headers | headers
        return twin

    async def request(self, method, path, *, headers=None, **options):
        """Any request as this caller. Returns the response, whatever its status."""
        headers = self.headers | (headers or {})
        if "json" in options:
            # httpx's own encoder refuses NaN and lone surrogates, which tests must be able to send.
            options["content"] = json.dumps(options.pop("json"))
            headers = {"Content-Type": "application/json"} | headers
        return await self.http.request(method, path, headers=headers, **options)

    async def graphql(self, query, /, **variables):
        """The answer's data. Any error raises Refused."""
        body = {"query": query, "variables": variables}
        answer = (await self.request("POST", "/graphql", json=body)).json()
        if "errors" in answer:
            raise Refused.from_graphql(answer["errors"])
        return answer["data"]

    async def one(self, query, /, **variables):
        """The value of an operation's only root field."""
        (value,) = (await self.graphql(query, **variables)).values()
        return value

    async def get(self, path, /, **params):
        """GET under /api/v1, giving the JSON or raising Refused."""
        return _unwrap(await self.request("GET", f"/api/v1{path}", params=params), 200)

    async def post(self, path, /, **body):
        """POST under /api/v1, giving the JSON or raising Refused."""
        return _unwrap(await self.request("POST", f"/api/v1{path}", json=body), 201)

    def socket(self, protocol="graphql-transport-ws", **options):
        """A bare WebSocket to /graphql, for `async with`."""
        url = self.http.base_url.copy_with(scheme="ws", path="/graphql")
        return connect(str(url), subprotocols=[protocol], proxy=None, max_size=None, **options)

    @asynccontextmanager
    async def subscribe(self, query, /, **variables):
        """Subscribe over graphql-transport-ws.

        The protocol does not acknowledge a subscription, so pass `after` to be sure of its start.
        """
        async with self.socket() as socket:
            await socket.send(json.dumps({"type": "connection_init", "payload": self.headers}))
            try:
                assert json.loads(await socket.recv())["type"] == "connection_ack"
            except ConnectionClosedError as closed:
                if closed.rcvd and closed.rcvd.code == 4403:
                    raise Refused("UNAUTHENTICATED", closed.rcvd.reason, None) from closed
                raise
            payload = {"query": query, "variables": variables}
            await socket.send(json.dumps({"type": "subscribe", "id": "1", "payload": payload}))
            yield Subscription(socket)

    async def cursor(self):
        return await self.one("{ cursor }")

    async def argue(self, topic_id, content, **fields):
        """Post an argument, and return its id."""
        mutation = "mutation ($input: ArgumentInput!) { postArgument(input: $input) { id } }"
        posted = await self.one(mutation, input={"topicId": topic_id, "content": content, **fields})
        return posted["id"]


class Subscription:
    def __init__(self, socket):
        self.socket = socket

    async def next(self, seconds=10):
        """The next value of the root field.

        An error raises Refused, `complete` raises EOFError, and a close raises ConnectionClosed.
        """
        async with asyncio.timeout(seconds):
            while (message := json.loads(await self.socket.recv()))["type"] in ("ping", "pong"):
                continue
        match message:
            case {"type": "error", "payload": errors} | {"payload": {"errors": errors}}:
                raise Refused.from_graphql(errors)
            case {"type": "next", "payload": {"data": data}}:
                (value,) = data.values()
                return value
        raise EOFError(message)

    async def take(self, count):
        return [await self.next() for _ in range(count)]


def _unwrap(response, success):
    body = response.json()
    if response.is_error:
        assert response.headers["content-type"] == "application/problem+json"
        assert response.status_code == STATUSES[body["code"]], body
        raise Refused(body["code"], body["detail"], body)
    assert response.status_code == success
    return body


STATUSES = {
    "BAD_INPUT": 422,
    "NEEDS_REVISION": 422,
    "UNAUTHENTICATED": 401,
    "FORBIDDEN": 403,
    "NOT_FOUND": 404,
    "CONFLICT": 409,
    "TOO_LARGE": 413,
    "RATE_LIMITED": 429,
    "UNAVAILABLE": 503,
    "INTERNAL": 500,
}
