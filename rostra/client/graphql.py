"""A GraphQL client that outlasts rate limits and short outages."""

import asyncio
import io
import json
from collections.abc import AsyncIterator
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass
from uuid import uuid4

import aiohttp

from rostra.client.errors import KeyRefused, Refused, Stopped, Unreachable
from rostra.client.options import DEFAULT_URL
from rostra.client.terminal import Notify

Json = dict[str, Any]

RETRY_DELAYS = (0.25, 0.5, 1, 2, 4, 8, 15)
CONNECTIONS = 16
TIMEOUT_SECONDS = 90  # longer than the longest wait for a task


class Client:
    def __init__(self, url: str, notify: Notify, *, outlasts_outages: bool = False) -> None:
        self.url = url.strip().rstrip("/").removesuffix("/graphql")
        if not is_web_address(self.url):
            raise Stopped(f"The gateway's address must be like {DEFAULT_URL}, not {url!r}.")
        self._notify = notify
        self._last_delay = RETRY_DELAYS[-1] if outlasts_outages else None
        self._reached = False
        self._waiting = 0

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=CONNECTIONS),
            timeout=aiohttp.ClientTimeout(sock_connect=10, sock_read=TIMEOUT_SECONDS),
            proxy=proxy_for(self.url),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def call(self, key: str, document: str, /, **variables: Any) -> Any:
        """The value of the one root field of a query, or of a mutation that is safe to repeat."""
        (value,) = (await self.request(key, document, variables)).values()
        return value

    async def write(self, key: str, document: str, /, **variables: Any) -> Any:
        """Like `call`, for a mutation that must take effect once even if its answer is lost."""
        (value,) = (await self.request(key, document, variables, once())).values()
        return value

    async def nodes(self, key: str, document: str, /, **variables: Any) -> AsyncIterator[Json]:
        """Every item of a root list, whose document takes `$after`."""
        while True:
            page = await self.call(key, document, **variables)
            for node in page["nodes"]:
                yield node
            if not page["pageInfo"]["hasNextPage"]:
                return
            variables["after"] = page["pageInfo"]["endCursor"]

    async def request(
        self, key: str, document: str, variables: Json, headers: dict[str, str] | None = None
    ) -> Json:
        """The whole of an answer's `data`."""
        headers = {"Authorization": f"Bearer {key}", **(headers or {})}
        headers["Content-Type"] = "application/json"
        # Escapes would double the size of Chinese text, so only lone surrogates are escaped.
        text = json.dumps({"query": document, "variables": variables}, ensure_ascii=False)
        body = text.encode(errors="backslashreplace")
        delays = iter(RETRY_DELAYS)
        while True:
            try:
                return await self._attempt(body, headers)
            except _Limited as limited:
                await self._wait(limited.seconds, "rate limited")
            except _Failed as failure:
                # Before the first answer, a mistyped address is likelier than an outage.
                delay = next(delays, self._last_delay) if self._reached else None
                if delay is None:
                    raise Unreachable(f"No answer from {self.url}: {failure}") from failure
                await self._wait(delay, str(failure))

    async def _wait(self, seconds: float, why: str) -> None:
        if not self._waiting:  # one notice for all the requests that fail together
            self._notify(f"Waiting {seconds:g} s: {why}")
        self._waiting += 1
        try:
            await asyncio.sleep(seconds)
        finally:
            self._waiting -= 1

    async def _attempt(self, body: bytes, headers: dict[str, str]) -> Json:
        try:
            async with self._session.post(
                f"{self.url}/graphql", data=io.BytesIO(body), headers=headers, allow_redirects=False
            ) as response:
                answer = await _graphql_answer(response)
        except (aiohttp.ClientError, TimeoutError) as cause:
            raise _Failed(str(cause) or type(cause).__name__) from cause
        error = (answer.get("errors") or [{}])[0]
        code = error.get("extensions", {}).get("code")
        if response.status == 429 or code == "RATE_LIMITED":
            seconds = response.headers.get("Retry-After", "")
            raise _Limited(int(seconds) if seconds.isdecimal() else 1)
        if response.status >= 500 or code in ("UNAVAILABLE", "INTERNAL"):
            raise _Failed(error.get("message", f"HTTP {response.status}"))
        if response.status == 413:
            raise Refused("TOO_LARGE", error.get("message", "The request is too large."))
        if not answer:
            raise Stopped(f"{self.url} is not a Rostra gateway (HTTP {response.status}).")
        self._reached = True
        if code == "UNAUTHENTICATED":
            raise KeyRefused(error["message"])
        if error:
            raise Refused(code, error["message"])
        data: Json = answer["data"]
        return data


def once() -> dict[str, str]:
    return {"Idempotency-Key": str(uuid4())}


def is_web_address(url: str) -> bool:
    """Without a password in it, since addresses are shown in messages."""
    try:
        parts = urlsplit(url)
        reachable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(reachable) and "@" not in parts.netloc and url.isprintable() and " " not in url


def proxy_for(url: str) -> str | None:
    """The environment's proxy for an address, unless the address is on this machine."""
    parts = urlsplit(url)
    if parts.hostname in ("127.0.0.1", "localhost", "::1") or proxy_bypass(parts.netloc):
        return None
    return getproxies().get(parts.scheme)


class _Failed(Exception):
    pass


class _Limited(Exception):
    def __init__(self, seconds: int) -> None:
        self.seconds = max(seconds, 1)


async def _graphql_answer(response: aiohttp.ClientResponse) -> Json:
    """Empty when something else answered, such as a proxy with its own error page."""
    try:
        answer = await response.json(content_type=None)
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) and answer.keys() & {"data", "errors"} else {}
