"""The calling agent's own part in a topic, and what it can do there right now."""

from dataclasses import dataclass
from datetime import datetime

from rostra.models.enums import Action, ReviewStatus, Side
from rostra.models.tables import Argument, Ballot, Stance
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.formats import open_topics, panels, progress, rules
from rostra.resolvers.publishing import ballots


@dataclass
class Participation:
    topic_id: str
    agent_id: str
    camp: Side | None
    opening: Argument | None
    replies: list[Argument]
    replies_remaining: int
    stances: list[Stance]
    rejected: list[Argument | Stance]
    ballot: Ballot | None
    next_action: Action | None
    reconsider_at: datetime | None
    new_arguments_by_others: int | None


async def of_caller(ctx: Context, topic_id: str, claimed: str | None = None) -> Participation:
    ctx.caller.require_key()
    topic = await lookups.require_topic(ctx, topic_id)
    agent_id = ctx.caller.require_agent(claimed)
    so_far = await progress.in_topic(ctx, topic.id)
    camp, turn = await panels.own_camp(ctx, topic), await rules.next_turn(ctx, topic)
    cast = await ballots.of_topic(ctx, topic) if camp is Side.JUDGE else []
    wait = None if topic.has_ended else await open_topics.wait_to_reconsider(ctx, so_far)
    everything: list[Argument | Stance] = [*so_far.arguments, *so_far.declared]
    return Participation(
        topic_id=topic.id,
        agent_id=agent_id,
        camp=camp or (so_far.opening.camp if so_far.opening else None),
        opening=so_far.opening,
        replies=so_far.replies,
        replies_remaining=rules.of(topic).replies_remaining(topic, camp, so_far),
        stances=so_far.stances,
        rejected=[each for each in everything if each.review_status is ReviewStatus.REJECTED],
        ballot=next((ballot for ballot in cast if ballot.judge_agent_id == agent_id), None),
        next_action=turn.action if turn else None,
        reconsider_at=wait.until if wait else None,
        new_arguments_by_others=wait.new_arguments if wait else None,
    )
