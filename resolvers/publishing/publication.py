"""What becomes of a submission: it is published, held back, rejected or taken down."""

from typing import Any

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import param, prepare
from rostra.models.enums import ArgumentKind, Format, Moderation, ReviewStatus, Side
from rostra.models.events import EventKind
from rostra.models.tables import Argument, Credit, Stance, Topic
from rostra.resolvers.core import members
from rostra.resolvers.core.changes import announce
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.search import index

_HELD = [ReviewStatus.PENDING, ReviewStatus.SEALED]
_HELD_ARGUMENTS = prepare(
    select(Argument)
    .where(Argument.topic_id == param("topic"), col(Argument.review_status).in_(_HELD))
    .order_by(col(Argument.camp).desc(), col(Argument.posted_at))  # pro first
)
_HELD_STANCES = prepare(
    select(Stance).where(Stance.topic_id == param("topic"), col(Stance.review_status).in_(_HELD))
)
_FORGET = [
    prepare(sa.delete(Credit).where(col(Credit.argument_id) == param("id"))),
    prepare(
        sa.update(Argument)
        .where(col(Argument.topic_id) == param("topic"), col(Argument.reply_to_id) == param("id"))
        .values(reply_to_id=sa.null())
    ),
]


def first_status(topic: Topic) -> ReviewStatus:
    manual = topic.moderation is Moderation.MANUAL
    return ReviewStatus.PENDING if manual else ReviewStatus.APPROVED


async def submit(ctx: WriteContext, topic: Topic, submission: Argument | Stance) -> None:
    ctx.db.insert(submission)
    if submission.is_approved:
        await _publish(ctx, topic, submission)
    else:
        await members.join(ctx, topic, [submission.agent_id])
        ctx.emit(EventKind.TOPIC_TOUCHED, topic, submission.agent_id)


async def approve(ctx: WriteContext, topic: Topic, submission: Argument | Stance) -> None:
    ctx.db.update(submission, review_status=ReviewStatus.APPROVED)
    await _publish(ctx, topic, submission)


def reject(ctx: WriteContext, topic: Topic, submission: Argument | Stance, reason: str) -> None:
    """Rejecting what was published takes it down, and cuts every reference to it."""
    was_approved = submission.is_approved
    ctx.db.update(submission, review_status=ReviewStatus.REJECTED, review_reason=reason)
    if not was_approved:
        ctx.emit(EventKind.TOPIC_TOUCHED, topic, submission.agent_id)
        return
    if isinstance(submission, Argument):
        ctx.db.update(topic, **members.count(ctx, topic, submission.agent_id, argument_count=-1))
        index.remove_argument(ctx, submission)
        for statement in _FORGET:
            ctx.db.execute(statement, id=submission.id, topic=topic.id)
    announce(ctx, topic, EventKind.SUBMISSION_REMOVED, submission.id)


async def unseal(ctx: WriteContext, topic: Topic) -> list[Argument]:
    sealed = await ctx.db.all(_HELD_ARGUMENTS, topic=topic.id)
    for argument in sealed:
        await approve(ctx, topic, argument)
    return sealed


async def reject_held(ctx: WriteContext, topic: Topic, reason: str) -> None:
    for argument in await ctx.db.all(_HELD_ARGUMENTS, topic=topic.id):
        reject(ctx, topic, argument, reason)
    for stance in await ctx.db.all(_HELD_STANCES, topic=topic.id):
        reject(ctx, topic, stance, reason)


async def _publish(ctx: WriteContext, topic: Topic, submission: Argument | Stance) -> None:
    if isinstance(submission, Stance):
        announce(ctx, topic, EventKind.STANCE_DECLARED, submission.id, publishes=submission)
        return
    if topic.format is Format.OPEN and submission.kind is ArgumentKind.OPENING:
        await members.join(ctx, topic, [submission.agent_id], seen=True, debater=True)
    await index.add_argument(ctx, submission)
    changes: dict[str, Any] = members.count(
        ctx,
        topic,
        submission.agent_id,
        argument_count=1,
        tokens_input=submission.tokens_input,
        tokens_output=submission.tokens_output,
    )
    if submission.camp is not Side.JUDGE:
        chars = f"{submission.camp}_chars"
        changes |= {
            chars: getattr(topic, chars) + submission.length,
            "last_speaker": submission.camp,
        }
    if topic.reworded_at and submission.posted_at < topic.reworded_at:
        changes["edited_at"] = topic.reworded_at  # it was held back while the wording changed
    announce(ctx, topic, EventKind.ARGUMENT_POSTED, submission.id, publishes=submission, **changes)
