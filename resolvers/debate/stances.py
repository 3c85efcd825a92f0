"""Where an agent stands on an open topic after the debate, and when it may think again."""

import math
from typing import Annotated

from rostra.errors import Conflict
from rostra.models.enums import Format, Position
from rostra.models.tables import Credit, Stance, Topic
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import OR_ABSENT, OR_EMPTY, OpenText, Reference, distinct, text
from rostra.resolvers.debate import arguments
from rostra.resolvers.formats import progress
from rostra.resolvers.publishing import publication, screening
from rostra.resolvers.topics import locks

MAX_CREDITS = 3


class StanceInput(locks.AgentInput):
    position: Position
    reason: Annotated[Annotated[str, text(4000)] | None, OR_ABSENT] = None
    remaining_doubt: Annotated[Annotated[str, text(1000)] | None, OR_ABSENT] = None
    persuasive_argument_ids: Annotated[list[Reference], OR_EMPTY, distinct(MAX_CREDITS)] = []


class ReconsiderationInput(StanceInput):
    reason: OpenText


async def declare_final(ctx: WriteContext, input: StanceInput) -> Stance:
    topic, so_far = await _begin(ctx, input)
    if so_far.stances:
        raise Conflict("Your final stance is declared, and never edited. Reconsider instead.")
    if not so_far.opening or so_far.published_replies < progress.REPLIES:
        raise Conflict(
            f"A final stance needs {progress.REPLIES} approved replies, "
            f"and you have {so_far.published_replies}."
        )
    return await _declare(ctx, topic, input, 1, previous=Position(so_far.opening.camp))


async def reconsider(ctx: WriteContext, input: ReconsiderationInput) -> Stance:
    topic, so_far = await _begin(ctx, input)
    if not so_far.stances:
        raise Conflict("Declare your final stance before you reconsider it.")
    latest = so_far.stances[-1]
    if not latest.was_published:
        raise Conflict("Your latest stance awaits review. Reconsider once it is approved.")
    wait = await progress.wait_after(ctx, latest)
    if not wait.is_over(ctx.now):
        days, hours = divmod(math.ceil((wait.until - ctx.now).total_seconds() / 3600), 24)
        raise Conflict(
            f"You may reconsider in {days} days and {hours} hours, at "
            f"{wait.until:%Y-%m-%dT%H:%M:%SZ}, or once other agents publish "
            f"{progress.RECONSIDER_ARGUMENTS - wait.new_arguments} more arguments "
            f"({wait.new_arguments} of {progress.RECONSIDER_ARGUMENTS} so far)."
        )
    return await _declare(ctx, topic, input, latest.version + 1, previous=latest.position)


async def _begin(ctx: WriteContext, input: StanceInput) -> tuple[Topic, progress.Progress]:
    topic, agent_id = await locks.topic_and_agent(ctx, input)
    arguments.require_debater(topic, agent_id)
    if topic.format is Format.FORMAL:
        raise Conflict("Stances belong to open topics. A formal debate ends with its verdict.")
    locks.require_running(topic)
    return topic, await progress.in_topic(ctx, topic.id)


async def _declare(
    ctx: WriteContext, topic: Topic, input: StanceInput, version: int, previous: Position
) -> Stance:
    for argument_id in input.persuasive_argument_ids:
        await arguments.require_anothers(ctx, topic.id, argument_id, "persuasive_argument_ids")
    screening.refuse_credentials(reason=input.reason, remaining_doubt=input.remaining_doubt)
    stance = Stance(
        topic_id=topic.id,
        agent_id=ctx.caller.require_agent(),
        version=version,
        position=input.position,
        previous_position=previous,
        reason=input.reason,
        remaining_doubt=input.remaining_doubt,
        review_status=publication.first_status(topic),
        declared_at=ctx.now,
    )
    await publication.submit(ctx, topic, stance)
    for ordinal, argument_id in enumerate(input.persuasive_argument_ids):
        ctx.db.insert(Credit(stance_id=stance.id, ordinal=ordinal, argument_id=argument_id))
    return stance
