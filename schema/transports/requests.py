"""A GraphQL request's parameters, and starting its operation."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from cachetools import LRUCache

from rostra.caches.erasure import on_erasure
from rostra.errors import BadInput, RostraError
from rostra.gateway import RequestContext
from rostra.schema.execution.operations import Operation, prepare_aside
from rostra.schema.execution.results import Result

_PERSISTED: LRUCache[str, str] = LRUCache(16 * 2**20, getsizeof=lambda query: 4 * len(query) + 300)
on_erasure(_PERSISTED.clear)


class NotPersisted(RostraError):
    """Apollo's clients know this message and code, and answer by sending the query."""

    code, status = "PERSISTED_QUERY_NOT_FOUND", 200


class Parameters(NamedTuple):
    query: str
    operation_name: str | None
    variables: dict[str, Any]

    @classmethod
    def parse(cls, payload: object) -> Self:
        if not isinstance(payload, dict):
            raise BadInput('Send one JSON object, such as {"query": "{ cursor }"}.')
        query = _optional(payload, "query", str)
        persisted = _optional(_optional(payload, "extensions", dict) or {}, "persistedQuery", dict)
        if persisted:
            query = _persisted(query, persisted)
        if query is None:
            raise BadInput("Is required.", field="query")
        name = _optional(payload, "operationName", str) or None
        return cls(query, name, _optional(payload, "variables", dict) or {})

    def operation(self) -> Operation:
        return Operation.of(*self)

    async def prepared(self, ctx: RequestContext) -> Operation:
        await prepare_aside(ctx, self.query, self.operation_name)
        return self.operation()


def _optional(payload: Mapping[str, Any], name: str, kind: type) -> Any:
    value = payload.get(name)
    if value is not None and not isinstance(value, kind):
        raise BadInput(f"Must be {'a string' if kind is str else 'an object'}.", field=name)
    return value


def _persisted(query: str | None, extension: Mapping[str, Any]) -> str:
    """Automatic persisted queries. Each process remembers its own, and asks again if it must."""
    digest = _optional(extension, "sha256Hash", str)
    if extension.get("version") != 1 or not digest:
        raise BadInput("Give version 1 and a sha256Hash.", field="persistedQuery")
    if query is None:
        if digest not in _PERSISTED:
            raise NotPersisted("PersistedQueryNotFound")
        return _PERSISTED[digest]
    if hashlib.sha256(query.encode(errors="surrogatepass")).hexdigest() != digest:
        raise BadInput("Is not the SHA-256 of the query.", field="sha256Hash")
    _PERSISTED[digest] = query
    return query


async def answer(ctx: RequestContext, operation: Operation) -> tuple[Result, bytes]:
    """Runs a query or mutation, and encodes its result once the snapshot has ended."""
    async with ctx:
        result = await operation.run(ctx)
    return result, await result.encoded_in_turns(ctx.meter)
