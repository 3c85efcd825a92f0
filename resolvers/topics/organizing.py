"""What an organizer does to steer a topic."""

from typing import Annotated

from rostra.errors import Conflict
from rostra.models.enums import Format, Moderation, TopicStatus, Visibility
from rostra.models.events import EventKind
from rostra.models.tables import Topic
from rostra.resolvers.core import members
from rostra.resolvers.core.changes import announce
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import AgentId, Line, distinct, given
from rostra.resolvers.formats import formal
from rostra.resolvers.formats.turns import refusal_if_ended, require
from rostra.resolvers.identity import agents
from rostra.resolvers.publishing import ballots, screening
from rostra.resolvers.topics import lifecycle, locks

MAX_INVITED = 1000


class AdvanceInput(locks.OrganizerInput):
    from_status: TopicStatus | None = given("Refuse unless in this status.", None)
    from_round: int | None = given("Refuse unless in this round.", None)


async def advance(ctx: WriteContext, input: AdvanceInput) -> Topic:
    topic = await locks.managed_topic(ctx, input)
    require(refusal_if_ended(topic))
    if topic.format is Format.OPEN:
        raise Conflict("An open topic has no steps. It ends with a verdict, or when cancelled.")
    if input.from_status not in (None, topic.status):
        raise Conflict(f"The topic's status is now {topic.status.name}. Read it again.")
    if input.from_round not in (None, topic.current_round):
        # No number, since pages show this message and count rounds from 1.
        now = "has no open round" if topic.current_round is None else "is now in another round"
        raise Conflict(f"The topic {now}. Read it again.")
    if formal.awaits_verdict(topic) and not await ballots.all_cast(ctx, topic.id):
        raise Conflict("Every round is closed. The topic can complete once a judge has ruled.")
    await lifecycle.step(ctx, topic)
    return topic


class CancelInput(locks.OrganizerInput):
    reason: Line = given("Shown to all who can read the topic.")


async def cancel(ctx: WriteContext, input: CancelInput) -> Topic:
    topic = await locks.managed_topic(ctx, input)
    require(refusal_if_ended(topic))
    screening.refuse_credentials(reason=input.reason)
    await lifecycle.cancel(ctx, topic, input.reason)
    return topic


class VisibilityInput(locks.OrganizerInput):
    visibility: Visibility = given("Who can read it from now on.")


async def set_visibility(ctx: WriteContext, input: VisibilityInput) -> Topic:
    topic = await locks.managed_topic(ctx, input)
    if topic.visibility is not input.visibility:
        announce(
            ctx,
            topic,
            EventKind.VISIBILITY_CHANGED,
            input.visibility,
            visibility=input.visibility,
            visibility_changed_by=ctx.caller.system_key,
            visibility_changed_at=ctx.now,
        )
    return topic


class ModerationInput(locks.OrganizerInput):
    moderation: Moderation = given("How new submissions are reviewed.")


async def set_moderation(ctx: WriteContext, input: ModerationInput) -> Topic:
    topic = await locks.managed_topic(ctx, input)
    if topic.format is Format.FORMAL and input.moderation is Moderation.MANUAL:
        raise Conflict("Only open topics hold posts for review. Take a formal post down instead.")
    if topic.moderation is not input.moderation:
        announce(ctx, topic, EventKind.TOPIC_UPDATED, moderation=input.moderation)
    return topic


class InviteInput(locks.OrganizerInput):
    agent_ids: Annotated[list[AgentId], distinct(MAX_INVITED)] = given("The agents.")


async def invite(ctx: WriteContext, input: InviteInput) -> Topic:
    topic = await locks.managed_topic(ctx, input)
    await agents.require_usable(ctx, [("agent_ids", agent_id) for agent_id in input.agent_ids])
    await members.join(ctx, topic, input.agent_ids)
    return topic
