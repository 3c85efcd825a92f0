"""Running an operation on Strawberry's own executor, with Rostra's limits and error codes."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from inspect import isawaitable
from typing import Any

import orjson
from graphql import GraphQLError, GraphQLResolveInfo, get_named_type, is_leaf_type
from strawberry.exceptions import StrawberryGraphQLError
from strawberry.extensions import SchemaExtension
from strawberry.types import ExecutionResult
from strawberry.types.graphql import OperationType

from rostra.errors import BadInput, Forbidden, Internal, RostraError
from rostra.gateway import RequestContext
from rostra.http.failures import printable, public_error
from rostra.resolvers.core.context import Context
from rostra.schema.execution.errors import Formatted, formatted
from rostra.schema.execution.internals import schema_with
from rostra.schema.execution.mutations import Mutation, NotStored
from rostra.schema.execution.plans import Field
from rostra.schema.execution.results import MAX_ERRORS, Result
from rostra.schema.execution.runs import AnswerSize


class _Undone(Exception):
    """Ends a mutation field that did not itself fail."""


class Execution:
    def __init__(
        self,
        ctx: Context,
        extensions: Sequence[Any],
        document: tuple[str, str | None],
        variables: dict[str, Any],
    ) -> None:
        self._ctx = ctx
        self._extensions = extensions
        self._document = document
        self._variables = variables
        self._hooks = _Hooks(ctx)

    async def result(self, root: Any = None) -> Result:
        query, name = self._document
        # The last extension is the outermost, so the others see each resolver as it really runs.
        schema = schema_with([*self._extensions, lambda: self._hooks])
        done = await schema.execute(query, self._variables, self._ctx, root, name, OperationType)
        if refusal := self._hooks.too_large or (done.errors and self._ctx.meter.stopped):
            raise refusal
        return _translated(done)

    async def query(self, fields: Sequence[Field]) -> Result:
        """A field that waits ends its snapshot, so the others start after it."""
        waiting = [field.key for field in fields if field.resolver.waits]
        if not waiting:
            return await self.result()

        async def in_turn(roots: "_Roots") -> Result:
            for key in sorted(roots.resolvers, key=lambda key: key not in waiting):
                await roots.resolve(key)
            return await roots.execution

        return await self._holding_roots(in_turn)

    async def mutation(self, ctx: RequestContext) -> Result:
        async def together(roots: "_Roots") -> Result:
            try:
                return await Mutation(roots.resolvers, roots.finish).run(ctx)
            except NotStored as failure:
                if any(value.done() for value in roots.values.values()):
                    raise
                for key, value in roots.values.items():
                    value.set_exception(failure.error if key == failure.key else _Undone())
                result = await roots.execution
                if not result.errors:  # the executor stopped at a field that was only undone
                    raise
                return result.without_data()

        return await self._holding_roots(together)

    async def _holding_roots(self, resolve: Callable[["_Roots"], Any]) -> Result:
        roots = self._hooks.roots = _Roots(asyncio.create_task(self.result()))
        try:
            either: list[asyncio.Future[Any]] = [roots.execution, roots.asked]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            result: Result = await (resolve(roots) if roots.resolvers else roots.execution)
            return result
        finally:
            roots.execution.cancel()


class _Roots:
    """The root fields' resolvers, held back so that Rostra can choose when each runs."""

    def __init__(self, execution: asyncio.Task[Result]) -> None:
        self.execution = execution
        self.asked: asyncio.Future[None] = asyncio.Future()
        self.resolvers: dict[str, Callable[[], Any]] = {}
        self.values: dict[str, asyncio.Future[Any]] = {}

    def hold(self, key: str, resolve: Callable[[], Any]) -> asyncio.Future[Any]:
        if not self.resolvers:  # the executor asks for the rest before it next waits
            self.asked.set_result(None)
        self.resolvers[key], self.values[key] = resolve, asyncio.Future()
        return self.values[key]

    async def resolve(self, key: str) -> None:
        """The executor cancels the fields that another's error has made pointless."""
        future = self.values[key]
        with suppress(asyncio.InvalidStateError):
            try:
                value = None if future.done() else self.resolvers[key]()
                value = await value if isawaitable(value) else value
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(value)

    async def finish(self, values: dict[str, Any]) -> Result:
        for key, value in values.items():
            self.values[key].set_result(value)
        return await self.execution


class _Hooks(SchemaExtension):
    def __init__(self, ctx: Context) -> None:
        self.roots: _Roots | None = None
        self.too_large: RostraError | None = None
        self._ctx = ctx
        self._size = AnswerSize(ctx.meter)

    def resolve(
        self,
        _next: Callable[..., Any],
        root: Any,
        info: GraphQLResolveInfo[Any],
        *_: Any,
        **args: Any,
    ) -> Any:
        resolve = partial(_next, root, info, **args)
        if self.roots and info.path.prev is None:
            return self.roots.hold(str(info.path.key), resolve)
        if self.too_large:
            raise self.too_large
        if self._ctx.meter.is_due():
            return self._after_a_pause(info, resolve)
        value = resolve()
        return self._awaited(info, value) if isawaitable(value) else self._count(info, value)

    async def _after_a_pause(
        self, info: GraphQLResolveInfo[Any], resolve: Callable[[], Any]
    ) -> Any:
        await self._ctx.meter.pace()
        value = resolve()
        return await self._awaited(info, value) if isawaitable(value) else self._count(info, value)

    async def _awaited(self, info: GraphQLResolveInfo[Any], value: Any) -> Any:
        # After an error the executor cancels a field's siblings, whose loads others may share.
        value = await (asyncio.shield(value) if asyncio.isfuture(value) else value)
        await self._ctx.meter.pace()
        return self._count(info, value)

    def _count(self, info: GraphQLResolveInfo[Any], value: Any) -> Any:
        try:
            self._size.add(characters=len(str(info.path.key)) + len('"":,'))
            if not is_leaf_type(get_named_type(info.return_type)):
                self._size.add(objects=len(value) if isinstance(value, list) else 1)
            elif isinstance(value, str):
                self._size.add(characters=len(value))
            else:
                self._size.add(characters=len(orjson.dumps(value, default=str)))
        except RostraError as error:
            self.too_large = error
            raise
        return value


def _translated(done: ExecutionResult) -> Result:
    result = Result(done.data, extensions=done.extensions)
    for error in (done.errors or ())[:MAX_ERRORS]:
        cause = error.original_error
        if cause is None or isinstance(cause, GraphQLError):
            result.errors.append(_with_code(error))
        elif not isinstance(cause, _Undone):
            result.causes.append(public_error(cause))
            result.errors += [{**error.formatted, **each} for each in formatted(result.causes[-1])]
    return result


def _with_code(error: GraphQLError) -> Formatted:
    """For an error from Strawberry or an extension, whose message is meant for the caller."""
    cause = error.original_error
    if isinstance(cause, StrawberryGraphQLError):  # which permission classes raise
        code = Forbidden.code
    elif error.path is None or (isinstance(cause, GraphQLError) and cause.nodes):
        code = BadInput.code
    else:
        code = Internal.code
    extensions = {"code": code, **(error.extensions or {})}
    return {**error.formatted, "message": printable(error.message), "extensions": extensions}
