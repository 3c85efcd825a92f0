"""Running a plan breadth first: each field is resolved for all of its parents at once.

That batches every load by construction, and needs no task or bookkeeping for each value. The
results are those of Strawberry's own executor, which a property test holds it to.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from inspect import iscoroutine
from itertools import chain, islice
from time import monotonic
from typing import Any, NamedTuple

import orjson
from graphql import (
    GraphQLBoolean,
    GraphQLEnumType,
    GraphQLError,
    GraphQLID,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLScalarType,
    GraphQLString,
)
from graphql.execution import VariableValues

from rostra.errors import RostraError, TooLarge
from rostra.http.failures import tellable
from rostra.resolvers.context import Context
from rostra.schema.execution.errors import Formatted, Invalid, formatted
from rostra.schema.execution.internals import GRAPH
from rostra.schema.execution.plans import Field

MAX_OBJECTS = 250_000
MAX_CHARACTERS = 64_000_000
MAX_ERRORS = 100
_TURN_SECONDS = 0.005  # how long one request may keep the event loop


@dataclass
class Result:
    data: dict[str, Any] | None
    errors: list[Formatted] = field(default_factory=list)
    causes: list[RostraError] = field(default_factory=list)

    def encoded(self) -> bytes:
        if self.errors:
            return orjson.dumps({"errors": self.errors, "data": self.data})
        return orjson.dumps({"data": self.data})


class _Failure(NamedTuple):
    """Stands in the response for a field that raised, until `Run.settle`."""

    error: RostraError
    field: Field


class _Required(NamedTuple):
    """Marks a non-null place above or beside a failure."""

    value: Any


class _Nulled(Exception):
    pass


class Run:
    def __init__(self, ctx: Context, variables: VariableValues) -> None:
        self._ctx = ctx
        self._variables = variables
        self._failed = False
        self._objects = self._characters = 0
        self._turn_ends = monotonic() + _TURN_SECONDS

    async def results(self, fields: Sequence[Field], roots: list[Any]) -> list[Result]:
        return [self._settled(data) for data in await self._select(fields, roots)]

    async def _select(self, fields: Sequence[Field], sources: list[Any]) -> list[Any]:
        self._objects += len(sources)
        if self._objects > MAX_OBJECTS:
            raise _too_much(f"{MAX_OBJECTS:,} objects")
        objects: list[dict[str, Any]] = [{} for _ in sources]
        for each in fields:
            values = (
                list(map(each.read, sources)) if each.read else await self._resolve(each, sources)
            )
            key = each.key
            completed = await self._complete(each, each.definition.type, values)
            for target, value in zip(objects, completed, strict=True):
                target[key] = value
        return objects

    async def _resolve(self, field: Field, sources: list[Any]) -> list[Any]:
        try:
            arguments = field.arguments(self._variables)
        except GraphQLError as error:
            return [self._failure(field, Invalid([error]))] * len(sources)
        resolve, values, pending = field.source.resolve, [], []
        for index, source in enumerate(sources):
            try:
                value = resolve(self._ctx, source, **arguments)
            except Exception as error:
                value = self._failure(field, error)
            if iscoroutine(value) and len(sources) > 1:
                value = self._ctx.start(value)  # side by side, so that their loads share queries
            if hasattr(type(value), "__await__"):
                pending.append(index)
            values.append(value)
            if monotonic() > self._turn_ends:
                await asyncio.sleep(0)
                self._turn_ends = monotonic() + _TURN_SECONDS
        for index in pending:
            try:
                values[index] = await values[index]
            except Exception as error:
                values[index] = self._failure(field, error)
        if pending:
            self._turn_ends = monotonic() + _TURN_SECONDS
        return values

    async def _complete(self, field: Field, kind: Any, values: list[Any]) -> list[Any]:
        if required := isinstance(kind, GraphQLNonNull):
            kind = kind.of_type
        present = [value for value in values if value is not None and type(value) is not _Failure]
        if not present:
            done = []
        elif isinstance(kind, GraphQLScalarType | GraphQLEnumType):
            done = self._leaves(field, kind, present)
        elif isinstance(kind, GraphQLObjectType):
            done = await self._select(field.subfields(kind), present)
        elif isinstance(kind, GraphQLList):
            items = iter(await self._complete(field, kind.of_type, list(chain(*present))))
            done = [list(islice(items, len(each))) for each in present]
        else:
            done = await self._by_type(field, kind, present)
        if len(present) < len(values):
            if required and any(value is None for value in values):
                missing = self._failure(field, TypeError(f"{field.name} is required, but null"))
                values = [missing if value is None else value for value in values]
            rest = iter(done)
            done = [v if v is None or type(v) is _Failure else next(rest) for v in values]
        return list(map(_Required, done)) if required and self._failed else done

    def _leaves(self, field: Field, kind: Any, values: list[Any]) -> list[Any]:
        if kind is GraphQLID or kind is GraphQLBoolean:
            return values
        if kind is GraphQLString or kind.name == "JSON":
            texts = values if kind is GraphQLString else map(orjson.dumps, values)
            self._characters += sum(map(len, texts))
            if self._characters > MAX_CHARACTERS:
                raise _too_much(f"{MAX_CHARACTERS:,} characters")
            return values
        try:
            return list(map(kind.coerce_output_value, values))
        except GraphQLError as error:
            return [self._failure(field, error)] * len(values)

    async def _by_type(self, field: Field, kind: Any, values: list[Any]) -> list[Any]:
        possible: Sequence[Any] = GRAPH.get_possible_types(kind)
        types = [next(t for t in possible if t.is_type_of(value, None)) for value in values]
        done = {}
        for on in dict.fromkeys(types):
            sources = [value for value, t in zip(values, types, strict=True) if t is on]
            done[on] = iter(await self._select(field.subfields(on), sources))
        return [next(done[on]) for on in types]

    def _failure(self, field: Field, error: Exception) -> _Failure:
        self._failed = True
        return _Failure(tellable(error), field)

    def _settled(self, data: dict[str, Any]) -> Result:
        result = Result(data)
        if self._failed:
            result.data = _settle(data, [], result)
        return result


def _settle(value: Any, path: list[str | int], result: Result) -> Any:
    """Turns failures into errors, and nulls each one's nearest nullable place."""
    try:
        match value:
            case _Failure(error, failed):
                if len(result.errors) < MAX_ERRORS:
                    where = GraphQLError("", failed.nodes, path=path).formatted
                    result.errors += [{**where, **each} for each in formatted(error)]
                result.causes.append(error)
                return None
            case dict():
                return {key: _settle_part(v, [*path, key], result) for key, v in value.items()}
            case list():
                return [_settle_part(v, [*path, i], result) for i, v in enumerate(value)]
    except _Nulled:
        return None
    return value


def _settle_part(value: Any, path: list[str | int], result: Result) -> Any:
    required = isinstance(value, _Required)
    settled = _settle(value.value if required else value, path, result)
    if required and settled is None:
        raise _Nulled
    return settled


def _too_much(limit: str) -> TooLarge:
    return TooLarge(f"The answer is past the limit of {limit}. Ask for smaller pages, or export.")
