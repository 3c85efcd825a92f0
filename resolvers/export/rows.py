"""One flat row for each debate, argument, ballot or stance. New columns go at the end."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from rostra.models.enums import Format
from rostra.models.tables import Ballot, Stance
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.export import batches, debates
from rostra.resolvers.export.formats import time
from rostra.resolvers.export.parts import (
    ARGUMENTS,
    BALLOTS,
    STANCES,
    ArgumentRow,
    Parts,
    R,
    TopicGone,
)
from rostra.resolvers.search.filters import TopicFilter
from rostra.resolvers.topics import private_fields

Encode = Callable[[Iterable[Any]], bytes]


class DebateRow(NamedTuple):
    id: str
    title: str
    format: str
    status: str
    visibility: str
    tags: list[str]
    created_at: str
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
    decided_at: str | None
    verdict_schema: str
    verdict: dict[str, Any] | None
    rationale: str | None
    cancelled_reason: str | None
    pro_claim: str | None
    con_claim: str | None
    summary: str
    metadata: Any
    panel: list[str]
    pro_model: str | None
    con_model: str | None
    pro_score: float | None
    forfeit: str | None
    speaking_order: str | None
    last_speaker: str | None
    token_budget: int | None
    external_id: str | None


class BallotRow(NamedTuple):
    id: str
    topic_id: str
    judge: str
    judge_model: str | None
    seat: int
    outcome: str | None
    confidence: float | None
    tokens_input: int | None
    tokens_output: int | None
    cast_at: str
    verdict: dict[str, Any]
    rationale: str


class StanceRow(NamedTuple):
    id: str
    topic_id: str
    agent_id: str
    version: int
    position: str
    previous_position: str
    declared_at: str
    persuasive_argument_ids: list[str]
    reason: str | None
    remaining_doubt: str | None


def of_debates(ctx: Context, where: TopicFilter, encode: Encode) -> AsyncGenerator[bytes]:
    async def write(ctx: Context, ids: list[str]) -> bytes:
        return encode(_debate(ctx, debate) for debate in await debates.read(ctx, ids))

    return batches.walk(ctx, where, debates.SIZE, write)


def of_arguments(ctx: Context, where: TopicFilter, encode: Encode) -> AsyncGenerator[bytes]:
    async def write(_: Context, arguments: list[ArgumentRow]) -> bytes:
        return encode(arguments)

    return _of_parts(ctx, where, ARGUMENTS, write)


def of_ballots(ctx: Context, where: TopicFilter, encode: Encode) -> AsyncGenerator[bytes]:
    async def write(_: Context, ballots: list[Ballot]) -> bytes:
        return encode(map(_ballot, ballots))

    return _of_parts(ctx, where, BALLOTS, write)


def of_stances(ctx: Context, where: TopicFilter, encode: Encode) -> AsyncGenerator[bytes]:
    async def write(ctx: Context, stances: list[Stance]) -> bytes:
        credits = {stance.id: lookups.credited_ids(ctx, stance.id) for stance in stances}
        return encode([_stance(stance, await credits[stance.id]) for stance in stances])

    only_open = where.model_copy(update={"format": where.format or Format.OPEN})
    return _of_parts(ctx, only_open, STANCES, write)


def _of_parts(
    ctx: Context,
    where: TopicFilter,
    parts: Parts[R],
    write: Callable[[Context, list[R]], Awaitable[bytes]],
) -> AsyncGenerator[bytes]:
    async def write_topics(ctx: Context, ids: list[str]) -> bytes:
        return await write(ctx, list(chain(*(await parts.of_topics(ctx, ids)).values())))

    async def write_large(topic_id: str) -> AsyncIterator[bytes]:
        with suppress(TopicGone):
            async for piece in parts.pages(ctx, topic_id, partial(write, ctx)):
                yield piece

    return batches.walk(ctx, where, parts.size, write_topics, write_large)


def _debate(ctx: Context, debate: debates.Debate) -> DebateRow:
    topic, verdict = debate.topic, debate.verdict
    return DebateRow(
        id=topic.id,
        title=topic.title,
        format=topic.format,
        status=topic.status,
        visibility=topic.visibility,
        tags=topic.tags,
        created_at=time(topic.created_at),
        pro=topic.pro_agent_id,
        con=topic.con_agent_id,
        judge=topic.judge_agent_id,
        rounds=topic.round_count,
        arguments=topic.argument_count,
        missed_turns=topic.missed_turns,
        pro_chars=topic.pro_chars,
        con_chars=topic.con_chars,
        outcome=topic.outcome,
        expected_outcome=private_fields.expected_outcome(ctx, topic),
        confidence=topic.confidence,
        tokens_input=topic.tokens_input or None,
        tokens_output=topic.tokens_output or None,
        decided_at=time(topic.decided_at) if topic.decided_at else None,
        verdict_schema=topic.verdict_schema_id,
        verdict=verdict.verdict_json if verdict else None,
        rationale=verdict.rationale if verdict else None,
        cancelled_reason=topic.cancelled_reason,
        pro_claim=topic.pro_claim,
        con_claim=topic.con_claim,
        summary=topic.summary,
        metadata=private_fields.metadata(ctx, topic),
        panel=debate.panel,
        pro_model=topic.pro_model,
        con_model=topic.con_model,
        pro_score=debate.pro_score,
        forfeit=debate.forfeit,
        speaking_order=topic.speaking_order if topic.format is Format.FORMAL else None,
        last_speaker=topic.last_speaker,
        token_budget=topic.token_budget,
        external_id=private_fields.external_id(ctx, topic),
    )


def _ballot(ballot: Ballot) -> BallotRow:
    return BallotRow(
        id=ballot.id,
        topic_id=ballot.topic_id,
        judge=ballot.judge_agent_id,
        judge_model=ballot.judge_model,
        seat=ballot.seat,
        outcome=ballot.outcome,
        confidence=ballot.confidence,
        tokens_input=ballot.tokens_input or None,
        tokens_output=ballot.tokens_output or None,
        cast_at=time(ballot.produced_at),
        verdict=ballot.verdict_json,
        rationale=ballot.rationale,
    )


def _stance(stance: Stance, credited_ids: list[str]) -> StanceRow:
    return StanceRow(
        id=stance.id,
        topic_id=stance.topic_id,
        agent_id=stance.agent_id,
        version=stance.version,
        position=stance.position,
        previous_position=stance.previous_position,
        declared_at=time(stance.declared_at),
        persuasive_argument_ids=credited_ids,
        reason=stance.reason,
        remaining_doubt=stance.remaining_doubt,
    )
