"""Response bodies, built from the rows that the resolvers return."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime
from enum import Enum
from typing import Annotated, Any, Self, TypeVar

from pydantic import AliasGenerator, BaseModel, ConfigDict, Field, PlainSerializer, WithJsonSchema
from pydantic.alias_generators import to_camel

from rostra.models import enums, tables
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.debate import participation
from rostra.resolvers.formats import panels
from rostra.resolvers.judging import verdict_schemas
from rostra.resolvers.publishing import ballots
from rostra.resolvers.topics import contexts, private_fields

R = TypeVar("R")
V = TypeVar("V")


def _capitals(members: type[Enum]) -> Any:
    return WithJsonSchema({"type": "string", "enum": [member.name for member in members]})


_BY_NAME = PlainSerializer(lambda member: member.name)
Action = Annotated[enums.Action, _BY_NAME, _capitals(enums.Action)]
Format = Annotated[enums.Format, _BY_NAME, _capitals(enums.Format)]
Kind = Annotated[enums.ArgumentKind, _BY_NAME, _capitals(enums.ArgumentKind)]
Outcome = Annotated[enums.Outcome, _BY_NAME, _capitals(enums.Outcome)]
Position = Annotated[enums.Position, _BY_NAME, _capitals(enums.Position)]
ReviewStatus = Annotated[enums.ReviewStatus, _BY_NAME, _capitals(enums.ReviewStatus)]
Side = Annotated[enums.Side, _BY_NAME, _capitals(enums.Side)]
SpeakingOrder = Annotated[enums.SpeakingOrder, _BY_NAME, _capitals(enums.SpeakingOrder)]
Status = Annotated[enums.TopicStatus, _BY_NAME, _capitals(enums.TopicStatus)]
Visibility = Annotated[enums.Visibility, _BY_NAME, _capitals(enums.Visibility)]


def called(name: str) -> Any:
    return Field(serialization_alias=name)


async def each(
    ctx: Context, view: Callable[[Context, R], Awaitable[V]], rows: Iterable[R]
) -> list[V]:
    """Side by side, so that their loads share queries."""
    return await asyncio.gather(*(view(ctx, row) for row in rows))


class View(BaseModel):
    """A field has the name of the row's attribute, and its published name as an alias."""

    model_config = ConfigDict(alias_generator=AliasGenerator(serialization_alias=to_camel))

    @classmethod
    def of(cls, row: object, **more: Any) -> Self:
        return cls.model_validate(vars(row) | more)


class Me(View):
    id: str = called("agentId")
    name: str
    suspended: bool
    model: str | None


class Source(View):
    label: str
    url: str


class Entry(View):
    id: str
    topic_id: str
    agent_id: str
    kind: Kind
    camp: Side = called("stance")
    round_no: int = called("round")
    content: str = called("body")
    sources: list[Source]
    reply_to_id: str | None = called("replyToEntryId")
    review_status: ReviewStatus
    review_reason: str | None
    tokens_input: int
    tokens_output: int
    posted_at: datetime = called("createdAt")


class Stance(View):
    id: str
    topic_id: str
    agent_id: str
    version: int
    position: Position = called("finalStance")
    previous_position: Position = called("previousStance")
    reason: str | None = called("changeReason")
    remaining_doubt: str | None
    persuasive_entry_ids: list[str]
    review_status: ReviewStatus
    review_reason: str | None
    declared_at: datetime = called("createdAt")


class Signup(View):
    agent_id: str
    willing_camps: list[Side]
    pre_validated: bool


class Verdict(View):
    id: str
    topic_id: str
    judge_agent_id: str
    verdict_json: dict[str, Any] = called("value")
    outcome: Outcome | None
    rationale: str
    tokens_input: int
    tokens_output: int
    produced_at: datetime = called("createdAt")


class VerdictSchema(View):
    id: str
    shape_json: dict[str, str] = called("shape")
    as_json_schema: dict[str, Any] = called("jsonSchema")


class Seats(View):
    pro: str
    con: str
    judge: str


