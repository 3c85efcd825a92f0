"""The verdict schemas that a gateway offers."""

from typing import Annotated

from pydantic import AfterValidator, Field
from sqlmodel import col, select

from rostra.errors import Conflict
from rostra.models.engine.statements import prepare
from rostra.models.enums import Scope
from rostra.models.events import EventKind
from rostra.models.tables import VerdictSchema
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import Input, Marker, Name, Prose, given, text
from rostra.resolvers.judging import verdict_schemas

_SCHEMAS = prepare(select(VerdictSchema).order_by(col(VerdictSchema.id)))


def _notation(notation: str) -> str:
    verdict_schemas.parse(notation)
    return notation


class VerdictSchemaInput(Input):
    """A new verdict schema."""

    scope = Scope.ORGANIZE

    id: Annotated[Name, Marker.ID] = given("Printable characters only.")
    description: Prose = given("What it is for.")
    shape: Annotated[
        dict[Name, Annotated[str, text(2000), AfterValidator(_notation)]],
        Field(min_length=1, max_length=50),
    ] = given("Each key's type: `a|b|c`, `number X..Y`, `string` or `array of string`.")


async def schemas(ctx: Context) -> list[VerdictSchema]:
    return await ctx.db.all(_SCHEMAS)


async def create_schema(ctx: WriteContext, input: VerdictSchemaInput) -> VerdictSchema:
    ctx.caller.require(input.scope)
    if await lookups.schema_by_id(ctx, input.id):
        raise Conflict(f"The schema {input.id!r} exists, and never changes. Choose another id.")
    ctx.emit(EventKind.SCHEMA_CREATED, subject=input.id)
    return ctx.db.insert(
        VerdictSchema(
            id=input.id, description=input.description, shape_json=input.shape, created_at=ctx.now
        )
    )
