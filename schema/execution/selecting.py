"""Loading only the columns that a selection reads.

A plain field names its column. Any other resolver is taken to read none until it tries to: then
the run starts again with that text, or with the rest of that table's short columns, and the process
remembers what that resolver needs. So no field has to declare what it reads, and no declaration
can be wrong.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from rostra.models.engine.rows import NotLoaded
from rostra.resolvers.core.context import Context, ReadPattern
from rostra.schema.execution.plans import Field
from rostra.schema.fields import Resolver

T = TypeVar("T")
C = TypeVar("C", bound=Context)

_reads: dict[Resolver, set[str]] = {}


def note_read(field: Field, missing: NotLoaded) -> None:
    _reads.setdefault(field.resolver.resolve, set()).add(missing.name)


async def selecting(ctx: C, fields: Sequence[Field], run: Callable[[C], Awaitable[T]]) -> T:
    """`run` runs `fields`, and must be the only user of the context meanwhile."""
    columns: set[str] = set()
    for field in fields:
        columns.update(field.attributes, *map(_reads.__getitem__, _reads.keys() & field.resolvers))
    while True:
        with ctx.loading(frozenset(columns)):
            try:
                return await run(ctx)
            except NotLoaded as missing:
                await ctx.finish_loads()  # stopping one would end the snapshot
                name = missing.name
        ctx.meter.dropped()
        if name in columns:  # the row came from a load that chose its own columns
            return await run(ctx)
        columns.add(name)


def querying(
    ctx: C, pattern: ReadPattern, fields: Sequence[Field], run: Callable[[C], Awaitable[T]]
) -> Awaitable[T]:
    """`selecting`, for a query, which reads ahead what its last run read."""

    def work() -> Awaitable[T]:
        ctx.pattern = pattern
        return selecting(ctx, fields, run)

    return ctx.following(work)
