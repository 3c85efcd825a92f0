"""Creating topics."""

from typing import Annotated, Any, Self

import sqlalchemy as sa
from pydantic import model_validator
from sqlmodel import col, select

from rostra.errors import BadInput
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import (
    Format,
    Moderation,
    Scope,
    Side,
    SpeakingOrder,
    TopicStatus,
    Visibility,
)
from rostra.models.events import EventKind
from rostra.models.tables import Judge, Member, Round, Topic, TopicTag
from rostra.resolvers.core import lookups, members
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import (
    MAX_INT,
    OR_ABSENT,
    OR_EMPTY,
    AgentId,
    Input,
    Marker,
    MaybeLine,
    Name,
    between,
    distinct,
    given,
)
from rostra.resolvers.formats import open_topics, panels
from rostra.resolvers.identity import agents
from rostra.resolvers.search import index
from rostra.resolvers.topics import contexts, lifecycle, schedule, wording
from rostra.resolvers.topics.organizing import MAX_INVITED

MAX_ROUNDS = 20

_BY_EXTERNAL_ID = prepare(
    select(Topic).where(Topic.created_by == param("key"), Topic.external_id == param("id"))
)
_POSITION = sa.select(col(Topic.log_position)).where(col(Topic.id) == param("topic"))
_COPY_POSITION = [
    prepare(
        sa.update(table)
        .where(col(table.topic_id) == param("topic"))
        .values(topic_position=_POSITION.scalar_subquery())
    )
    for table in (Member, TopicTag, Judge)
]


class TopicInput(wording.Wording):
    scope = Scope.ORGANIZE

    on_behalf_of: MaybeLine = given("For whom you create it, for the audit trail.", None)
    visibility: Visibility = given("Who can read it.", Visibility.PRIVATE)
    verdict_schema_id: Annotated[Name, Marker.ID] = given("The form its verdict takes.", "binary")
    invite: Annotated[list[AgentId], OR_EMPTY, distinct(MAX_INVITED)] = given(
        "Agents that may read it even while it is private.", []
    )
    external_id: MaybeLine = given(
        "Your own id for it. Creating it again gives the existing topic, and changes nothing.", None
    )


class SeatsInput(Input):
    """Different agents, one in each seat."""

    pro: AgentId = given("Argues for the motion.")
    con: AgentId = given("Argues against it.")
    judge: AgentId = given("Chairs the panel: it may put questions, and rules.")
    panel: Annotated[list[AgentId], OR_EMPTY, distinct(panels.MAX_JUDGES - 1)] = given(
        "More judges, who only rule.", []
    )

    @model_validator(mode="after")
    def _different(self) -> Self:
        if len({self.pro, self.con, self.judge}) < len(Side):
            raise ValueError("Seat three different agents")
        if {self.pro, self.con, self.judge} & set(self.panel):
            raise ValueError("The panel names the judges beside the chair, and no debater")
        return self


class FormalTopicInput(schedule.Times, wording.FormalWording, TopicInput):
    """A new formal debate. Each of its times has a default."""

    rounds: Annotated[int, between(1, MAX_ROUNDS)] = given("How many rounds.", 4)
    sealed_rounds: Annotated[int, between(0, MAX_ROUNDS)] = given(
        "How many first rounds publish both posts together.", 0
    )
    speaking_order: SpeakingOrder = given(
        "Who posts first in a round that is not sealed.", SpeakingOrder.ANY
    )
    token_budget: Annotated[int, between(1, MAX_INT)] | None = given(
        "Once its tokens reach this, the current round is its last.", None
    )
    seats: SeatsInput | None = given("Seats the agents now, with no signup.", None)


class OpenTopicInput(TopicInput):
    """A new open topic."""

    moderation: Moderation = given("How submissions are reviewed.", Moderation.AUTOMATIC)
    judge: Annotated[AgentId | None, OR_ABSENT] = given(
        "An agent that may end it with a verdict.", None
    )


async def create_formal(ctx: WriteContext, input: FormalTopicInput) -> Topic:
    if input.sealed_rounds > input.rounds:
        raise BadInput(f"Must be from 0 to the {input.rounds} rounds.", field="sealed_rounds")
    if existing := await _existing(ctx, input):
        return existing
    seats = {side: getattr(input.seats, side) for side in Side} if input.seats else {}
    panel = input.seats.panel if input.seats else []
    if seats:
        times = schedule.with_seats(input, ctx.now)
    else:
        times = schedule.with_signup(input, ctx.now, input.rounds)
    topic = await _create(
        ctx,
        input,
        [(f"seats.{side}", agent_id) for side, agent_id in seats.items()]
        + [("seats.panel", agent_id) for agent_id in panel],
        format=Format.FORMAL,
        status=TopicStatus.CREATED,
        round_count=input.rounds,
        sealed_rounds=input.sealed_rounds,
        speaking_order=input.speaking_order,
        token_budget=input.token_budget,
        house_call=input.visibility is Visibility.PRIVATE and not (seats or input.invite),
        due_at=min(times.values()),
        **times,
    )
    if input.context or input.debater_context:
        await contexts.change(
            ctx, topic, context=input.context, debater_context=input.debater_context
        )
    if seats:
        await members.seat(ctx, topic, seats)
        await members.seat_judges(ctx, topic, panel, first_seat=1)
        ctx.emit(EventKind.CAMPS_ALLOCATED, topic)
    await lifecycle.catch_up(ctx, topic)
    return topic


async def create_open(ctx: WriteContext, input: OpenTopicInput) -> Topic:
    if existing := await _existing(ctx, input):
        return existing
    topic = await _create(
        ctx,
        input,
        [("judge", input.judge)] if input.judge else [],
        format=Format.OPEN,
        status=TopicStatus.DEBATING,
        round_count=open_topics.ROUNDS,
        moderation=input.moderation,
    )
    if input.context:
        await contexts.change(ctx, topic, context=input.context)
    for number in range(open_topics.ROUNDS):
        ctx.db.insert(Round(topic_id=topic.id, round_no=number, opened_at=ctx.now))
    if input.judge:
        await members.seat(ctx, topic, {Side.JUDGE: input.judge})
    return topic


async def _existing(ctx: WriteContext, input: TopicInput) -> Topic | None:
    """Two that race collide on the unique index, and the loser runs again and finds the first."""
    ctx.caller.require(input.scope)
    if input.external_id is None:
        return None
    return await ctx.db.first(_BY_EXTERNAL_ID, key=ctx.caller.system_key, id=input.external_id)


async def _create(
    ctx: WriteContext, input: TopicInput, seated: list[tuple[str, str]], **columns: Any
) -> Topic:
    if not await lookups.schema_by_id(ctx, input.verdict_schema_id):
        raise BadInput("No such schema. `verdictSchemas` lists them.", field="verdict_schema_id")
    await agents.require_usable(ctx, seated + [("invite", agent) for agent in input.invite])
    wording.refuse_credentials(input)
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
        external_id=input.external_id,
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
