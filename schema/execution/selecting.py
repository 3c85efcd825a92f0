"""Loading only the texts that a selection reads.

A plain column names its text. Any other resolver is taken to read none until it tries to: then
the run starts again with that text too, and the process remembers what that resolver needs. So no
field has to declare what it reads, and no declaration can be wrong.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from rostra.models.engine.statements import NotLoaded
from rostra.resolvers.core.context import Context
from rostra.schema.execution.plans import Field
from rostra.schema.fields import Resolver

T = TypeVar("T")
C = TypeVar("C", bound=Context)

_reads: set[tuple[Resolver, str]] = set()


def note_read(field: Field, missing: NotLoaded) -> None:
    _reads.add((field.resolver.resolve, missing.column))


async def selecting(ctx: C, fields: Sequence[Field], run: Callable[[C], Awaitable[T]]) -> T:
    """`run` runs `fields`, and must be the only user of the context meanwhile."""
    texts: set[str] = set()
    for field in fields:
        texts |= field.attributes
        texts.update([column for resolve, column in _reads if resolve in field.resolvers])
    while True:
        with ctx.loading(frozenset(texts)):
            try:
                return await run(ctx)
            except NotLoaded as missing:
                await ctx.finish_loads()  # stopping one would end the snapshot
                column = missing.column
        ctx.meter.dropped()
        if column in texts:  # the row came from a load that chose its own texts
            return await run(ctx)
        texts.add(column)
