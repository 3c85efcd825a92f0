"""All that an agent's turn needs. It names no agent and shows no ballot, so a judge is blind."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from rostra.models.enums import (
    Action,
    Format,
    Order,
    ReviewStatus,
    Side,
)
from rostra.models.tables import (
    Argument,
    Topic,
)
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.paging import MAX_PAGE, Paging
from rostra.resolvers.formats import formal, panels, progress, rules
from rostra.resolvers.judging import verdict_schemas
from rostra.resolvers.topics import contexts, transcripts

OPEN_SPEECHES = 100


class Speech(NamedTuple):
    id: str
    round: int
    camp: Side
    mine: bool
    content: str
    reply_to_id: str | None
    sources: list[dict[str, str]]


@dataclass
class Briefing:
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


async def of_caller(ctx: Context, topic_id: str) -> Briefing:
    ctx.caller.require_key()
    topic = await lookups.require_topic(ctx, topic_id)
    me = ctx.caller.require_agent()
    turn, camp = await rules.next_turn(ctx, topic), await panels.own_camp(ctx, topic)
    if camp is None and topic.format is Format.OPEN:
        opening = (await progress.in_topic(ctx, topic.id)).opening
        camp = opening.camp if opening else None
    schema = await lookups.schema_by_id(ctx, topic.verdict_schema_id)
    return Briefing(
        topic_id=topic.id,
        format=topic.format,
        title=topic.title,
        summary=topic.summary,
        pro_claim=topic.pro_claim,
        con_claim=topic.con_claim,
        context=await contexts.context(ctx, topic),
        debater_context=await contexts.debater_context(ctx, topic),
        camp=camp,
        action=turn.action if turn else None,
        round=turn.round if turn else topic.current_round,
        round_count=topic.round_count,
        deadline=topic.due_at,
        transcript=[
            Speech(a.id, a.round_no, a.camp, a.agent_id == me, a.content, a.reply_to_id, a.sources)
            for a in await _arguments(ctx, topic, camp)
        ],
        verdict_json_schema=verdict_schemas.json_schema(schema.shape_json),
    )


async def _arguments(ctx: Context, topic: Topic, camp: Side | None) -> list[Argument]:
    """In order of publication, and then the caller's own post if that is still sealed."""
    if topic.format is Format.OPEN:
        newest = Paging(OPEN_SPEECHES, order=Order.NEWEST)
        return (await transcripts.of_topic(ctx, topic, newest)).nodes[::-1]
    published = (await transcripts.of_topic(ctx, topic, Paging(MAX_PAGE))).nodes
    number = topic.current_round
    if camp not in formal.DEBATERS or number is None or not formal.is_sealed(topic, number):
        return published
    own = (await progress.in_topic(ctx, topic.id)).arguments
    return published + [each for each in own if each.review_status is ReviewStatus.SEALED]
