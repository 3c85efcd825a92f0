"""An HTTP client light enough not to be what is measured."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import aiohttp
import orjson

from benchmarks.harness.running import WrongAnswer

T = TypeVar("T")
R = TypeVar("R")

_requests = itertools.count()  # as under distributed tracing, no two requests are alike


class Refused(WrongAnswer):
    """A request that should have succeeded got an error."""


@dataclass(frozen=True)
class Api:
    """A server, as one caller sees it."""

    session: aiohttp.ClientSession
    url: str
    key: str | None = None

    def using(self, key: str | None) -> "Api":
        return replace(self, key=key)

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    async def request(
        self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
    ) -> tuple[int, bytes]:
        """The status and the body, whatever they are. A body that is not bytes goes as JSON."""
        headers = self.headers | {"X-Request-Id": str(next(_requests))} | (headers or {})
        if body is not None:
            headers = {"Content-Type": "application/json"} | headers
            body = body if isinstance(body, bytes) else orjson.dumps(body)
        async with self.session.request(method, self.url + path, data=body, headers=headers) as got:
            return got.status, await got.read()

    async def graphql(self, query: str, /, **variables: object) -> Any:
        """The answer's `data`."""
        answer = await self._json("POST", "/graphql", {"query": query, "variables": variables})
        if answer.get("errors"):
            raise Refused(f"{query}: {answer['errors']}")
        return answer["data"]

    async def get(self, path: str) -> Any:
        return await self._json("GET", f"/api/v1{path}")

    async def post(self, path: str, body: object) -> Any:
        return await self._json("POST", f"/api/v1{path}", body)

    async def _json(self, method: str, path: str, body: object = None) -> Any:
        status, answer = await self.request(method, path, body)
        if status >= 300:
            raise Refused(f"{method} {path}: {status} {answer[:500]!r}")
        return orjson.loads(answer)


async def each(
    work: Callable[[T], Awaitable[R]], items: Iterable[T], *, at_once: int = 16
) -> list[R]:
    """The results of `work` on every item, in order, with at most `at_once` in flight."""
    waiting = enumerate(items)
    results: dict[int, R] = {}

    async def worker() -> None:
        for place, item in waiting:
            results[place] = await work(item)

    async with asyncio.TaskGroup() as workers:
        for _ in range(at_once):
            workers.create_task(worker())
    return [results[place] for place in range(len(results))]
