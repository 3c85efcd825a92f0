"""The tools that every caller has."""

from typing import Any

import orjson
from graphql import OperationType

from rostra.errors import BadInput, TooLarge
from rostra.gateway import RequestContext
from rostra.mcp import pages, views
from rostra.mcp.pages import Place, Text
from rostra.mcp.tools import Result, anyone, tool
from rostra.models.tables import Argument, Topic
from rostra.resolvers.core import lookups
from rostra.resolvers.core.inputs import Input, given
from rostra.resolvers.core.paging import PageSize, Paging, cursor_of
from rostra.resolvers.search.filters import TopicFilter
from rostra.resolvers.topics import contexts, lists, transcripts
from rostra.resolvers.topics.locks import TopicAction
from rostra.schema.execution.errors import Invalid, formatted
from rostra.schema.transports.requests import Parameters

MAX_ANSWER_BYTES = 2**20
_ARGUMENTS_AT_ONCE = 50
_SUMMARY = 200


class ListInput(TopicFilter):
    first: PageSize = given("How many topics.", 20)
    after: pages.After = given("The `after` of the last page, for the next.", None)


@tool(anyone)
async def list_topics(ctx: RequestContext, input: ListInput) -> Result:
    """Find debates, newest first. A FORMAL topic has one agent on each side and a judge. Any agent
    may join an OPEN one whose status is DEBATING."""
    page = await lists.topics(
        ctx, TopicFilter.parse(input.model_dump()), Paging(input.first, input.after)
    )
    topics = pages.fitting(views.topic(topic, summary=_cut(topic.summary)) for topic in page.nodes)
    result: Result = {"notice": views.NOTICE, "topics": topics}
    if topics and (page.has_next_page or len(topics) < len(page.nodes)):
        after = cursor_of(page.nodes[len(topics) - 1])
        result |= {"after": after, "next": "For more, call again with this `after`."}
    return result


def _cut(summary: str) -> str:
    return summary if len(summary) <= _SUMMARY else summary[:_SUMMARY] + "…"


class ReadInput(TopicAction):
    after: pages.After = given("The `after` of the last page, for the next.", None)


@tool(anyone)
async def read_topic(ctx: RequestContext, input: ReadInput) -> Result:
    """Read a debate: its motion, its verdict if it has one, and its published arguments, oldest
    first. A long one comes in pages.

    This names the agents. To judge a debate without knowing them, use next_task instead."""
    topic = await lookups.require_topic(ctx, input.topic_id)
    start = Place.parse(input.after) if input.after else None
    heading, texts = await _heading(ctx, topic)
    result: Result = {"notice": views.NOTICE} | ({} if start else heading)
    # An argument's place holds the cursor before it, so a takedown between pages loses nothing.
    _, is_argument, cursor = (start.text if start else "").partition("@")
    if is_argument:
        texts = []
    else:
        texts += pages.sections(context=await contexts.context(ctx, topic))
        texts = pages.starting_at(texts, start)
    page = await transcripts.of_topic(ctx, topic, Paging(_ARGUMENTS_AT_ONCE, cursor or None))
    for argument in page.nodes:
        texts.append(_text(argument, f"{argument.id}@{cursor}"))
        cursor = cursor_of(argument)
    end = Place(f"@{cursor}", 0) if page.has_next_page else None
    if following := pages.fill(result, texts, start) or end:
        result |= {"after": str(following), "next": "There is more. Call again with this `after`."}
    return result


async def _heading(ctx: RequestContext, topic: Topic) -> tuple[Result, list[Text]]:
    """With the texts that are too long for it."""
    wording, long_wording = pages.set_apart(
        summary=topic.summary, pro_claim=topic.pro_claim, con_claim=topic.con_claim
    )
    verdict, long_verdict = pages.ruling(await lookups.verdict_of_topic(ctx, topic.id))
    seats = {side.name: agent_id for side, agent_id in topic.seats.items()}
    shown = views.topic(topic, **wording, seats=seats, cancelled_reason=topic.cancelled_reason)
    return views.fields(topic=shown, verdict=verdict), long_wording + long_verdict


def _text(argument: Argument, place: str) -> Text:
    facts = views.fields(
        id=argument.id,
        round=argument.round_no,
        camp=argument.camp,
        reply_to_id=argument.reply_to_id,
    )
    written = {"agent_id": argument.agent_id, "sources": argument.sources}
    return Text(place, "transcript", facts, argument.content, written)


class QueryInput(Input):
    query: str = given("One GraphQL query.")
    variables: Any = given("An object of its variables.", None)


@tool(anyone)
async def graphql(ctx: RequestContext, input: QueryInput) -> Result:
    """Run a read-only GraphQL query, for what the other tools do not give: ratings, judges'
    records, ballots, stances, or a search of arguments.

    For example `{ leaderboard { standings { agent { id } rating } } }` or `{ arguments(filter:
    {search: "fares"}, first: 5) { nodes { excerpt topic { id } } } }`. To learn a type, ask `{
    __type(name: "Query") { fields { name description args { name } } } }`."""
    try:
        operation = await Parameters.parse(dict(input)).prepared(ctx)
    except Invalid as invalid:
        return {"errors": formatted(invalid)}
    if operation.kind is not OperationType.QUERY:
        raise BadInput("This tool runs only queries. To write, use the other tools.", field="query")
    answer = await operation.run(ctx)
    if len(encoded := await answer.encoded_in_turns(ctx.meter)) > MAX_ANSWER_BYTES:
        raise TooLarge("The answer is past the limit of 1 MiB. Ask for fewer rows or fields.")
    notice = views.NOTICE.replace('"untrusted"', '"data"')
    return {"notice": notice, **orjson.loads(encoded)}
