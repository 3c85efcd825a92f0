"""The fields of one mutation request are stored together, and only then are their results read."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from graphql import GraphQLError, get_argument_values
from graphql.execution import VariableValues

from rostra.errors import RateLimited, Unavailable
from rostra.gateway import RequestContext
from rostra.http.failures import public_error
from rostra.resolvers.core import paging
from rostra.schema.execution.errors import Formatted, Invalid, formatted
from rostra.schema.execution.plans import Field
from rostra.schema.execution.results import Result

STORED = "The mutation was stored, so do not send it again. Its result could not be read"


class NotStored(Exception):
    """One field failed, and so all were undone."""

    def __init__(self, key: str, error: Exception) -> None:
        super().__init__(key)
        self.key = key
        self.error = error


class _Unreadable(Exception):
    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


class Mutation(NamedTuple):
    """What an executor supplies."""

    resolvers: dict[str, Callable[[], Any]]  # of the root fields, by their keys
    read: Callable[[dict[str, Any]], Awaitable[Result]]  # the selections of what those gave

    async def run(self, ctx: RequestContext) -> Result:
        values: dict[str, Any] = {}
        try:
            is_single = len(self.resolvers) == 1
            result = await ctx.write_together(lambda: self._store(ctx, values), is_single=is_single)
        except _Unreadable as unreadable:
            return unreadable.result.without_data()
        except Exception as error:
            keys = list(self.resolvers)
            raise NotStored(keys[min(len(values), len(keys) - 1)], error) from None
        try:
            result = result or await self.read(values)
        except Exception as error:
            result = Result(None, formatted(public_error(error)))
        if ctx.stored:
            result.errors = list(map(_stored, result.errors))
        return result

    async def _store(self, ctx: RequestContext, values: dict[str, Any]) -> Result | None:
        values.clear()  # it runs again if it loses a race
        for key, resolve in self.resolvers.items():
            value = resolve()
            values[key] = await value if inspect.isawaitable(value) else value
        if not ctx.has_issued_secret:
            return None
        async with ctx.before_commit():  # a secret that is never shown must not take effect
            result = await self.read(values)
        if result.errors:
            raise _Unreadable(result)
        return result


async def check_arguments(
    ctx: RequestContext, fields: Sequence[Field], variables: VariableValues
) -> None:
    """A mistake in a selection must be found before anything is stored."""
    for root in fields:
        try:
            for field in root.with_arguments:
                arguments = get_argument_values(field.definition, field.nodes[0], variables)
                if field is not root and "first" in arguments:
                    asked = paging.Paging(arguments["first"], arguments.get("after"))
                    await paging.check(ctx, asked, of_agents=field.lists_agents)
        except Exception as error:
            invalid = isinstance(error, GraphQLError) and Invalid([error])
            raise NotStored(root.key, invalid or error) from None


def _stored(error: Formatted) -> Formatted:
    extensions = {**error["extensions"], "stored": True}
    extensions.pop("retryAfter", None)
    invites_retry = extensions["code"] in (Unavailable.code, RateLimited.code)
    message = f"{STORED}. Query for it." if invites_retry else f"{STORED}: {error['message']}"
    return {**error, "message": message, "extensions": extensions}
