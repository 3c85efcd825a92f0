"""Times named operations, and knows which parts of the gateway it has not been shown."""

import re
import resource
from collections import defaultdict
from collections.abc import Awaitable
from typing import NamedTuple, TypeVar

import orjson

from benchmarks.harness import Api, Server, median, timed
from benchmarks.harness.processes import cpu_seconds_of
from benchmarks.harness.tools import tool_names
from rostra.web import dashboard, health, owner, skill

T = TypeVar("T")

ROOT_FIELDS = "{ __schema { queryType { fields { name } } mutationType { fields { name } } } }"


class Cost(NamedTuple):
    """In milliseconds."""

    wall: float
    cpu: float


class Stopwatch:
    """A name is one that `offered` gives or a command, then a comma and any variation."""

    def __init__(self, server: Server) -> None:
        self._pids = [process.pid for process in (server, server.database) if process]
        self._samples: dict[str, list[Cost]] = defaultdict(list)

    @property
    def names(self) -> set[str]:
        """Without their variations."""
        return {re.split("[,?]", name)[0] for name in self._samples}

    @property
    def medians(self) -> dict[str, Cost]:
        return {
            name: Cost(*map(median, zip(*costs, strict=True)))
            for name, costs in self._samples.items()
        }

    async def __call__(self, name: str, work: Awaitable[T]) -> T:
        before = self._cpu_seconds()
        milliseconds, result = await timed(work)
        self._samples[name].append(Cost(milliseconds, 1000 * (self._cpu_seconds() - before)))
        return result

    def _cpu_seconds(self) -> float:
        """Of the server, the database, and the commands that have ended."""
        commands = resource.getrusage(resource.RUSAGE_CHILDREN)
        return sum(map(cpu_seconds_of, self._pids)) + commands.ru_utime + commands.ru_stime


async def offered(admin: Api, agent: Api) -> set[str]:
    """The name of every query, mutation, REST path, MCP tool, page and form."""
    roots = (await admin.graphql(ROOT_FIELDS))["__schema"].values()
    paths = orjson.loads((await admin.request("GET", "/openapi.json"))[1])["paths"]
    routes = [route for part in (dashboard, health, owner, skill) for route in part.router.routes]
    names = [
        *(field["name"] for root in roots for field in root["fields"]),
        *(f"{m.upper()} {path.removeprefix('/api/v1')}" for path in paths for m in paths[path]),
        *(f"MCP {name}" for name in await tool_names(admin) + await tool_names(agent)),
        *(f"{'page' if 'GET' in route.methods else 'form'} {route.path}" for route in routes),
    ]
    return {re.sub(r"{.*?}", "{id}", name) for name in names}
