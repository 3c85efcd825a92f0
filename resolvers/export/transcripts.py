"""Whole debates, in the format that `rostra replay` reads."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable
from typing import Any

from sqlmodel import select

from rostra.models.engine.statements import among, prepare
from rostra.models.enums import Format, Visibility
from rostra.models.tables import Ballot, Topic, TopicContext
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.export import batches, debates
from rostra.resolvers.export.debates import Debate
from rostra.resolvers.export.formats import json_items
from rostra.resolvers.export.parts import ARGUMENTS, BALLOTS, ArgumentRow, Parts, R
from rostra.resolvers.search.filters import TopicFilter
from rostra.resolvers.topics import contexts, private_fields

Json = dict[str, Any]

_SIZE = (
    debates.SIZE
    + debates.size_beside(TopicContext.topic_id, TopicContext.context, TopicContext.debater_context)
    + ARGUMENTS.size
    + BALLOTS.size
)
_WITH_CONTEXT = prepare(select(TopicContext.topic_id).where(among(TopicContext.topic_id, "ids")))


class _Line:
    """A transcript, written as its start, its posts, its middle, its ballots and its end."""

    END = b"]}}\n"

    def __init__(self, ctx: Context, debate: Debate, details: Json) -> None:
        topic, verdict = debate.topic, debate.verdict
        self._is_formal = topic.format is Format.FORMAL
        self._turns: dict[str | None, int] = {}
        self._decided = (verdict and verdict.log_position) or 0
        start: Json = {
            "title": topic.title,
            "summary": topic.summary,
            "verdict": verdict.verdict_json if verdict else None,
            "rostra": details,
            "turns" if self._is_formal else "entries": [],
        }
        truth = private_fields.expected_outcome(ctx, topic)
        meta: Json = {"judge": topic.judge_agent_id, "correct_camp": truth, "ballots": []}
        self.start = json_items([start]).removesuffix(b"]}")
        self.middle = b'],"meta":' + json_items([meta]).removesuffix(b"]}")

    def posts(self, arguments: list[ArgumentRow]) -> bytes:
        return json_items(map(self._turn if self._is_formal else _entry, arguments))

    def ballots(self, ballots: list[Ballot]) -> bytes:
        return json_items(map(self._ballot, ballots))

    def _turn(self, argument: ArgumentRow) -> Json:
        self._turns.setdefault(argument.id, len(self._turns))
        return {
            "round": argument.round,
            "camp": argument.camp,
            "speaker": argument.agent_id,
            "content": argument.content,
            **_of_post(argument, reply_to_turn=self._turns.get(argument.reply_to_id)),
        }

    def _ballot(self, ballot: Ballot) -> Json:
        return {
            "judge": ballot.judge_agent_id,
            "decision": ballot.outcome,
            "confidence": ballot.confidence,
            "rostra": _given(
                value=ballot.verdict_json,
                rationale=ballot.rationale,
                tokens_input=ballot.tokens_input or None,
                tokens_output=ballot.tokens_output or None,
                model=ballot.judge_model,
                late=(ballot.log_position or 0) > self._decided or None,
            ),
        }


def transcripts(ctx: Context, where: TopicFilter) -> AsyncGenerator[bytes]:
    async def write(ctx: Context, ids: list[str]) -> bytes:
        lines = await _lines(ctx, ids)
        posts, ballots = await ARGUMENTS.of_topics(ctx, ids), await BALLOTS.of_topics(ctx, ids)
        return b"".join(
            line.start + line.posts(posts[id]) + line.middle + line.ballots(ballots[id]) + line.END
            for id, line in lines.items()
        )

    async def write_large(id: str) -> AsyncIterator[bytes]:
        async def begin() -> _Line | None:
            return (await _lines(ctx, [id])).get(id) if await lookups.topic_by_id(ctx, id) else None

        if line := await batches.in_snapshot(ctx, begin):
            yield line.start
            async for piece in _items(ctx, id, ARGUMENTS, line.posts):
                yield piece
            yield line.middle
            async for piece in _items(ctx, id, BALLOTS, line.ballots):
                yield piece
            yield line.END

    return batches.walk(ctx, where, _SIZE, write, write_large)


async def _items(
    ctx: Context, topic_id: str, parts: Parts[R], write: Callable[[list[R]], bytes]
) -> AsyncIterator[bytes]:
    async def write_page(rows: list[R]) -> bytes:
        return write(rows)

    between = b""
    async for piece in parts.pages(ctx, topic_id, write_page):
        yield between + piece
        between = b","


async def _lines(ctx: Context, ids: list[str]) -> dict[str, _Line]:
    """A formal topic that never seated anyone has no transcript."""
    held = [
        d for d in await debates.read(ctx, ids) if d.topic.seats or d.topic.format is Format.OPEN
    ]
    with_context = set(await ctx.db.all(_WITH_CONTEXT, ids=ids))
    topics = [debate.topic for debate in held if debate.topic.id in with_context]
    texts = {topic.id: ctx.start(_contexts(ctx, topic)) for topic in topics}
    lines = {}
    for debate in held:
        id, details = debate.topic.id, await _details(ctx, debate)
        lines[id] = _Line(ctx, debate, details | await texts[id] if id in texts else details)
    return lines


async def _contexts(ctx: Context, topic: Topic) -> Json:
    return _given(
        context=await contexts.context(ctx, topic),
        debater_context=await contexts.debater_context(ctx, topic),
    )


async def _details(ctx: Context, debate: Debate) -> Json:
    topic, verdict = debate.topic, debate.verdict
    formal = topic.format is Format.FORMAL
    schema = await lookups.schema_by_id(ctx, topic.verdict_schema_id)
    definition = {"id": schema.id, "description": schema.description, "shape": schema.shape_json}
    seated = [(topic.pro_agent_id, topic.pro_model), (topic.con_agent_id, topic.con_model)]
    seated += [(judge.agent_id, judge.model) for judge in debate.judges]
    return _given(
        topic_id=topic.id,
        private=topic.visibility is Visibility.PRIVATE,
        pro=topic.pro_agent_id,
        con=topic.con_agent_id,
        panel=debate.panel or None,
        models={agent_id: model for agent_id, model in seated if model} or None,
        pro_claim=topic.pro_claim,
        con_claim=topic.con_claim,
        tags=topic.tags,
        metadata=private_fields.metadata(ctx, topic),
        rounds=topic.round_count if formal else None,
        speaking_order=topic.speaking_order if formal else None,
        token_budget=topic.token_budget,
        forfeit=debate.forfeit,
        cancelled_reason=topic.cancelled_reason,
        verdict_schema=definition if schema.id != "binary" else None,
        rationale=verdict.rationale if verdict else None,
        tokens_input=verdict.tokens_input if verdict else 0,
        tokens_output=verdict.tokens_output if verdict else 0,
    )


def _entry(argument: ArgumentRow) -> Json:
    return {
        "id": argument.id,
        "speaker": argument.agent_id,
        "stance": argument.camp.upper(),
        "reply_to": argument.reply_to_id,
        "body": argument.content,
        **_of_post(argument),
    }


def _of_post(argument: ArgumentRow, reply_to_turn: int | None = None) -> Json:
    details = _given(
        sources=argument.sources or None,
        reply_to_turn=reply_to_turn,
        tokens_input=argument.tokens_input,
        tokens_output=argument.tokens_output,
    )
    return {"rostra": details} if details else {}


def _given(**values: Any) -> Json:
    return {name: value for name, value in values.items() if value is not None}
