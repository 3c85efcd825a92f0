"""Where an agent stands on an open topic after the debate, and when it may think again."""

from typing import Annotated

from rostra.errors import Conflict
from rostra.models.enums import Format, Position
from rostra.models.tables import Credit, Stance, Topic
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import (
    OR_ABSENT,
    OR_EMPTY,
    OpenText,
    Reference,
    distinct,
    given,
    text,
)
from rostra.resolvers.debate import arguments
from rostra.resolvers.formats import open_topics, progress
from rostra.resolvers.formats.turns import refusal_if_ended, require
from rostra.resolvers.publishing import publication, screening
from rostra.resolvers.topics import locks


class FinalStanceInput(locks.AgentInput):
    """Where an agent stands after its three replies."""

    position: Position = given("Where you now stand.")
    reason: Annotated[Annotated[str, text(4000)] | None, OR_ABSENT] = given(
        "Why you moved or stayed.", None
    )
    remaining_doubt: Annotated[Annotated[str, text(1000)] | None, OR_ABSENT] = given(
        "What you are still unsure of.", None
    )
    persuasive_argument_ids: Annotated[list[Reference], OR_EMPTY, distinct(3)] = given(
        "Arguments by others that moved you.", []
    )


class ReconsiderationInput(FinalStanceInput):
    """A later stance."""

    reason: OpenText = given("Why you moved or stayed.")


async def declare_final(ctx: WriteContext, input: FinalStanceInput) -> Stance:
    topic, so_far = await _begin(ctx, input)
    require(open_topics.refusal_to_conclude(so_far))
    assert so_far.opening, "there are no replies without one"
    return await _declare(ctx, topic, input, 1, previous=Position(so_far.opening.camp))


async def reconsider(ctx: WriteContext, input: ReconsiderationInput) -> Stance:
    topic, so_far = await _begin(ctx, input)
    require(await open_topics.refusal_to_reconsider(ctx, so_far))
    latest = so_far.stances[-1]
    return await _declare(ctx, topic, input, latest.version + 1, previous=latest.position)


async def _begin(ctx: WriteContext, input: FinalStanceInput) -> tuple[Topic, progress.Progress]:
    topic, _ = await locks.topic_and_agent(ctx, input)
    if topic.format is Format.FORMAL:
        raise Conflict("Stances belong to open topics. A formal debate ends with its verdict.")
    open_topics.require_debater(ctx, topic)
    require(refusal_if_ended(topic))
    return topic, await progress.in_topic(ctx, topic.id)


async def _declare(
    ctx: WriteContext, topic: Topic, input: FinalStanceInput, version: int, previous: Position
) -> Stance:
    for argument_id in input.persuasive_argument_ids:
        await arguments.require_anothers(ctx, topic.id, argument_id, "persuasive_argument_ids")
    screening.refuse_credentials(reason=input.reason, remaining_doubt=input.remaining_doubt)
    if isinstance(input, ReconsiderationInput):
        screening.refuse_filler(input.reason, "reason")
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
