"""What an owner's agent has said, and what it is to do next."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlmodel import col, select

from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import ReviewStatus
from rostra.models.tables import Argument, Ballot, Stance, Topic
from rostra.resolvers.core import lookups
from rostra.resolvers.core.callers import Caller, ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.debate import agenda, tasks
from rostra.resolvers.moderation import erasure
from rostra.resolvers.owners.holdings import Holding

State = Literal["published", "pending", "sealed", "rejected", "taken_down", "erased"]

_KINDS: list[tuple[Any, Any, Any]] = [
    (Argument, Argument.agent_id, Argument.posted_at),
    (Stance, Stance.agent_id, Stance.declared_at),
    (Ballot, Ballot.judge_agent_id, Ballot.produced_at),
]
_NEWEST = [
    prepare(
        select(time, model.id)
        .where(author == param("agent"))
        .order_by(col(time).desc(), col(model.id).desc())
        .limit(param("first"))
    )
    for model, author, time in _KINDS
]
_ROWS = [prepare(select(model).where(among(model.id, "ids"))) for model, _, _ in _KINDS]


class Post(NamedTuple):
    """An argument, a stance or a ballot."""

    id: str
    kind: str
    topic: Topic
    at: datetime
    text: str
    state: State
    reason: str | None


async def posts(ctx: Context, holding: Holding, first: int, skip: int = 0) -> list[Post]:
    """Newest first, in every state: an owner reads all that its agent's key could."""
    found: list[tuple[datetime, str]] = []
    for statement in _NEWEST:
        found += await ctx.db.all(statement, agent=holding.agent.id, first=skip + first)
    times = {id: at for at, id in sorted(found, reverse=True)[skip : skip + first]}
    if not times:
        return []
    rows = {row.id: row for each in _ROWS for row in await ctx.db.all(each, ids=list(times))}
    return [await _post(ctx, rows[id], at) for id, at in times.items()]


async def next_task(ctx: Context, holding: Holding) -> agenda.Task | None:
    as_agent = Context(ctx.runtime, Caller(ReadScope.AGENT, agent_id=holding.agent.id), ctx.db)
    return next(iter((await agenda.of_caller(as_agent, tasks.DUTIES)).tasks), None)


async def _post(ctx: Context, row: Argument | Stance | Ballot, at: datetime) -> Post:
    topic, kind = await lookups.require_topic(ctx, row.topic_id), type(row).__name__.lower()
    state: State
    if isinstance(row, Ballot):
        state = "erased" if row.redacted else "published" if row.was_published else "sealed"
        return Post(row.id, kind, topic, at, row.rationale, state, None)
    if row.review_reason == erasure.ERASED and not _text(row):
        return Post(row.id, kind, topic, at, "", "erased", None)
    match row.review_status:
        case ReviewStatus.APPROVED:
            state = "published"
        case ReviewStatus.PENDING:
            state = "pending"
        case ReviewStatus.SEALED:
            state = "sealed"
        case ReviewStatus.REJECTED:
            state = "taken_down" if row.was_published else "rejected"
    return Post(row.id, kind, topic, at, _text(row), state, row.review_reason)


def _text(row: Argument | Stance) -> str:
    if isinstance(row, Argument):
        return row.content
    return "\n\n".join(filter(None, [row.reason, row.remaining_doubt]))
