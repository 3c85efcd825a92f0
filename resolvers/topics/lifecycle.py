"""A topic's steps from creation to its end, whether the clock or an organizer takes them."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import col, select

from rostra.models.engine.statements import param, prepare
from rostra.models.enums import TopicStatus
from rostra.models.events import EventKind
from rostra.models.tables import Agent, Ballot, Signup, Topic
from rostra.resolvers.core import lookups, members
from rostra.resolvers.core.changes import announce
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.formats import formal
from rostra.resolvers.publishing import ballots, publication
from rostra.resolvers.topics import allocation, rounds

_VOLUNTEERS = prepare(
    select(Agent.id, Agent.owner_id, Signup.willing_camps)
    .join(Signup, col(Signup.agent_id) == Agent.id)
    .where(Signup.topic_id == param("topic"), ~col(Agent.suspended))
)


async def catch_up(ctx: WriteContext, topic: Topic) -> bool:
    """Takes every step that is due, and says whether there was one."""
    stepped = False
    while topic.due_at and topic.due_at <= ctx.now:
        await step(ctx, topic)
        stepped = True
    return stepped


async def step(ctx: WriteContext, topic: Topic) -> None:
    """Takes a formal topic's one next step. A step taken early moves its time to now."""
    match topic.status:
        case TopicStatus.CREATED if not topic.seats:
            _reach(ctx, topic, "signup_open_at")
            _become(ctx, topic, TopicStatus.SIGNUP_OPEN, due_at=topic.signup_close_at)
        case TopicStatus.SIGNUP_OPEN:
            _reach(ctx, topic, "signup_close_at")
            await _close_signup(ctx, topic)
        case TopicStatus.CREATED | TopicStatus.SIGNUP_CLOSED:
            _reach(ctx, topic, "debate_start_at")
            _become(ctx, topic, TopicStatus.DEBATING)
            rounds.open_first(ctx, topic)
        case _ if topic.current_round is not None:
            await rounds.close(ctx, topic, await formal.current_round(ctx, topic.id))
            is_over = topic.current_round is None and topic.debate_end_at
            if is_over and not (topic.pro_chars or topic.con_chars):
                await cancel(ctx, topic, "Neither side posted before the debate's end.")
        case _:
            if cast := await ballots.all_cast(ctx, topic.id):
                await complete(ctx, topic, cast)
            else:
                if bool(topic.pro_chars) != bool(topic.con_chars):  # the silent side forfeits
                    ctx.db.update(topic, decided_at=ctx.now)
                await cancel(
                    ctx, topic, "The judge gave no verdict within 24 hours of the debate's end."
                )


async def cancel(ctx: WriteContext, topic: Topic, reason: str) -> None:
    await _wind_down(ctx, topic)
    _become(ctx, topic, TopicStatus.CANCELLED, cancelled_reason=reason)


async def complete(ctx: WriteContext, topic: Topic, cast: Sequence[Ballot]) -> None:
    await _wind_down(ctx, topic)
    ballots.deliver_verdict(ctx, topic, cast)
    _become(ctx, topic, TopicStatus.COMPLETED)


async def _wind_down(ctx: WriteContext, topic: Topic) -> None:
    """Leaves nothing open, held or due in a topic that is about to end."""
    await publication.reject_held(ctx, topic, "The topic ended before this was published.")
    for round in await lookups.rounds_of_topic(ctx, topic.id):
        if round.closed_at is None:
            rounds.mark_closed(ctx, topic, round, ctx.now)
    members.release(ctx, topic)
    ctx.db.update(topic, current_round=None, due_at=None)


async def _close_signup(ctx: WriteContext, topic: Topic) -> None:
    signups = await ctx.db.all(_VOLUNTEERS, topic=topic.id)
    volunteers = [allocation.Volunteer(*signup) for signup in signups]
    if seats := allocation.draw(volunteers, seed=topic.id):
        _become(ctx, topic, TopicStatus.SIGNUP_CLOSED, due_at=topic.debate_start_at)
        await members.seat(ctx, topic, seats)
        ctx.emit(EventKind.CAMPS_ALLOCATED, topic)
    else:
        await cancel(ctx, topic, allocation.what_is_missing(volunteers))


def _reach(ctx: WriteContext, topic: Topic, milestone: str) -> None:
    ctx.db.update(topic, **{milestone: min(ctx.now, getattr(topic, milestone))})


def _become(ctx: WriteContext, topic: Topic, status: TopicStatus, **changes: Any) -> None:
    announce(ctx, topic, EventKind.STATUS_CHANGED, status, status=status, **changes)