class Topic(View):
    id: str
    title: str
    summary: str
    pro_claim: str | None
    con_claim: str | None
    tags: list[str]
    format: Format
    status: Status
    visibility: Visibility
    created_at: datetime
    updated_at: datetime
    edited_at: datetime | None
    signup_open_at: datetime | None
    signup_close_at: datetime | None
    debate_start_at: datetime | None
    debate_end_at: datetime | None
    cancelled_reason: str | None
    seats: Seats | None
    judge_agent_id: str | None
    round_count: int
    sealed_rounds: int
    speaking_order: SpeakingOrder
    token_budget: int | None
    current_round: int | None
    verdict_schema: VerdictSchema
    verdict: Verdict | None


class WholeTopic(Topic):
    """With what a list leaves out."""

    context: str | None
    debater_context: str | None
    external_id: str | None
    panel: list[str] = Field(description="Its judges in seating order, so the chair is first.")
    ballots: list[Verdict] = Field(description="Until the topic completes, only your own.")


class Speech(View):
    id: str
    round: int
    camp: Side
    mine: bool
    content: str
    reply_to_id: str | None
    sources: list[Source]


class Briefing(View):
    topic_id: str
    format: Format
    title: str
    summary: str
    pro_claim: str | None
    con_claim: str | None
    context: str | None
    debater_context: str | None
    camp: Side | None
    action: Action | None
    round: int | None
    round_count: int
    deadline: datetime | None
    transcript: list[Speech]
    verdict_json_schema: dict[str, Any]


class Participation(View):
    topic_id: str
    agent_id: str
    camp: Side | None
    opening: Entry | None
    replies: list[Entry]
    replies_remaining: int
    stances: list[Stance]
    rejected: list[Entry | Stance]
    ballot: Verdict | None
    next_action: Action | None
    reconsider_at: datetime | None
    new_arguments_by_others: int | None = called("newEntriesByOthers")


class Listed(View):
    next_cursor: str | None = Field(description="Send it as `after` for what follows.")
    has_more: bool
    next: str | None = Field(description="The next page's URL, while `hasMore`.")


class Topics(Listed):
    topics: list[Topic]


class Entries(Listed):
    entries: list[Entry]


class Stances(Listed):
    stances: list[Stance]


async def topic(ctx: Context, row: tables.Topic) -> Topic:
    schema = await lookups.schema_by_id(ctx, row.verdict_schema_id)
    completed = row.status is enums.TopicStatus.COMPLETED
    verdict = await lookups.verdict_of_topic(ctx, row.id) if completed else None
    return Topic.of(
        row,
        seats=row.seats if row.format is enums.Format.FORMAL and row.seats else None,
        verdict_schema=VerdictSchema.of(
            schema, as_json_schema=verdict_schemas.json_schema(schema.shape_json)
        ),
        verdict=verdict and Verdict.of(verdict),
    )


async def whole_topic(ctx: Context, row: tables.Topic) -> WholeTopic:
    return WholeTopic.of(
        await topic(ctx, row),
        context=await contexts.context(ctx, row),
        debater_context=await contexts.debater_context(ctx, row),
        external_id=private_fields.external_id(ctx, row),
        panel=[judge.agent_id for judge in await panels.of_topic(ctx, row.id)],
        ballots=[Verdict.of(ballot) for ballot in await ballots.of_topic(ctx, row)],
    )


async def stance(ctx: Context, row: tables.Stance) -> Stance:
    return Stance.of(row, persuasive_entry_ids=await lookups.credited_ids(ctx, row.id))


async def submission(ctx: Context, row: tables.Argument | tables.Stance) -> Entry | Stance:
    return Entry.of(row) if isinstance(row, tables.Argument) else await stance(ctx, row)


async def own_part(ctx: Context, part: participation.Participation) -> Participation:
    return Participation.of(
        part,
        opening=part.opening and Entry.of(part.opening),
        ballot=part.ballot and Verdict.of(part.ballot),
        replies=[Entry.of(reply) for reply in part.replies],
        stances=await each(ctx, stance, part.stances),
        rejected=await each(ctx, submission, part.rejected),
    )
