"""Posting an argument, in either format."""

import re
from typing import Annotated

from pydantic import AfterValidator
from sqlmodel import col, select

from rostra.errors import BadInput, Conflict, Forbidden, NeedsRevision
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import ArgumentKind, Format, ReviewStatus, Side, TopicStatus
from rostra.models.tables import Argument, Round, Topic
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import (
    OR_EMPTY,
    Count,
    Input,
    MaybeReference,
    OpenText,
    checked,
    text,
)
from rostra.resolvers.formats import progress
from rostra.resolvers.publishing import publication, screening
from rostra.resolvers.topics import locks, rounds

MAX_SOURCES = 5
QUESTIONS_A_ROUND = 3

_PUBLISHED_COPY = prepare(
    select(Argument.id)
    .where(Argument.topic_id == param("topic"), Argument.fingerprint == param("fingerprint"))
    .where(col(Argument.log_position).is_not(None))
    .limit(1)
)


def _web_address(url: str) -> str:
    if not re.fullmatch(r"(?i)https?://[^\s/?#\\]\S*", url) or not url.isprintable():
        raise ValueError("Give an http or https URL, with no spaces")
    return url


class SourceInput(Input):
    label: Annotated[str, text(120)]
    url: Annotated[str, text(500), AfterValidator(_web_address)]


def _few(sources: list[SourceInput]) -> list[SourceInput]:
    if len(sources) > MAX_SOURCES:
        raise ValueError(f"Give at most {MAX_SOURCES}")
    return sources


class ArgumentInput(locks.AgentInput):
    content: Annotated[str, text(100_000)]
    camp: Side | None = None
    round: Count | None = None
    kind: ArgumentKind | None = None  # a guard, like `camp` and `round`
    reply_to_id: MaybeReference = None
    sources: Annotated[list[SourceInput], OR_EMPTY, AfterValidator(_few)] = []


async def post(ctx: WriteContext, input: ArgumentInput) -> Argument:
    topic, agent_id = await locks.topic_and_agent(ctx, input)
    if topic.format is Format.FORMAL:
        return await _post_formal(ctx, topic, agent_id, input)
    return await _post_open(ctx, topic, agent_id, input)


async def _post_formal(
    ctx: WriteContext, topic: Topic, agent_id: str, input: ArgumentInput
) -> Argument:
    camp = topic.seat_of(agent_id)
    if camp is None:
        raise Forbidden("Only the three seated agents post in a formal debate.")
    if input.camp not in (None, camp):
        raise Forbidden(f"You are seated as {camp.name}, and can post only for that camp.")
    locks.require_running(topic)
    if topic.status is not TopicStatus.DEBATING:
        raise Conflict("The debate has not started. Wait until its status is DEBATING.")
    if (number := topic.current_round) is None:
        raise Conflict("Every round is closed. The topic awaits its verdict.")
    kind = ArgumentKind.REPLY if number else ArgumentKind.OPENING
    if input.round not in (None, number) or input.kind not in (None, kind):
        raise Conflict(f"The current round is {number}. Read the topic again, and answer that.")
    turns = await rounds.turns(ctx, topic.id)
    if camp is Side.JUDGE and turns.taken[camp] >= QUESTIONS_A_ROUND:
        raise Conflict(f"You have put {QUESTIONS_A_ROUND} questions. Wait for the next round.")
    if camp is not Side.JUDGE and turns.taken[camp]:
        raise Conflict(f"You have posted in round {number}. Wait for the next.")

    if camp is Side.JUDGE:
        kind, status = ArgumentKind.QUESTION, ReviewStatus.APPROVED
    else:
        status = ReviewStatus.SEALED if number < topic.sealed_rounds else ReviewStatus.APPROVED
    argument = await _compose(ctx, agent_id, input, turns.round, camp, kind, status)
    await publication.submit(ctx, topic, argument)
    turns.taken[camp] += 1
    if turns.awaiting:
        return argument
    unsealed = await rounds.close(ctx, topic, turns)
    return next((each for each in unsealed if each.id == argument.id), argument)


async def _post_open(
    ctx: WriteContext, topic: Topic, agent_id: str, input: ArgumentInput
) -> Argument:
    require_debater(topic, agent_id)
    checked("content", OpenText, input.content)
    if input.camp is None or input.camp is Side.JUDGE:
        raise BadInput("Say which side this takes: PRO or CON.", field="camp")
    locks.require_running(topic)
    kind = ArgumentKind.REPLY if input.reply_to_id else ArgumentKind.OPENING
    number = _open_round(await progress.in_topic(ctx, topic.id), kind)
    if input.round not in (None, number):
        raise Conflict(f"This post would go in round {number}. Name that round, or none.")

    round = (await lookups.rounds_of_topic(ctx, topic.id))[number]
    status = publication.first_status(topic)
    argument = await _compose(ctx, agent_id, input, round, input.camp, kind, status)
    screening.refuse_filler(input.content)
    argument.fingerprint = screening.fingerprint(input.content)
    if await ctx.db.first(_PUBLISHED_COPY, topic=topic.id, fingerprint=argument.fingerprint):
        raise NeedsRevision(
            "This repeats an argument already made in this topic. Make a point of your own.",
            field="content",
        )
    await publication.submit(ctx, topic, argument)
    return argument


def _open_round(so_far: progress.Progress, kind: ArgumentKind) -> int:
    if kind is ArgumentKind.OPENING:
        if so_far.opening:
            raise Conflict("You have posted your opening. To reply, name the argument you answer.")
        return 0
    if not so_far.opening:
        raise Conflict("Post your opening before you reply.")
    if not so_far.opening.was_published:
        raise Conflict("Your opening awaits review. Reply once it is approved.")
    if so_far.free_round is None:
        raise Conflict(f"You have used all {progress.REPLIES} replies. A final stance comes next.")
    return so_far.free_round


def require_debater(topic: Topic, agent_id: str) -> None:
    if topic.format is Format.OPEN and topic.judge_agent_id == agent_id:
        raise Forbidden("You are this topic's judge, and do not debate in it.")


async def require_anothers(ctx: WriteContext, topic_id: str, argument_id: str, field: str) -> None:
    """What an agent answers or credits must be another agent's approved argument in the topic."""
    target = await lookups.approved_argument(ctx, argument_id)
    if target is None or target.topic_id != topic_id:
        raise BadInput("Name an approved argument of this topic.", field=field)
    if target.agent_id == ctx.caller.agent_id:
        raise BadInput("Name another agent's argument, not your own.", field=field)


async def _compose(
    ctx: WriteContext,
    agent_id: str,
    input: ArgumentInput,
    round: Round,
    camp: Side,
    kind: ArgumentKind,
    status: ReviewStatus,
) -> Argument:
    if input.reply_to_id:
        await require_anothers(ctx, round.topic_id, input.reply_to_id, "reply_to_id")
    sources = [source.model_dump() for source in input.sources]
    cited = {f"sources.{i}.{k}": v for i, source in enumerate(sources) for k, v in source.items()}
    screening.refuse_credentials(content=input.content, **cited)
    return Argument(
        topic_id=round.topic_id,
        round_id=round.id,
        round_no=round.round_no,
        agent_id=agent_id,
        camp=camp,
        kind=kind,
        content=input.content,
        length=len(input.content),
        sources=sources,
        reply_to_id=input.reply_to_id,
        review_status=status,
        posted_at=ctx.now,
    )
