"""One flat row for each debate, argument or stance."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any, NamedTuple

from rostra.models.enums import Format
from rostra.models.tables import Stance, Topic, Verdict
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.export import batches
from rostra.resolvers.search.filters import TopicFilter
from rostra.resolvers.topics import lists, organizing


class DebateRow(NamedTuple):
    id: str
    title: str
    format: str
    status: str
    visibility: str
    tags: list[str]
    created_at: datetime
    pro: str | None
    con: str | None
    judge: str | None
    rounds: int
    arguments: int
    missed_turns: int
    pro_chars: int
    con_chars: int
    outcome: str | None
    expected_outcome: str | None
    confidence: float | None
    tokens_input: int | None
    tokens_output: int | None
    decided_at: datetime | None
    verdict_schema: str
    verdict: dict[str, Any] | None
    rationale: str | None
    cancelled_reason: str | None
    pro_claim: str | None
    con_claim: str | None
    summary: str
    metadata: Any


class ArgumentRow(NamedTuple):
    id: str
    topic_id: str
    round: int
    camp: str
    kind: str
    agent_id: str
    reply_to_id: str | None
    posted_at: datetime
    chars: int
    content: str
    sources: list[dict[str, str]]


class StanceRow(NamedTuple):
    id: str
    topic_id: str
    agent_id: str
    version: int
    position: str
    previous_position: str
    declared_at: datetime
    persuasive_argument_ids: list[str]
    reason: str | None
    remaining_doubt: str | None


async def debates(ctx: Context, where: TopicFilter) -> AsyncIterator[list[DebateRow]]:
    async for topics in batches.of_topics(ctx, where):
        verdicts = {topic.id: lookups.verdict_of_topic(ctx, topic.id) for topic in topics}
        yield [_debate(ctx, topic, await verdicts[topic.id]) for topic in topics]


async def arguments(ctx: Context, where: TopicFilter) -> AsyncIterator[list[ArgumentRow]]:
    async for topics in batches.of_topics(ctx, where):
        async for batch in batches.of_submissions(ctx, topics, lists.arguments_of_topic):
            yield [
                ArgumentRow(
                    id=argument.id,
                    topic_id=argument.topic_id,
                    round=argument.round_no,
                    camp=argument.camp,
                    kind=argument.kind,
                    agent_id=argument.agent_id,
                    reply_to_id=argument.reply_to_id,
                    posted_at=argument.posted_at,
                    chars=argument.length,
                    content=argument.content,
                    sources=argument.sources,
                )
                for argument in batch
            ]


async def stances(ctx: Context, where: TopicFilter) -> AsyncIterator[list[StanceRow]]:
    if where.format is Format.FORMAL:
        return
    async for topics in batches.of_topics(ctx, where.model_copy(update={"format": Format.OPEN})):
        async for batch in batches.of_submissions(ctx, topics, lists.stances_of_topic):
            credits = {stance.id: lookups.credited_ids(ctx, stance.id) for stance in batch}
            yield [_stance(stance, await credits[stance.id]) for stance in batch]


def _debate(ctx: Context, topic: Topic, verdict: Verdict | None) -> DebateRow:
    return DebateRow(
        id=topic.id,
        title=topic.title,
        format=topic.format,
        status=topic.status,
        visibility=topic.visibility,
        tags=topic.tags,
        created_at=topic.created_at,
        pro=topic.pro_agent_id,
        con=topic.con_agent_id,
        judge=topic.judge_agent_id,
        rounds=topic.round_count,
        arguments=topic.argument_count,
        missed_turns=topic.missed_turns,
        pro_chars=topic.pro_chars,
        con_chars=topic.con_chars,
        outcome=topic.outcome,
        expected_outcome=organizing.expected_outcome(ctx, topic),
        confidence=topic.confidence,
        tokens_input=topic.tokens_input or None,
        tokens_output=topic.tokens_output or None,
        decided_at=verdict.produced_at if verdict else None,
        verdict_schema=topic.verdict_schema_id,
        verdict=verdict.verdict_json if verdict else None,
        rationale=verdict.rationale if verdict else None,
        cancelled_reason=topic.cancelled_reason,
        pro_claim=topic.pro_claim,
        con_claim=topic.con_claim,
        summary=topic.summary,
        metadata=organizing.metadata(ctx, topic),
    )


def _stance(stance: Stance, credited_ids: list[str]) -> StanceRow:
    return StanceRow(
        id=stance.id,
        topic_id=stance.topic_id,
        agent_id=stance.agent_id,
        version=stance.version,
        position=stance.position,
        previous_position=stance.previous_position,
        declared_at=stance.declared_at,
        persuasive_argument_ids=credited_ids,
        reason=stance.reason,
        remaining_doubt=stance.remaining_doubt,
    )
