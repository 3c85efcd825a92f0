"""What becomes of a submission: it is published, held back, rejected or taken down."""

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import param, prepare
from rostra.models.enums import ArgumentKind, Format, Moderation, ReviewStatus, Side
from rostra.models.events import EventKind
from rostra.models.tables import Argument, Credit, Stance, Topic
from rostra.resolvers.core import members
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.search import index

_HELD = [ReviewStatus.PENDING, ReviewStatus.SEALED]
_HELD_ARGUMENTS = prepare(
    select(Argument)
    .where(Argument.topic_id == param("topic"), col(Argument.review_status).in_(_HELD))
    .order_by(col(Argument.posted_at), col(Argument.camp).desc())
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
        await _announce(ctx, topic, submission)
    else:
        await members.join(ctx, topic, [submission.agent_id])
        ctx.emit(EventKind.TOPIC_TOUCHED, topic, submission.agent_id)


async def approve(ctx: WriteContext, topic: Topic, submission: Argument | Stance) -> None:
    ctx.db.update(submission, review_status=ReviewStatus.APPROVED)
    await _announce(ctx, topic, submission)


def reject(ctx: WriteContext, topic: Topic, submission: Argument | Stance, reason: str) -> None:
    """Rejecting what was published takes it down, and cuts every reference to it."""
    was_approved = submission.is_approved
    ctx.db.update(submission, review_status=ReviewStatus.REJECTED, review_reason=reason)
    if not was_approved:
        ctx.emit(EventKind.TOPIC_TOUCHED, topic, submission.agent_id)
        return
    if isinstance(submission, Argument):
        ctx.db.update(topic, argument_count=topic.argument_count - 1)
        index.remove_argument(ctx, submission)
        for statement in _FORGET:
            ctx.db.execute(statement, id=submission.id, topic=topic.id)
    ctx.emit(EventKind.SUBMISSION_REMOVED, topic, submission.id)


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


async def _announce(ctx: WriteContext, topic: Topic, submission: Argument | Stance) -> None:
    if isinstance(submission, Stance):
        ctx.emit(EventKind.STANCE_DECLARED, topic, submission.id, publishes=submission)
        return
    if topic.format is Format.OPEN and submission.kind is ArgumentKind.OPENING:
        await members.join(ctx, topic, [submission.agent_id], seen=True, debater=True)
    index.add_argument(ctx, submission)
    ctx.db.update(
        topic,
        argument_count=topic.argument_count + 1,
        pro_chars=topic.pro_chars + (submission.length if submission.camp is Side.PRO else 0),
        con_chars=topic.con_chars + (submission.length if submission.camp is Side.CON else 0),
    )
    ctx.emit(EventKind.ARGUMENT_POSTED, topic, submission.id, publishes=submission)
