"""Opening and closing a formal debate's rounds."""

from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col

from rostra.models.engine.statements import among, prepare
from rostra.models.enums import Format, ReviewStatus, Side, TopicStatus
from rostra.models.events import EventKind
from rostra.models.tables import Argument, Round, Topic
from rostra.resolvers.core.context import Context, WriteContext, batched
from rostra.resolvers.publishing import publication

VERDICT_GRACE = timedelta(hours=24)


class Turns(NamedTuple):
    """A round in progress, and how often each camp has posted in it."""

    round: Round
    taken: Counter[Side]

    @property
    def awaiting(self) -> list[Side]:
        return [side for side in (Side.PRO, Side.CON) if not self.taken[side]]


# `Submission.holds_slot`, in SQL.
HOLDS_SLOT = sa.or_(
    col(Argument.review_status) != ReviewStatus.REJECTED, col(Argument.log_position).is_not(None)
)
_TURNS = prepare(
    sa.select(Round, col(Argument.camp))
    .outerjoin(Argument, (col(Argument.round_id) == Round.id) & HOLDS_SLOT)
    .where(among(Round.topic_id, "ids"), col(Round.closed_at).is_(None))
)


@batched
async def turns(ctx: Context, topic_ids: list[str]) -> dict[str, Turns]:
    """For a formal topic that has a current round."""
    found: dict[str, Turns] = {}
    for round, camp in await ctx.db.all(_TURNS, ids=topic_ids):
        taken = found.setdefault(round.topic_id, Turns(round, Counter())).taken
        if camp:
            taken[camp] += 1
    return found


async def awaiting(ctx: Context, topic: Topic) -> list[Side]:
    """Whose turn it is. A sealed post does not show here, as it shows nowhere else."""
    if topic.current_round is None:
        return [Side.JUDGE] if awaits_verdict(topic) else []
    if topic.current_round < topic.sealed_rounds:
        return [Side.PRO, Side.CON]
    return (await turns(ctx, topic.id)).awaiting


def awaits_verdict(topic: Topic) -> bool:
    formal_and_running = topic.format is Format.FORMAL and topic.status is TopicStatus.DEBATING
    return formal_and_running and topic.current_round is None


def verdict_deadline(topic: Topic) -> datetime | None:
    return topic.debate_end_at + VERDICT_GRACE if topic.debate_end_at else None


def open_first(ctx: WriteContext, topic: Topic) -> None:
    """From the time it was due, so that no deadline depends on when the clock happened to tick."""
    start = max(topic.created_at, topic.debate_start_at or ctx.now)
    _open(ctx, topic, 0, start, since=start)


async def close(ctx: WriteContext, topic: Topic, current: Turns) -> list[Argument]:
    """Closes the current round, opens the next if there is one, and gives what it unsealed."""
    round = current.round
    at = max(round.opened_at, min(ctx.now, round.deadline or ctx.now))
    unsealed = await publication.unseal(ctx, topic) if round.round_no < topic.sealed_rounds else []
    mark_closed(ctx, topic, round, at)
    ctx.db.update(topic, missed_turns=topic.missed_turns + len(current.awaiting))
    if round.round_no + 1 < topic.round_count:
        _open(ctx, topic, round.round_no + 1, at, since=round.deadline)
    else:
        ctx.db.update(topic, current_round=None, due_at=verdict_deadline(topic))
    return unsealed


def mark_closed(ctx: WriteContext, topic: Topic, round: Round, at: datetime) -> None:
    ctx.db.update(round, closed_at=at)
    ctx.emit(EventKind.ROUND_CLOSED, topic, round.id)


def _open(
    ctx: WriteContext, topic: Topic, number: int, at: datetime, since: datetime | None
) -> None:
    """Each share starts at the last deadline, so closing a round early moves no deadline."""
    deadline = None
    if (end := topic.debate_end_at) and since:
        deadline = min(end, since + (end - since) / (topic.round_count - number))
    round = Round(topic_id=topic.id, round_no=number, opened_at=at, deadline=deadline)
    ctx.db.insert(round)
    ctx.db.update(topic, current_round=number, due_at=deadline)
    ctx.emit(EventKind.ROUND_OPENED, topic, round.id)
