"""What a tool is: a function of a context and an input, with a schema derived from that input."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, get_type_hints

from rostra.gateway import RequestContext
from rostra.mcp import arguments
from rostra.models.enums import Scope
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.inputs import Input

Result = dict[str, Any]
Function = Callable[[RequestContext, Any], Awaitable[Result]]

_IDEMPOTENCY_KEY = arguments.nullable(
    {"type": "string"},
    "A unique name for this call. If you get no answer, repeat it: it takes effect once.",
)


def anyone(caller: Caller) -> bool:
    return True


def agents(caller: Caller) -> bool:
    return caller.agent_id is not None


def organizers(caller: Caller) -> bool:
    return caller.may(Scope.ORGANIZE)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    input: type[Input]
    function: Function
    is_for: Callable[[Caller], bool]  # only decides what is listed; the resolvers decide access
    writes: bool

    def schema(self) -> dict[str, Any]:
        schema = arguments.schema_of(self.input)
        if self.writes:
            schema["properties"]["idempotency_key"] = _IDEMPOTENCY_KEY
        return schema

    async def call(self, ctx: RequestContext, sent: dict[str, Any]) -> Result:
        if self.is_for is not anyone:
            ctx.caller.require_key()
        work = partial(self.function, ctx, arguments.parse(self.input, sent))
        return await (work() if self.writes else ctx.read(work))


def tool(is_for: Callable[[Caller], bool], *, writes: bool = False) -> Callable[[Function], Tool]:
    """The function's name and docstring are what a model reads."""

    def define(function: Function) -> Tool:
        paragraphs = inspect.cleandoc(function.__doc__ or "").split("\n\n")
        description = "\n\n".join(paragraph.replace("\n", " ") for paragraph in paragraphs)
        input = get_type_hints(function)["input"]
        return Tool(function.__name__, description, input, function, is_for, writes)

    return define
