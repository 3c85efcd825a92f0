"""Times named operations, and knows which parts of the APIs it has not been shown."""

import re
from collections import defaultdict
from collections.abc import Awaitable
from typing import TypeVar

import orjson

from benchmarks.harness import Api, timed

T = TypeVar("T")

ROOT_FIELDS = "{ __schema { queryType { fields { name } } mutationType { fields { name } } } }"


class Stopwatch:
    """A name is a root field, `METHOD /path` or a command, then a comma and any variation."""

    def __init__(self) -> None:
        self.samples: dict[str, list[float]] = defaultdict(list)

    @property
    def names(self) -> set[str]:
        """Without their variations."""
        return {re.split("[,?]", name)[0] for name in self.samples}

    async def __call__(self, name: str, work: Awaitable[T]) -> T:
        milliseconds, result = await timed(work)
        self.samples[name].append(milliseconds)
        return result


async def offered(api: Api) -> set[str]:
    """The name of every query, mutation and REST path."""
    roots = (await api.graphql(ROOT_FIELDS))["__schema"].values()
    paths = orjson.loads((await api.request("GET", "/openapi.json"))[1])["paths"]
    return {field["name"] for root in roots for field in root["fields"]} | {
        f"{method.upper()} {re.sub(r'{.*?}', '{id}', path.removeprefix('/api/v1'))}"
        for path, methods in paths.items()
        for method in methods
    }
