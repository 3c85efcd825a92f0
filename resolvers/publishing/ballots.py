"""Reading a topic's ballots, publishing them, and choosing the verdict among them."""

from collections import Counter
from collections.abc import Sequence

from sqlmodel import col, select

from rostra.models.engine.statements import among, prepare
from rostra.models.enums import (
    TopicStatus,
)
from rostra.models.events import EventKind
from rostra.models.tables import (
    Ballot,
    Topic,
    Verdict,
)
from rostra.resolvers.core import access, lookups, members
from rostra.resolvers.core.changes import announce
from rostra.resolvers.core.context import Context, WriteContext, batched

_OF_TOPICS = prepare(select(Ballot).where(among(Ballot.topic_id, "ids")).order_by(col(Ballot.seat)))

by_id: lookups.Loader[Ballot | None] = lookups.loader_by(Ballot, "id")


@batched
async def all_cast(ctx: Context, topic_ids: list[str]) -> dict[str, list[Ballot]]:
    """In seating order, the sealed ones included."""
    ballots = await ctx.db.all(_OF_TOPICS, ids=topic_ids)
    return lookups.grouped(topic_ids, ((ballot.topic_id, ballot) for ballot in ballots))


async def of_topic(ctx: Context, topic: Topic) -> list[Ballot]:
    """Those that the caller may read."""
    if topic.status is not TopicStatus.COMPLETED and topic.current_round is not None:
        return []
    cast = await all_cast(ctx, topic.id)
    return [ballot for ballot in cast if access.may_read_ballot(ctx.caller, topic, ballot)]


def publish(ctx: WriteContext, topic: Topic, ballot: Ballot) -> None:
    totals = members.count(
        ctx,
        topic,
        ballot.judge_agent_id,
        tokens_input=ballot.tokens_input,
        tokens_output=ballot.tokens_output,
    )
    totals["ballot_count"] = topic.ballot_count + 1
    announce(ctx, topic, EventKind.BALLOT_CAST, ballot.id, publishes=ballot, **totals)


def deliver_verdict(ctx: WriteContext, topic: Topic, ballots: Sequence[Ballot]) -> None:
    """Publishes the ballots. The verdict is the first of those with the commonest outcome."""
    for ballot in ballots:
        publish(ctx, topic, ballot)
    votes = Counter(ballot.outcome for ballot in ballots if ballot.outcome)
    chosen = max(ballots, key=lambda ballot: votes[ballot.outcome] if ballot.outcome else 0)
    verdict = ctx.db.insert(
        Verdict(**{name: getattr(chosen, name) for name in Verdict.model_fields})
    )
    announce(
        ctx,
        topic,
        EventKind.VERDICT_DELIVERED,
        verdict.id,
        publishes=verdict,
        outcome=chosen.outcome,
        confidence=chosen.confidence,
        decided_at=ctx.now,
    )
