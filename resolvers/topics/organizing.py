"""What an organizer does to a topic that exists, and what only system keys read of it."""

from datetime import datetime
from typing import Any, NamedTuple

from rostra.errors import Conflict
from rostra.models.enums import Format, Moderation, Outcome, Scope, TopicStatus, Visibility
from rostra.models.events import EventKind
from rostra.models.tables import Topic
from rostra.resolvers.core import members
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import Line, checked
from rostra.resolvers.topics import lifecycle, locks, rounds
from rostra.resolvers.topics.creating import Invitees


async def advance(
    ctx: WriteContext, topic_id: str, from_status: TopicStatus | None, from_round: int | None
) -> Topic:
    topic = await locks.topic_with(ctx, topic_id, Scope.ORGANIZE)
    locks.require_running(topic)
    if topic.format is Format.OPEN:
        raise Conflict("An open topic has no steps. It ends with a verdict, or when cancelled.")
    if from_status not in (None, topic.status):
        raise Conflict(f"The topic's status is now {topic.status.name}. Read it again.")
    if from_round not in (None, topic.current_round):
        now = "none" if topic.current_round is None else topic.current_round
        raise Conflict(f"The current round is now {now}. Read the topic again.")
    if rounds.awaits_verdict(topic):
        raise Conflict("Every round is closed. Only the judge's verdict can complete the topic.")
    await lifecycle.step(ctx, topic)
    return topic


async def cancel(ctx: WriteContext, topic_id: str, reason: str) -> Topic:
    checked("reason", Line, reason)
    topic = await locks.topic_with(ctx, topic_id, Scope.ORGANIZE)
    locks.require_running(topic)
    await lifecycle.cancel(ctx, topic, reason)
    return topic


async def set_visibility(ctx: WriteContext, topic_id: str, visibility: Visibility) -> Topic:
    topic = await locks.topic_with(ctx, topic_id, Scope.ORGANIZE)
    if topic.visibility is not visibility:
        ctx.db.update(
            topic,
            visibility=visibility,
            visibility_changed_by=ctx.caller.system_key,
            visibility_changed_at=ctx.now,
            updated_at=ctx.now,
        )
        ctx.emit(EventKind.VISIBILITY_CHANGED, topic, visibility)
    return topic


async def set_moderation(ctx: WriteContext, topic_id: str, moderation: Moderation) -> Topic:
    topic = await locks.topic_with(ctx, topic_id, Scope.ORGANIZE)
    if topic.format is Format.FORMAL and moderation is Moderation.MANUAL:
        raise Conflict("Only open topics hold posts for review. Take a formal post down instead.")
    ctx.db.update(topic, moderation=moderation, updated_at=ctx.now)
    ctx.emit(EventKind.TOPIC_TOUCHED, topic)
    return topic


async def invite(ctx: WriteContext, topic_id: str, agent_ids: list[str]) -> Topic:
    agent_ids = checked("agent_ids", Invitees, agent_ids)
    topic = await locks.topic_with(ctx, topic_id, Scope.ORGANIZE)
    await members.require_usable(ctx, [("agent_ids", agent_id) for agent_id in agent_ids])
    await members.join(ctx, topic, agent_ids)
    return topic


class Audit(NamedTuple):
    created_by: str | None
    on_behalf_of: str | None
    visibility_changed_by: str | None
    visibility_changed_at: datetime | None


def audit(ctx: Context, topic: Topic) -> Audit | None:
    if not ctx.caller.is_system:
        return None
    changed = (topic.visibility_changed_by, topic.visibility_changed_at)
    return Audit(topic.created_by, topic.creator_user_id, *changed)


def metadata(ctx: Context, topic: Topic) -> Any:
    return topic.metadata_json if ctx.caller.is_system else None


def expected_outcome(ctx: Context, topic: Topic) -> Outcome | None:
    return topic.expected_outcome if ctx.caller.is_system else None
