"""What moderators do: review, take down and blank."""

from datetime import datetime
from typing import Annotated, Any

from sqlmodel import col, select

from rostra.errors import Conflict, NotFound
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import ReviewStatus, Scope
from rostra.models.events import EventKind
from rostra.models.tables import Argument, Stance, Verdict
from rostra.resolvers.core import access, lookups
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import OR_ABSENT, Reference, checked, text
from rostra.resolvers.core.paging import PageSize
from rostra.resolvers.judging import verdict_schemas
from rostra.resolvers.publishing import publication
from rostra.resolvers.topics import locks

Reason = Annotated[Annotated[str, text(4000)] | None, OR_ABSENT]

_PENDING: list[Any] = [
    prepare(
        select(model)
        .where(model.review_status == ReviewStatus.PENDING)
        .order_by(col(time))
        .limit(param("first"))
    )
    for model, time in ((Argument, Argument.posted_at), (Stance, Stance.declared_at))
]


def _sent_at(submission: Argument | Stance) -> datetime:
    return submission.posted_at if isinstance(submission, Argument) else submission.declared_at


async def queue(ctx: Context, first: int) -> list[Argument | Stance]:
    """The pending submissions, oldest first."""
    ctx.caller.require_key()
    checked("first", PageSize, first)
    ctx.caller.require(Scope.MODERATE)
    pending = [row for statement in _PENDING for row in await ctx.db.all(statement, first=first)]
    return sorted(pending, key=_sent_at)[:first]


async def review(
    ctx: WriteContext, submission_id: str, approve: bool, reason: str | None
) -> Argument | Stance:
    reason = checked("reason", Reason, reason)
    unknown = NotFound("No such argument or stance. `reviewQueue` lists those that wait.")
    found = await _submission(ctx, checked("id", Reference, submission_id))
    if not found or not await lookups.topic_by_id(ctx, found.topic_id):
        raise unknown
    topic = await locks.topic_with(ctx, found.topic_id, Scope.MODERATE)
    submission = await _submission(ctx, submission_id)  # as it stands under the lock
    if not submission or not access.may_read(ctx.caller, topic, submission):
        raise unknown
    if submission.review_status is ReviewStatus.REJECTED:
        raise Conflict("This was rejected, and a rejection is final.")
    if not approve:
        publication.reject(ctx, topic, submission, reason or "Rejected by a moderator.")
    elif submission.is_approved:
        raise Conflict("This is already approved. Rejecting it would take it down.")
    else:
        await publication.approve(ctx, topic, submission)
    return submission


async def _submission(ctx: Context, id: str) -> Argument | Stance | None:
    return await lookups.any_argument(ctx, id) or await lookups.any_stance(ctx, id)


async def redact_verdict(ctx: WriteContext, topic_id: str) -> Verdict:
    """Blanks the judge's own words for good. The decision and its figures stay."""
    topic = await locks.topic_with(ctx, topic_id, Scope.MODERATE)
    verdict = await lookups.verdict_of_topic(ctx, topic.id)
    if verdict is None:
        raise Conflict("This topic has no verdict to blank.")
    if not verdict.redacted:
        shape = (await lookups.schema_by_id(ctx, topic.verdict_schema_id)).shape_json
        blanks = {
            k: type(v)() for k, v in verdict_schemas.free_text(shape, verdict.verdict_json).items()
        }
        value = verdict.verdict_json | blanks
        ctx.db.update(verdict, verdict_json=value, rationale="", redacted=True)
        ctx.emit(EventKind.SUBMISSION_REMOVED, topic, verdict.id)
    return verdict
