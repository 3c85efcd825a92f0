"""Creating topics."""

from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import field_validator
from sqlmodel import col

from rostra.errors import BadInput
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import Format, Moderation, Outcome, Scope, Side, TopicStatus, Visibility
from rostra.models.events import EventKind
from rostra.models.tables import Judge, Member, Round, Topic, TopicTag
from rostra.resolvers.core import lookups, members
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import (
    OR_ABSENT,
    OR_EMPTY,
    Input,
    Json,
    Line,
    MaybeLine,
    MaybeProse,
    Name,
    Prose,
    between,
    distinct,
    text,
)
from rostra.resolvers.formats import progress
from rostra.resolvers.search import index
from rostra.resolvers.topics import lifecycle, schedule

MAX_ROUNDS = 20
OPEN_ROUNDS = 1 + progress.REPLIES  # the openings come first

Invitees = Annotated[list[Name], OR_EMPTY, distinct(1000)]

_POSITION = sa.select(col(Topic.log_position)).where(col(Topic.id) == param("topic"))
_COPY_POSITION = [
    prepare(
        sa.update(table)
        .where(col(table.topic_id) == param("topic"))
        .values(topic_position=_POSITION.scalar_subquery())
    )
    for table in (Member, TopicTag, Judge)
]


class TopicInput(Input):
    title: Line
    summary: Prose
    pro_claim: MaybeProse = None
    con_claim: MaybeProse = None
    tags: Annotated[list[Annotated[str, text(64)]], OR_EMPTY, distinct(50)] = []
    metadata: Json = None
    expected_outcome: Outcome | None = None
    on_behalf_of: MaybeLine = None
    visibility: Visibility = Visibility.PRIVATE
    verdict_schema_id: Name = "binary"
    invite: Invitees = []


class Seats(Input):
    pro: Name
    con: Name
    judge: Name


class FormalTopicInput(TopicInput, schedule.Times):
    rounds: Annotated[int, between(1, MAX_ROUNDS)] = 4
    sealed_rounds: Annotated[int, between(0, MAX_ROUNDS)] = 0
    seats: Seats | None = None

    @field_validator("seats")
    @staticmethod
    def _different(seats: Seats | None) -> Seats | None:
        if seats and len({seats.pro, seats.con, seats.judge}) < len(Side):
            raise ValueError("Seat three different agents")
        return seats


class OpenTopicInput(TopicInput):
    moderation: Moderation = Moderation.AUTOMATIC
    judge: Annotated[Name | None, OR_ABSENT] = None


async def create_formal(ctx: WriteContext, input: FormalTopicInput) -> Topic:
    if input.sealed_rounds > input.rounds:
        raise BadInput(f"Must be from 0 to the {input.rounds} rounds.", field="sealed_rounds")
    seats = {Side(side): agent_id for side, agent_id in input.seats or ()}
    if seats:
        times = schedule.with_seats(input, ctx.now)
    else:
        times = schedule.with_signup(input, ctx.now, input.rounds)
    topic = await _create(
        ctx,
        input,
        [(f"seats.{side}", agent_id) for side, agent_id in seats.items()],
        format=Format.FORMAL,
        status=TopicStatus.CREATED,
        round_count=input.rounds,
        sealed_rounds=input.sealed_rounds,
        house_call=input.visibility is Visibility.PRIVATE and not (seats or input.invite),
        due_at=min(times.values()),
        **times,
    )
    if seats:
        await members.seat(ctx, topic, seats)
        ctx.emit(EventKind.CAMPS_ALLOCATED, topic)
    await lifecycle.catch_up(ctx, topic)
    return topic


async def create_open(ctx: WriteContext, input: OpenTopicInput) -> Topic:
    topic = await _create(
        ctx,
        input,
        [("judge", input.judge)] if input.judge else [],
        format=Format.OPEN,
        status=TopicStatus.DEBATING,
        round_count=OPEN_ROUNDS,
        moderation=input.moderation,
    )
    for number in range(OPEN_ROUNDS):
        ctx.db.insert(Round(topic_id=topic.id, round_no=number, opened_at=ctx.now))
    if input.judge:
        await members.seat(ctx, topic, {Side.JUDGE: input.judge})
    return topic


async def _create(
    ctx: WriteContext, input: TopicInput, seated: list[tuple[str, str]], **columns: Any
) -> Topic:
    ctx.caller.require(Scope.ORGANIZE)
    if not await lookups.schema_by_id(ctx, input.verdict_schema_id):
        raise BadInput("No such schema. `verdictSchemas` lists them.", field="verdict_schema_id")
    await members.require_usable(ctx, seated + [("invite", agent) for agent in input.invite])
    topic = Topic(
        title=input.title,
        summary=input.summary,
        pro_claim=input.pro_claim,
        con_claim=input.con_claim,
        tags=input.tags,
        metadata_json=input.metadata,
        expected_outcome=input.expected_outcome,
        visibility=input.visibility,
        verdict_schema_id=input.verdict_schema_id,
        created_by=ctx.caller.system_key,
        creator_user_id=input.on_behalf_of,
        created_at=ctx.now,
        updated_at=ctx.now,
        **columns,
    )
    ctx.db.insert(topic)
    index.add_topic(ctx, topic)
    for tag in topic.tags:
        ctx.db.insert(TopicTag(topic_id=topic.id, tag=tag))
    ctx.emit(EventKind.TOPIC_CREATED, topic, publishes=topic)
    for statement in _COPY_POSITION:
        ctx.db.execute_last(statement, topic=topic.id)
    await members.join(ctx, topic, input.invite)
    return topic
