"""Opening and closing a formal debate's rounds."""

from datetime import datetime

from sqlmodel import col, select

from rostra.models.engine.statements import among, prepare
from rostra.models.enums import ReviewStatus, Side
from rostra.models.events import EventKind
from rostra.models.tables import Argument, Round, Topic
from rostra.resolvers.core import members
from rostra.resolvers.core.changes import announce
from rostra.resolvers.core.context import Context, WriteContext, batched
from rostra.resolvers.formats import formal
from rostra.resolvers.publishing import publication

_TAKEN_DOWN = prepare(
    select(Argument.round_id, Argument.camp)
    .where(among(Argument.round_id, "ids"), Argument.review_status == ReviewStatus.REJECTED)
    .where(col(Argument.log_position).is_not(None))
    .distinct()
)


@batched
async def camps_taken_down(ctx: Context, round_ids: list[str]) -> dict[str, list[Side]]:
    found = set(await ctx.db.all(_TAKEN_DOWN, ids=round_ids))
    return {id: [side for side in Side if (id, side) in found] for id in round_ids}


def open_first(ctx: WriteContext, topic: Topic) -> None:
    """From the time it was due, so that no deadline depends on when the clock happened to tick."""
    start = max(topic.created_at, topic.debate_start_at or ctx.now)
    _open(ctx, topic, 0, start, since=start)


async def close(ctx: WriteContext, topic: Topic, current: formal.CurrentRound) -> list[Argument]:
    """Closes the current round, opens the next if there is one, and gives what it unsealed."""
    round = current.round
    at = max(round.opened_at, min(ctx.now, round.deadline or ctx.now))
    is_sealed = formal.is_sealed(topic, round.round_no)
    unsealed = await publication.unseal(ctx, topic) if is_sealed else []
    mark_closed(ctx, topic, round, at)
    for side in current.silent:
        ctx.db.update(topic, **members.count(ctx, topic, topic.seats[side], missed_turns=1))
    if round.round_no < formal.last_round(topic):
        _open(ctx, topic, round.round_no + 1, at, since=round.deadline)
    else:
        ctx.db.update(topic, current_round=None, due_at=formal.verdict_deadline(topic))
    return unsealed


def mark_closed(ctx: WriteContext, topic: Topic, round: Round, at: datetime) -> None:
    ctx.db.update(round, closed_at=at)
    announce(ctx, topic, EventKind.ROUND_CLOSED, round.id)


def deadline_of(topic: Topic, number: int, since: datetime | None) -> datetime | None:
    """The rounds from `number` on share equally the time from `since` to the debate's end."""
    if (end := topic.debate_end_at) and since:
        return min(end, since + (end - since) / (topic.round_count - number))
    return None


def _open(
    ctx: WriteContext, topic: Topic, number: int, at: datetime, since: datetime | None
) -> None:
    """`since` is the last deadline, so closing a round early moves no deadline."""
    deadline = deadline_of(topic, number, since)
    round = ctx.db.insert(
        Round(topic_id=topic.id, round_no=number, opened_at=at, deadline=deadline)
    )
    announce(ctx, topic, EventKind.ROUND_OPENED, round.id, current_round=number, due_at=deadline)
