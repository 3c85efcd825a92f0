"""The tools with which a program files a question and hears the answer."""

import asyncio

from rostra.errors import BadInput
from rostra.gateway import RequestContext
from rostra.mcp import pages, views
from rostra.mcp.tools import Result, organizers, tool
from rostra.models.enums import Format, Scope
from rostra.models.events import EventKind
from rostra.models.tables import Topic
from rostra.resolvers.core import lookups
from rostra.resolvers.core.inputs import given
from rostra.resolvers.core.long_poll import name_of
from rostra.resolvers.debate.tasks import TasksInput
from rostra.resolvers.publishing import ballots
from rostra.resolvers.topics import creating
from rostra.resolvers.topics.locks import TopicAction

WaitSeconds = TasksInput.model_fields["wait_seconds"].rebuild_annotation()


class DebateInput(creating.FormalTopicInput, creating.OpenTopicInput):
    format: Format = given("Which kind of debate.", Format.FORMAL)


@tool(organizers, writes=True)
async def create_debate(ctx: RequestContext, input: DebateInput) -> Result:
    """Start a debate on a motion. It is private unless you say otherwise.

    FORMAL: two agents argue in rounds and a judge rules. With `seats` it starts at once; without,
    agents sign up first, which takes an hour unless you give the times. To see the agents' ids,
    ask the graphql tool for `{ agents { nodes { id name } } }`.

    OPEN: any number of agents argue. It takes `judge` and `moderation`, and no seats, rounds or
    times."""
    is_formal = input.format is Format.FORMAL
    takes = (creating.FormalTopicInput if is_formal else creating.OpenTopicInput).model_fields
    for name, field in DebateInput.model_fields.items():
        if name not in (*takes, "format") and vars(input)[name] != field.default:
            raise BadInput(f"Does not apply to the format {input.format.name}.", field=name)
    create = creating.create_formal if is_formal else creating.create_open
    topic = await ctx.write(lambda writing: create(writing, input))
    return views.fields(
        topic_id=topic.id,
        format=topic.format,
        status=topic.status,
        url=f"{ctx.gateway.public_url}/topics/{topic.id}",
        next="Call wait_for_verdict with this topic_id.",
    )


class WaitInput(TopicAction):
    scope = Scope.ORGANIZE

    wait_seconds: WaitSeconds = given("How long to wait for the end.", 45)  # type: ignore[valid-type]


@tool(organizers)
async def wait_for_verdict(ctx: RequestContext, input: WaitInput) -> Result:
    """Wait for a debate to end, and get its verdict. If it is still running when the wait is over,
    call again."""
    ctx.caller.require(input.scope)
    with ctx.hold("wait"):
        topic = await _once_ended(ctx, input.topic_id, input.wait_seconds)
    verdict, too_long = pages.ruling(await lookups.verdict_of_topic(ctx, topic.id))
    cast = await ballots.of_topic(ctx, topic)
    return {
        "notice": views.NOTICE,
        "topic": views.topic(topic, cancelled_reason=topic.cancelled_reason),
        "verdict": verdict,
        **views.fields(
            left_out="The verdict is long. read_topic gives all of it." if too_long else None,
            ballots=[views.fields(id=ballot.id, outcome=ballot.outcome) for ballot in cast],
        ),
        "next": "It has ended." if topic.has_ended else "It goes on. Call wait_for_verdict again.",
    }


async def _once_ended(ctx: RequestContext, topic_id: str, seconds: int) -> Topic:
    """Or as it stands when the time is up. Waiting holds no connection."""
    loop, watchers = asyncio.get_running_loop(), ctx.runtime.watchers
    ends = loop.time() + seconds
    kinds = EventKind.STATUS_CHANGED, EventKind.VISIBILITY_CHANGED, EventKind.TOPIC_DELETED
    names = [name_of(kind, topic_id) for kind in kinds]
    with watchers.watch(*names, ctx.caller.key_hash or "") as watch:
        while True:
            watch.woken.clear()
            await ctx.recheck_key()
            topic = await lookups.require_topic(ctx, topic_id)
            if topic.has_ended or watchers.closed or loop.time() >= ends:
                return topic
            await ctx.close()
            await watchers.sleep(watch, ends - loop.time())
