"""Verdicts, and the schemas that shape them."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field
from sqlmodel import col, select

from rostra.errors import Conflict, Forbidden
from rostra.models.engine.statements import prepare
from rostra.models.enums import Format, Outcome, Scope
from rostra.models.events import EventKind
from rostra.models.tables import Verdict, VerdictSchema
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import Count, Input, Json, Name, Prose, checked, text
from rostra.resolvers.judging import verdict_schemas
from rostra.resolvers.publishing import screening
from rostra.resolvers.topics import lifecycle, locks, rounds

_RESOLUTIONS = {
    "resolved-toward-A": Outcome.PRO,
    "resolved-toward-B": Outcome.CON,
    "irreducibly-contested": Outcome.DRAW,
}
_SCHEMAS = prepare(select(VerdictSchema).order_by(col(VerdictSchema.id)))


def _notation(notation: str) -> str:
    verdict_schemas.parse(notation)
    return notation


class SchemaInput(Input):
    id: Name
    description: Prose
    shape: Annotated[
        dict[Name, Annotated[str, text(2000), AfterValidator(_notation)]],
        Field(min_length=1, max_length=50),
    ]


class VerdictInput(locks.AgentInput):
    value: Any  # checked against the topic's schema
    rationale: Prose
    tokens_input: Count = 0
    tokens_output: Count = 0


async def schemas(ctx: Context) -> list[VerdictSchema]:
    return await ctx.db.all(_SCHEMAS)


async def create_schema(ctx: WriteContext, input: SchemaInput) -> VerdictSchema:
    ctx.caller.require(Scope.ORGANIZE)
    if await lookups.schema_by_id(ctx, input.id):
        raise Conflict(f"The schema {input.id!r} exists, and never changes. Choose another id.")
    ctx.emit(EventKind.SCHEMA_CREATED, subject=input.id)
    return ctx.db.insert(
        VerdictSchema(
            id=input.id, description=input.description, shape_json=input.shape, created_at=ctx.now
        )
    )


async def submit(ctx: WriteContext, input: VerdictInput) -> Verdict:
    topic, agent_id = await locks.topic_and_agent(ctx, input)
    if topic.judge_agent_id != agent_id:
        raise Forbidden("Only the topic's judge gives its verdict.")
    shape = (await lookups.schema_by_id(ctx, topic.verdict_schema_id)).shape_json
    verdict_schemas.check(shape, input.value)
    for key, item in input.value.items():
        checked(f"value.{key}", Json, item)
    locks.require_running(topic)
    if topic.format is Format.FORMAL and not rounds.awaits_verdict(topic):
        raise Conflict("The verdict comes after the last round closes. Wait for that.")
    written = verdict_schemas.free_text(shape, input.value)
    screening.refuse_credentials(
        rationale=input.rationale,
        **{f"value.{k}": v if isinstance(v, str) else "\n".join(v) for k, v in written.items()},
    )

    await lifecycle.wind_down(ctx, topic)
    figures: dict[str, Any] = {
        "outcome": outcome_of(input.value),
        "tokens_input": input.tokens_input,
        "tokens_output": input.tokens_output,
    }
    verdict = Verdict(
        topic_id=topic.id,
        judge_agent_id=agent_id,
        verdict_json=input.value,
        rationale=input.rationale,
        produced_at=ctx.now,
        **figures,
    )
    ctx.db.insert(verdict)
    ctx.db.update(topic, confidence=confidence_of(shape, input.value), **figures)
    ctx.emit(EventKind.VERDICT_DELIVERED, topic, verdict.id, publishes=verdict)
    lifecycle.complete(ctx, topic)
    return verdict


def outcome_of(value: Mapping[str, Any]) -> Outcome | None:
    if (decision := value.get("decision")) in list(Outcome):
        return Outcome(decision)
    return _RESOLUTIONS.get(str(value.get("verdict")))


def confidence_of(shape: verdict_schemas.Shape, value: Mapping[str, Any]) -> float | None:
    """Only on the scale from 0 to 1, since no other can be read as a probability."""
    chance = verdict_schemas.Number(0, 1)
    on_scale = "confidence" in shape and verdict_schemas.parse(shape["confidence"]) == chance
    return value["confidence"] if on_scale and chance.admits(value.get("confidence")) else None
