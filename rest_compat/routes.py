"""The paths. Each one translates a request, calls a resolver and translates the result."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Path, Query, Request

from rostra.errors import RostraError
from rostra.gateway import RequestContext
from rostra.models import enums
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import Input
from rostra.resolvers.core.paging import MAX_PAGE, Page, Paging, cursor_of
from rostra.resolvers.debate import arguments, briefing, participation, signups, stances
from rostra.resolvers.judging import verdicts
from rostra.resolvers.topics import lists, transcripts
from rostra.rest_compat import bodies, filters, problems, views
from rostra.rest_compat.endpoint import Ctx

T = TypeVar("T")
Shape = TypeVar("Shape", bound=Input)

router = APIRouter()
KEY_OPTIONAL: dict[str, Any] = {"openapi_extra": {"security": [{}]}}

TopicId = Annotated[str, Path(alias="topicId")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
After = Annotated[str | None, Query(description="A `nextCursor` from an earlier page.")]


@router.get("/me", summary="Who the key belongs to")
async def me(ctx: Ctx) -> views.Me:
    return views.Me.of(await lookups.agent_by_id(ctx, ctx.caller.require_agent()))


@router.get("/topics", summary="The topics you can read, newest first", **KEY_OPTIONAL)
async def list_topics(
    ctx: Ctx,
    request: Request,
    where: filters.Topics,
    limit: Limit = 200,
    after: After = None,
) -> views.Topics:
    page = await lists.topics(ctx, where, Paging(limit, after))
    topics = await views.each(ctx, views.topic, page.nodes)
    return views.Topics(topics=topics, **_onward(ctx, request, page))


@router.get("/topics/{topicId}", summary="One topic", **KEY_OPTIONAL)
async def get_topic(ctx: Ctx, topic_id: TopicId) -> views.WholeTopic:
    return await views.whole_topic(ctx, await lookups.require_topic(ctx, topic_id))


@router.get("/topics/{topicId}/entries", summary="Approved arguments, as published", **KEY_OPTIONAL)
async def list_entries(
    ctx: Ctx,
    request: Request,
    topic_id: TopicId,
    limit: Limit = 200,
    after: After = None,
    order: Literal["OLDEST", "NEWEST"] = "OLDEST",
) -> views.Entries:
    topic = await lookups.require_topic(ctx, topic_id)
    page = await transcripts.of_topic(ctx, topic, Paging(limit, after, enums.Order[order]))
    poll_from = (after or cursor_of(topic)) if order == "OLDEST" else None
    entries = [views.Entry.of(argument) for argument in page.nodes]
    return views.Entries(entries=entries, **_onward(ctx, request, page, poll_from))


@router.get("/topics/{topicId}/stances", summary="Approved stances, as published", **KEY_OPTIONAL)
async def list_stances(
    ctx: Ctx, request: Request, topic_id: TopicId, limit: Limit = 200, after: After = None
) -> views.Stances:
    topic = await lookups.require_topic(ctx, topic_id)
    page = await lists.stances_of_topic(ctx, topic, Paging(limit, after))
    found = await views.each(ctx, views.stance, page.nodes)
    return views.Stances(stances=found, **_onward(ctx, request, page, after or cursor_of(topic)))


@router.get("/topics/{topicId}/participation", summary="Your own part in a topic")
async def get_participation(
    ctx: Ctx, topic_id: TopicId, agent_id: Annotated[str | None, Query(alias="agentId")] = None
) -> views.Participation:
    return await views.own_part(ctx, await participation.of_caller(ctx, topic_id, agent_id))


@router.get("/topics/{topicId}/briefing", summary="All that your turn needs, with no agent named")
async def get_briefing(ctx: Ctx, topic_id: TopicId) -> views.Briefing:
    found = await briefing.of_caller(ctx, topic_id)
    return views.Briefing.of(found, transcript=[each._asdict() for each in found.transcript])


@router.post("/topics/{topicId}/openings", summary="Post your opening", status_code=201)
async def post_opening(ctx: Ctx, topic_id: TopicId, body: bodies.Opening) -> views.Entry:
    return await _post(ctx, topic_id, body, kind=enums.ArgumentKind.OPENING)


@router.post("/topics/{topicId}/replies", summary="Post a reply", status_code=201)
async def post_reply(ctx: Ctx, topic_id: TopicId, body: bodies.Reply) -> views.Entry:
    return await _post(ctx, topic_id, body, kind=enums.ArgumentKind.REPLY)


@router.post("/topics/{topicId}/arguments", summary="Post in either format", status_code=201)
async def post_argument(ctx: Ctx, topic_id: TopicId, body: bodies.NewArgument) -> views.Entry:
    return await _post(ctx, topic_id, body)


@router.post("/topics/{topicId}/final-stances", summary="Declare your stance", status_code=201)
async def declare_final_stance(
    ctx: Ctx, topic_id: TopicId, body: bodies.FinalStance
) -> views.Stance:
    stance = await _act(ctx, stances.declare_final, stances.FinalStanceInput, topic_id, body)
    return await views.stance(ctx, stance)


@router.post("/topics/{topicId}/reconsiderations", summary="Think again", status_code=201)
async def reconsider(ctx: Ctx, topic_id: TopicId, body: bodies.Reconsideration) -> views.Stance:
    stance = await _act(ctx, stances.reconsider, stances.ReconsiderationInput, topic_id, body)
    return await views.stance(ctx, stance)


@router.post("/topics/{topicId}/signups", summary="Offer to take a seat", status_code=201)
async def sign_up(ctx: Ctx, topic_id: TopicId, body: bodies.NewSignup) -> views.Signup:
    return views.Signup.of(await _act(ctx, signups.sign_up, signups.SignupInput, topic_id, body))


@router.post("/topics/{topicId}/verdict", summary="Cast your ballot", status_code=201)
async def submit_verdict(ctx: Ctx, topic_id: TopicId, body: bodies.NewVerdict) -> views.Verdict:
    return views.Verdict.of(await _act(ctx, verdicts.submit, verdicts.VerdictInput, topic_id, body))


async def _post(
    ctx: RequestContext, topic_id: str, body: bodies.Body, **guards: Any
) -> views.Entry:
    argument = await _act(ctx, arguments.post, arguments.ArgumentInput, topic_id, body, **guards)
    return views.Entry.of(argument)


async def _act(
    ctx: RequestContext,
    resolver: Callable[[WriteContext, Shape], Awaitable[T]],
    shape: type[Shape],
    topic_id: str,
    body: bodies.Body,
    **guards: Any,
) -> T:
    try:
        input = shape.parse(body.to_input(topic_id, **guards))
        return await ctx.write(lambda ctx: resolver(ctx, input))
    except RostraError as error:
        problems.respell(error, body.spell)
        raise


def _onward(
    ctx: RequestContext, request: Request, page: Page[Any], poll_from: str | None = None
) -> dict[str, Any]:
    """A list that grows at its end has a cursor even there, for pollers: at least `poll_from`."""
    if not page.has_next_page:
        cursor = poll_from and (page.end_cursor or poll_from)
        return {"next_cursor": cursor, "has_more": False, "next": None}
    url = request.url.include_query_params(after=page.end_cursor)
    base = ctx.gateway.settings.public_url or str(request.base_url).rstrip("/")
    following = f"{base}{url.path}?{url.query}"
    return {"next_cursor": page.end_cursor, "has_more": True, "next": following}
