"""Changing a topic's wording and times."""

from datetime import datetime
from typing import Any

import orjson
import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import BadInput, Conflict
from rostra.models.engine import log
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import Format, TopicStatus
from rostra.models.events import EventKind
from rostra.models.tables import Argument, Event, Topic, TopicTag
from rostra.resolvers.core import lookups
from rostra.resolvers.core.changes import announce
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import Line, Prose, Storable, given
from rostra.resolvers.formats import formal
from rostra.resolvers.search import index
from rostra.resolvers.topics import contexts, locks, rounds, schedule, wording

_WORDS = {"title", "summary", "pro_claim", "con_claim"}
_NOTES = {"tags": "tags", "metadata": "metadata_json", "expected_outcome": "expected_outcome"}
_CONTEXTS = {"context", "debater_context"}

_UNTAG = prepare(sa.delete(TopicTag).where(col(TopicTag.topic_id) == param("topic")))
_UPDATED_AFTER = prepare(
    select(Event.position)
    .where(Event.topic_id == param("topic"), col(Event.position) > param("position"))
    .where(Event.kind == EventKind.TOPIC_UPDATED)
    .limit(1)
)
_ANY_PUBLISHED = prepare(
    select(Argument.id)
    .where(Argument.topic_id == param("topic"), col(Argument.log_position).is_not(None))
    .limit(1)
)


class TopicChanges(schedule.Times, wording.FormalWording):
    """What to change. A field that is left out stays as it is, and null clears an optional one."""

    partial = True

    title: Line = given("The motion.", None)
    summary: Prose = given("The background, in Markdown.", None)


class UpdateInput(locks.OrganizerInput):
    changes: TopicChanges = given("What to change.")
    from_cursor: Storable | None = given(
        "Refuse with CONFLICT if the topic has been updated since this `cursor` was read.", None
    )


async def update(ctx: WriteContext, input: UpdateInput) -> Topic:
    topic, asked = await locks.managed_topic(ctx, input), input.changes
    if input.from_cursor is not None:
        await _require_unchanged(ctx, topic, input.from_cursor)
    if asked.debater_context and topic.format is Format.OPEN:
        raise Conflict(
            "Only a formal debate has debaters to give this to.", field="debater_context"
        )
    times = schedule.moves(topic, asked, ctx.now)
    wording.refuse_credentials(asked)

    sent = {name: getattr(asked, name) for name in sorted(asked.model_fields_set)}
    columns = {_NOTES.get(n, n): v for n, v in sent.items() if n in _WORDS or n in _NOTES}
    changes: dict[str, Any] = {n: v for n, v in columns.items() if _differs(v, getattr(topic, n))}
    texts = {name: value for name, value in sent.items() if name in _CONTEXTS}
    if await contexts.change(ctx, topic, **texts) or changes.keys() & _WORDS:
        changes["reworded_at"] = ctx.now
        if await ctx.db.first(_ANY_PUBLISHED, topic=topic.id):
            changes["edited_at"] = ctx.now
    if not changes and not times:
        return topic

    changes.update(times)
    announce(ctx, topic, EventKind.TOPIC_UPDATED, **changes)
    if "tags" in changes:
        ctx.db.execute(_UNTAG, topic=topic.id)
        for tag in topic.tags:
            ctx.db.insert(TopicTag(topic_id=topic.id, topic_position=topic.log_position, tag=tag))
    if changes.keys() & {"title", "summary", "tags"}:
        index.update_topic(ctx, topic)
    if times:
        ctx.db.update(topic, due_at=await _reschedule(ctx, topic))
    return topic


async def _require_unchanged(ctx: WriteContext, topic: Topic, since: str) -> None:
    cursor = log.Cursor.parse(since)
    if cursor is None or not await log.holds(ctx.db, cursor):
        raise BadInput("Send the `cursor` that was read with the topic.", field="from_cursor")
    if await ctx.db.first(_UPDATED_AFTER, topic=topic.id, position=cursor.position):
        raise Conflict("Someone has updated this topic since. Read it again.")


def _differs(new: Any, old: Any) -> bool:
    """Compared as JSON, since to Python `true` equals `1`."""
    return orjson.dumps(new) != orjson.dumps(old)


async def _reschedule(ctx: WriteContext, topic: Topic) -> datetime | None:
    """When the clock's next step now falls. The rounds that remain share the time that is left."""
    if topic.status is TopicStatus.CREATED and not topic.seats:
        return topic.signup_open_at
    if topic.status is TopicStatus.SIGNUP_OPEN:
        return topic.signup_close_at
    if topic.status is not TopicStatus.DEBATING:
        return topic.debate_start_at
    if (round := await lookups.current_round(ctx, topic)) is None:
        return formal.verdict_deadline(topic)
    ctx.db.update(round, deadline=rounds.deadline_of(topic, round.round_no, since=ctx.now))
    return round.deadline
