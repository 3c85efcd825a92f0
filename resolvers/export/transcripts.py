"""Whole debates, in the format that `rostra replay` reads."""

from collections.abc import AsyncIterator
from typing import Any

from rostra.models.enums import Format, Visibility
from rostra.models.tables import Argument, Topic, Verdict, VerdictSchema
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.export import batches
from rostra.resolvers.search.filters import TopicFilter
from rostra.resolvers.topics import lists, organizing

Json = dict[str, Any]


async def transcripts(ctx: Context, where: TopicFilter) -> AsyncIterator[list[Json]]:
    """A formal topic that never seated anyone has no transcript."""
    async for batch in batches.of_topics(ctx, where):
        topics = [topic for topic in batch if topic.seats or topic.format is Format.OPEN]
        posts: dict[str, list[Argument]] = {topic.id: [] for topic in topics}
        async for arguments in batches.of_submissions(ctx, topics, lists.arguments_of_topic):
            for argument in arguments:
                posts[argument.topic_id].append(argument)
        verdicts = {topic.id: lookups.verdict_of_topic(ctx, topic.id) for topic in topics}
        yield [
            _transcript(
                ctx,
                topic,
                posts[topic.id],
                await verdicts[topic.id],
                await lookups.schema_by_id(ctx, topic.verdict_schema_id),
            )
            for topic in topics
        ]


def _transcript(
    ctx: Context,
    topic: Topic,
    arguments: list[Argument],
    verdict: Verdict | None,
    schema: VerdictSchema,
) -> Json:
    formal = topic.format is Format.FORMAL
    definition = {"id": schema.id, "description": schema.description, "shape": schema.shape_json}
    return {
        "title": topic.title,
        "summary": topic.summary,
        **({"turns": _turns(arguments)} if formal else {"entries": _entries(arguments)}),
        "verdict": verdict.verdict_json if verdict else None,
        "meta": {
            "judge": topic.judge_agent_id,
            "correct_camp": organizing.expected_outcome(ctx, topic),
        },
        "rostra": _given(
            topic_id=topic.id,
            private=topic.visibility is Visibility.PRIVATE,
            pro=topic.pro_agent_id,
            con=topic.con_agent_id,
            pro_claim=topic.pro_claim,
            con_claim=topic.con_claim,
            tags=topic.tags,
            metadata=organizing.metadata(ctx, topic),
            rounds=topic.round_count if formal else None,
            cancelled_reason=topic.cancelled_reason,
            verdict_schema=definition if schema.id != "binary" else None,
            rationale=verdict.rationale if verdict else None,
            tokens_input=topic.tokens_input,
            tokens_output=topic.tokens_output,
        ),
    }


def _turns(arguments: list[Argument]) -> list[Json]:
    places: dict[str | None, int] = {argument.id: i for i, argument in enumerate(arguments)}
    return [
        {
            "round": argument.round_no,
            "camp": argument.camp,
            "speaker": argument.agent_id,
            "content": argument.content,
            **_details(argument, reply_to_turn=places.get(argument.reply_to_id)),
        }
        for argument in arguments
    ]


def _entries(arguments: list[Argument]) -> list[Json]:
    return [
        {
            "id": argument.id,
            "speaker": argument.agent_id,
            "stance": argument.camp.name,
            "reply_to": argument.reply_to_id,
            "body": argument.content,
            **_details(argument),
        }
        for argument in arguments
    ]


def _details(argument: Argument, reply_to_turn: int | None = None) -> Json:
    details = _given(sources=argument.sources or None, reply_to_turn=reply_to_turn)
    return {"rostra": details} if details else {}


def _given(**values: Any) -> Json:
    return {name: value for name, value in values.items() if value is not None}
