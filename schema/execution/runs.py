"""Running a plan breadth first: each field is resolved for all of its parents at once.

That batches every load by construction, and needs no task or bookkeeping for each value. The
results are those of Strawberry's own executor, which a property test holds it to.
"""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from types import CoroutineType
from typing import Any

import orjson
from graphql import GraphQLError, GraphQLID, GraphQLObjectType, GraphQLString
from graphql.execution import VariableValues

from rostra.allowance.meter import Meter
from rostra.errors import TooLarge
from rostra.http.failures import public_error
from rostra.models.engine.rows import NotLoaded
from rostra.models.engine.snapshot import NeedsSnapshot
from rostra.resolvers.core.context import Context
from rostra.schema.execution.errors import Invalid
from rostra.schema.execution.internals import GRAPH
from rostra.schema.execution.plans import Field, Shape
from rostra.schema.execution.results import Failure, Required, Result, settled
from rostra.schema.execution.selecting import note_read

MAX_OBJECTS = 250_000
MAX_CHARACTERS = 64_000_000
_OBJECT_BYTES = 200
_REPORTED_BYTES = 64 * 1024
_AWAITABLE = (asyncio.Future, CoroutineType)


class AnswerSize:
    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._objects = self.characters = self._unreported = 0

    def add(self, objects: int = 0, characters: int = 0) -> None:
        self._objects += objects
        self.characters += characters
        if self._objects > MAX_OBJECTS:
            raise _too_much(f"{MAX_OBJECTS:,} objects")
        if self.characters > MAX_CHARACTERS:
            raise _too_much(f"{MAX_CHARACTERS:,} characters")
        self._unreported += objects * _OBJECT_BYTES + characters
        if self._unreported > _REPORTED_BYTES:
            self._meter.built(self._unreported)
            self._unreported = 0


class Run:
    """Runs a plan for several roots. Only the root fields' arguments may differ among them."""

    def __init__(self, ctx: Context, known: Mapping[Field, Any] = {}) -> None:
        """`known` holds the values of root fields that are resolved already."""
        self._ctx = ctx
        self._known = known
        self._failed = False
        self._meter = ctx.meter
        self._size = AnswerSize(ctx.meter)

    async def results(
        self, fields: Sequence[Field], roots: list[Any], variables: Sequence[VariableValues]
    ) -> list[Result]:
        self._variables = variables[0]
        objects = await self._select(fields, roots, variables)
        size = self._size.characters // (len(objects) or 1)
        if not self._failed:
            return [Result(data, size=size) for data in objects]
        await self._meter.pace()  # a read that was stopped fails as a whole
        return [settled(data, size) for data in objects]

    async def _select(
        self,
        fields: Sequence[Field],
        sources: list[Any],
        variables: Sequence[VariableValues] = (),
    ) -> list[Any]:
        keys = sum([len(field.key) + len('"":,') for field in fields])
        self._size.add(len(sources), len(sources) * keys)
        objects: list[dict[str, Any]] = [{} for _ in sources]
        for field in fields:
            if self._meter.is_due():
                await self._meter.pace()
            if field in self._known:
                values = [self._known[field]]
            elif field.read:
                values = list(map(field.read, sources))
            else:
                values = await self._resolve(field, sources, variables)
            if field.shape.is_leaf and not self._failed and None not in values:
                values = self._leaves(field, field.shape, values)  # the usual case, and quick
            else:
                values = await self._complete(field, field.shape, values)
            if field.shape.required and self._failed:
                values = list(map(Required, values))
            key = field.key
            for target, value in zip(objects, values, strict=True):
                target[key] = value
        return objects

    async def _resolve(
        self, field: Field, sources: list[Any], variables: Sequence[VariableValues]
    ) -> list[Any]:
        ctx, resolve, values, pending = self._ctx, field.resolver.resolve, [], []
        arguments = None
        for index, source in enumerate(sources):
            if not variables and self._meter.is_due():  # a pause would split the roots' loads
                await self._meter.pace()
            try:
                if variables or arguments is None:
                    arguments = field.arguments(variables[index] if variables else self._variables)
                value = resolve(ctx, source, **arguments)
            except Exception as error:
                bad_argument = isinstance(error, GraphQLError) and Invalid([error])
                value = self._failure(field, bad_argument or error)
            if isinstance(value, _AWAITABLE):
                pending.append(index)
                if isinstance(value, CoroutineType) and len(sources) > 1:
                    value = ctx.start(value)  # side by side, so that their loads share queries
            values.append(value)
        for index in pending:
            try:
                values[index] = await values[index]
            except Exception as error:
                values[index] = self._failure(field, error)
        return values

    async def _complete(self, field: Field, shape: Shape, values: list[Any]) -> list[Any]:
        present = [value for value in values if value is not None and type(value) is not Failure]
        if not present:
            done = []
        elif shape.is_leaf:
            done = self._leaves(field, shape, present)
        elif shape.items:
            done = await self._lists(field, shape.items, present)
        elif isinstance(shape.kind, GraphQLObjectType):
            done = await self._select(field.subfields(shape.kind), present)
        else:
            done = await self._by_type(field, shape.kind, present)
        if len(present) == len(values):
            return done
        if shape.required and any(value is None for value in values):
            missing = self._failure(field, TypeError(f"{field.name} is required, but null"))
            values = [missing if value is None else value for value in values]
        rest = iter(done)
        return [v if v is None or type(v) is Failure else next(rest) for v in values]

    def _leaves(self, field: Field, shape: Shape, values: list[Any]) -> list[Any]:
        if shape.kind is GraphQLString or shape.kind is GraphQLID:
            self._size.add(characters=sum(map(len, values)))
        elif shape.kind.name == "JSON":
            self._size.add(characters=sum(map(len, map(orjson.dumps, values))))
        elif values:  # numbers, times and enums, of which one is about as long as another
            self._size.add(characters=len(values) * len(str(values[0])))
        try:
            return list(map(shape.serialize, values)) if shape.serialize else values
        except GraphQLError as error:
            return [self._failure(field, error)] * len(values)

    async def _lists(self, field: Field, of: Shape, lists: list[Any]) -> list[Any]:
        done = await self._complete(field, of, list(chain.from_iterable(lists)))
        items = map(Required, done) if of.required and self._failed else iter(done)
        return [list(islice(items, len(each))) for each in lists]

    async def _by_type(self, field: Field, kind: Any, values: list[Any]) -> list[Any]:
        possible: Sequence[Any] = GRAPH.get_possible_types(kind)
        types = [next(t for t in possible if t.is_type_of(value, None)) for value in values]
        done = {}
        for on in dict.fromkeys(types):
            sources = [value for value, t in zip(values, types, strict=True) if t is on]
            done[on] = iter(await self._select(field.subfields(on), sources))
        return [next(done[on]) for on in types]

    def _failure(self, field: Field, error: Exception) -> Failure:
        if isinstance(error, NotLoaded):
            note_read(field, error)
        if isinstance(error, NotLoaded | NeedsSnapshot):
            raise error
        self._failed = True
        return Failure(public_error(error), field)


def _too_much(limit: str) -> TooLarge:
    return TooLarge(f"The answer is past the limit of {limit}. Ask for smaller pages, or export.")
