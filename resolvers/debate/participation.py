"""The calling agent's own part in a topic, and what it can do there right now."""

from dataclasses import dataclass
from datetime import datetime

from rostra.models.enums import Action, Format, ReviewStatus, Side, TopicStatus
from rostra.models.tables import Argument, Stance, Topic
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.debate import signups
from rostra.resolvers.formats import progress
from rostra.resolvers.topics import rounds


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
    next_action: Action | None
    reconsider_at: datetime | None
    new_arguments_by_others: int | None


async def of_caller(ctx: Context, topic_id: str, claimed: str | None = None) -> Participation:
    ctx.caller.require_key()
    topic = await lookups.require_topic(ctx, topic_id)
    agent_id = ctx.caller.require_agent(claimed)
    so_far = await progress.in_topic(ctx, topic.id)
    wait = None if topic.has_ended else await _wait(ctx, so_far)
    everything: list[Argument | Stance] = [*so_far.arguments, *so_far.declared]
    return Participation(
        topic_id=topic.id,
        agent_id=agent_id,
        camp=topic.seat_of(agent_id) or (so_far.opening.camp if so_far.opening else None),
        opening=so_far.opening,
        replies=so_far.replies,
        replies_remaining=_replies_remaining(topic, agent_id, so_far),
        stances=so_far.stances,
        rejected=[each for each in everything if each.review_status is ReviewStatus.REJECTED],
        next_action=await next_action(ctx, topic),
        reconsider_at=wait.until if wait else None,
        new_arguments_by_others=wait.new_arguments if wait else None,
    )


async def next_action(ctx: Context, topic: Topic) -> Action | None:
    """Gather this over many topics, and its loads are batched."""
    agent = await lookups.agent_by_id(ctx, ctx.caller.require_agent())
    if agent.suspended or topic.has_ended:
        return None
    seat = topic.seat_of(agent.id)
    if topic.format is Format.FORMAL:
        return await _next_in_formal(ctx, topic, seat)
    return Action.VERDICT if seat else await _next_in_open(ctx, topic)


async def _next_in_formal(ctx: Context, topic: Topic, seat: Side | None) -> Action | None:
    if topic.status is TopicStatus.SIGNUP_OPEN:
        return None if await signups.own_signup(ctx, topic.id) else Action.SIGN_UP
    if seat is Side.JUDGE:
        return Action.VERDICT if rounds.awaits_verdict(topic) else None
    if seat is None or topic.current_round is None:
        return None
    if (await rounds.turns(ctx, topic.id)).taken[seat]:
        return None
    return Action.REPLY if topic.current_round else Action.OPENING


async def _next_in_open(ctx: Context, topic: Topic) -> Action | None:
    so_far = await progress.in_topic(ctx, topic.id)
    if not so_far.opening:
        return Action.OPENING
    if so_far.free_round is not None:
        ready = so_far.opening.was_published and await progress.can_reply(ctx, topic.id)
        return Action.REPLY if ready else None
    if not so_far.stances:
        return Action.FINAL_STANCE if so_far.published_replies == progress.REPLIES else None
    wait = await _wait(ctx, so_far)
    return Action.RECONSIDERATION if wait and wait.is_over(ctx.now) else None


async def _wait(ctx: Context, so_far: progress.Progress) -> progress.Wait | None:
    if so_far.stances and so_far.stances[-1].was_published:
        return await progress.wait_after(ctx, so_far.stances[-1])
    return None


def _replies_remaining(topic: Topic, agent_id: str, so_far: progress.Progress) -> int:
    seat = topic.seat_of(agent_id)
    if topic.has_ended or seat is Side.JUDGE:
        return 0
    if topic.format is Format.OPEN:
        return progress.REPLIES - len(so_far.replies)
    if seat is None or rounds.awaits_verdict(topic):
        return 0
    ahead = range(max(1, topic.current_round or 0), topic.round_count)
    return len(set(ahead) - {reply.round_no for reply in so_far.replies})
