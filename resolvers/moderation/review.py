"""Reviewing what waits, and taking down what was published."""

from datetime import datetime
from typing import Annotated, Any

from sqlmodel import col, select

from rostra.errors import Conflict, NotFound
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import ReviewStatus, Scope
from rostra.models.tables import Argument, Stance
from rostra.resolvers.core import access, lookups
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import (
    OR_ABSENT,
    Input,
    MaybeReference,
    Reference,
    checked,
    given,
    text,
)
from rostra.resolvers.core.paging import PageSize
from rostra.resolvers.publishing import publication
from rostra.resolvers.topics import locks

Reason = Annotated[Annotated[str, text(4000)] | None, OR_ABSENT]

_PENDING: list[Any] = [
    prepare(
        select(model)
        .where(model.review_status == ReviewStatus.PENDING)
        .where(param("topic").is_(None) | (col(model.topic_id) == param("topic")))
        .order_by(col(time))
        .limit(param("first"))
    )
    for model, time in ((Argument, Argument.posted_at), (Stance, Stance.declared_at))
]


def _sent_at(submission: Argument | Stance) -> datetime:
    return submission.posted_at if isinstance(submission, Argument) else submission.declared_at


async def queue(ctx: Context, first: int, topic_id: str | None) -> list[Argument | Stance]:
    """The pending submissions, oldest first."""
    ctx.caller.require_key()
    checked("first", PageSize, first)
    ctx.caller.require(Scope.MODERATE)
    asked = {"first": first, "topic": checked("topic_id", MaybeReference, topic_id)}
    pending = [row for statement in _PENDING for row in await ctx.db.all(statement, **asked)]
    return sorted(pending, key=_sent_at)[:first]


class ReviewInput(Input):
    scope = Scope.MODERATE

    id: Reference = given("The argument's or stance's id.")
    approve: bool = given("False to reject.")
    reason: Reason = given("Shown to the author of a rejected one.", None)
    from_status: ReviewStatus | None = given("Refuse unless it is still in this state.", None)


async def review(ctx: WriteContext, input: ReviewInput) -> Argument | Stance:
    unknown = NotFound("No such argument or stance. `reviewQueue` lists those that wait.")
    found = await submission_by_id(ctx, input.id)
    if not found or not await lookups.topic_by_id(ctx, found.topic_id):
        raise unknown
    topic = await locks.topic(ctx, found.topic_id)
    ctx.caller.require_on(topic, input.scope)
    submission = await submission_by_id(ctx, input.id)  # as it stands under the lock
    if not submission or not access.may_read(ctx.caller, topic, submission):
        raise unknown

    if input.from_status not in (None, submission.review_status):
        raise Conflict(f"This is now {submission.review_status.name}. Nothing was changed.")
    if submission.review_status is ReviewStatus.REJECTED:
        raise Conflict("This was rejected, and a rejection is final.")
    if not input.approve:
        publication.reject(ctx, topic, submission, input.reason or "Rejected by a moderator.")
    elif submission.is_approved:
        raise Conflict("This is already approved. Rejecting it would take it down.")
    else:
        await publication.approve(ctx, topic, submission)
    return submission


async def submission_by_id(ctx: Context, id: str) -> Argument | Stance | None:
    """It checks no access."""
    return await lookups.any_argument(ctx, id) or await lookups.any_stance(ctx, id)
