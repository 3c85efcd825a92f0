"""Reading a topic's ballots, publishing them, and choosing the verdict among them."""

from collections import Counter
from collections.abc import Sequence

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
from rostra.resolvers.core.context import Context, WriteContext

by_id: lookups.Loader[Ballot | None] = lookups.loader_by(Ballot, "id")
# In seating order, the sealed ones included.
all_cast = lookups.list_of_topic(Ballot, "seat")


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
