"""A client that joins calls which are made together, since a request costs more than a field."""

import asyncio
import re
from functools import cache
from typing import Any, NamedTuple

from rostra.client.errors import Refused
from rostra.client.graphql import Client, Json, once
from rostra.client.terminal import Notify

_OPERATION = re.compile(r"\s*(query|mutation) \((.*?)\) \{(.*)\}\s*", re.DOTALL)


class _Kind(NamedTuple):
    key: str
    document: str
    is_once: bool


class BatchingClient(Client):
    """Calls with one key and one document, made in one turn of the event loop, run in order."""

    def __init__(self, url: str, notify: Notify) -> None:
        super().__init__(url, notify)
        self._open: dict[_Kind, tuple[list[Json], asyncio.Task[list[Any]]]] = {}

    async def call(self, key: str, document: str, /, **variables: Any) -> Any:
        return await self._join(_Kind(key, document, is_once=False), variables)

    async def write(self, key: str, document: str, /, **variables: Any) -> Any:
        return await self._join(_Kind(key, document, is_once=True), variables)

    async def _join(self, kind: _Kind, variables: Json) -> Any:
        if kind not in self._open:
            self._open[kind] = [], asyncio.create_task(self._send(kind))
        calls, sending = self._open[kind]
        place = len(calls)
        calls.append(variables)
        result = (await sending)[place]
        if isinstance(result, Refused):
            raise result
        return result

    async def _send(self, kind: _Kind) -> list[Any]:
        calls, _ = self._open.pop(kind)
        return await self._results(kind, calls)

    async def _results(self, kind: _Kind, calls: list[Json]) -> list[Any]:
        """Each call's value or refusal. A refused request stores nothing, so it can be split."""
        document, variables = kind.document, calls[0]
        if calls[1:]:
            document = _repeated(document, len(calls))
            variables = {f"{k}_{n}": v for n, each in enumerate(calls) for k, v in each.items()}
        try:
            data = await self.request(kind.key, document, variables, once() if kind.is_once else {})
        except Refused as refusal:
            if not calls[1:]:
                return [refusal]
            return [result for each in calls for result in await self._results(kind, [each])]
        return list(data.values())


@cache
def _repeated(document: str, times: int) -> str:
    """The document's one field, under an alias and with variables of its own for each call."""
    _, operation, declared, field, _ = _OPERATION.split(document)

    def numbered(text: str, number: int) -> str:
        return re.sub(r"\$\w+", rf"\g<0>_{number}", text)

    variables = ", ".join(numbered(declared, n) for n in range(times))
    fields = " ".join(f"call_{n}: {numbered(field, n)}" for n in range(times))
    return f"{operation} ({variables}) {{ {fields} }}"
