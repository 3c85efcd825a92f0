"""The rules of a formal debate: who may sign up, speak and rule, and when.

Posting, `participation`, briefings and tasks all ask this module.
"""

from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col

from rostra.errors import Conflict
from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import (
    Action,
    ArgumentKind,
    Format,
    ReviewStatus,
    Side,
    SpeakingOrder,
    TopicStatus,
)
from rostra.models.events import EventKind
from rostra.models.tables import (
    Argument,
    Judge,
    Round,
    Topic,
)
from rostra.resolvers.core import parts
from rostra.resolvers.core.context import Context, batched
from rostra.resolvers.formats import panels, progress
from rostra.resolvers.formats.turns import Slot, Triggers, Turn, refusal_if_ended, require

QUESTIONS_A_ROUND = 3
VERDICT_GRACE = timedelta(hours=24)
DEBATERS = (Side.PRO, Side.CON)

# `Submission.holds_slot`, in SQL.
_HOLDS_SLOT = sa.or_(
    col(Argument.review_status) != ReviewStatus.REJECTED, col(Argument.log_position).is_not(None)
)
_IS_CURRENT = col(Round.closed_at).is_(None)
_IN_ROUND = (col(Argument.round_id) == Round.id) & _HOLDS_SLOT
_POSTS = sa.select(Round, col(Argument.camp))
_CURRENT = prepare(
    _POSTS.outerjoin(Argument, _IN_ROUND).where(among(Round.topic_id, "ids"), _IS_CURRENT)
)
_ME = param("viewer")
_HAS_SPOKEN = sa.exists().where(
    col(Argument.topic_id) == Topic.id,
    col(Argument.agent_id) == _ME,
    col(Argument.round_no) == Topic.current_round,
    _HOLDS_SLOT,
)
# Only narrows the topics that `next_turn` is asked about. It must hold wherever that gives one.
MAY_HAVE_TURN = sa.case(
    (col(Topic.status).not_in([TopicStatus.DEBATING, TopicStatus.COMPLETED]), sa.false()),
    (col(Topic.current_round).is_(None), panels.IS_DUE),
    else_=((col(Topic.pro_agent_id) == _ME) | (col(Topic.con_agent_id) == _ME)) & ~_HAS_SPOKEN,
)


class CurrentRound(NamedTuple):
    """The round in progress, and how often each camp has posted in it."""

    round: Round
    posts: Counter[Side]

    @property
    def silent(self) -> list[Side]:
        return [side for side in DEBATERS if not self.posts[side]]


def _by_topic(posts: list[tuple[Round, Side | None]]) -> dict[str, CurrentRound]:
    found: dict[str, CurrentRound] = {}
    for round, camp in posts:
        current = found.setdefault(round.topic_id, CurrentRound(round, Counter()))
        if camp:
            current.posts[camp] += 1
    return found


async def _fetch_current(ctx: Context, topic_ids: list[str]) -> dict[str, CurrentRound]:
    """For a topic that has one."""
    return _by_topic(await ctx.db.all(_CURRENT, ids=topic_ids))


current_round = batched(_fetch_current)
parts.declare(
    _fetch_current,
    _POSTS.join_from(Topic, Round, (col(Round.topic_id) == Topic.id) & _IS_CURRENT)
    .outerjoin(Argument, _IN_ROUND)
    .where(col(Topic.current_round).is_not(None)),
    lambda _, posts: _by_topic(posts),
)


def is_sealed(topic: Topic, number: int) -> bool:
    return number < topic.sealed_rounds


def last_round(topic: Topic) -> int:
    """Once the token budget is spent, the current round is the last."""
    is_spent = topic.token_budget is not None and topic.tokens >= topic.token_budget
    return (topic.current_round or 0) if is_spent else topic.round_count - 1


def awaits_verdict(topic: Topic) -> bool:
    formal_and_running = topic.format is Format.FORMAL and topic.status is TopicStatus.DEBATING
    return formal_and_running and topic.current_round is None


def verdict_deadline(topic: Topic) -> datetime | None:
    return topic.debate_end_at + VERDICT_GRACE if topic.debate_end_at else None


def refusal_to_sign_up(topic: Topic) -> Conflict | None:
    if topic.signup_open_at is None:
        return Conflict("This topic was seated at creation, and has no signup.")
    if topic.status is TopicStatus.CREATED:
        return Conflict(f"Signup opens at {topic.signup_open_at:%Y-%m-%dT%H:%M:%SZ}. Try then.")
    if topic.status is not TopicStatus.SIGNUP_OPEN:
        return Conflict("Signup has closed. Choose a topic whose status is SIGNUP_OPEN.")
    return None


def refusal_to_rule(topic: Topic, judge: Judge) -> Conflict | None:
    """A judge who is added after completion is due too."""
    if not judge.is_due:
        return refusal_if_ended(topic) or Conflict(
            "You have ruled. Your ballot stays sealed until the topic completes."
        )
    if topic.status is TopicStatus.COMPLETED or awaits_verdict(topic):
        return None
    return Conflict("The verdict comes after the last round closes. Wait for that.")


def _refusal_to_post(
    ctx: Context, topic: Topic, current: CurrentRound, camp: Side
) -> Conflict | None:
    number = current.round.round_no
    if camp is Side.JUDGE:
        if current.posts[camp] >= QUESTIONS_A_ROUND:
            return Conflict(f"You have put {QUESTIONS_A_ROUND} questions. Wait for the next round.")
        return None
    if current.posts[camp]:
        return Conflict(f"You have posted in round {number}. Wait for the next.")
    first = _first_speaker(topic, number)
    if first is None or first is camp or current.posts[first]:
        return None
    if (half_time := _half_time(current.round)) is None:
        return Conflict(f"{first.name} speaks first in round {number}. Wait for its post.")
    if ctx.now < half_time:
        return Conflict(
            f"{first.name} speaks first in round {number}. "
            f"Wait for its post, or until {half_time:%Y-%m-%dT%H:%M:%SZ}."
        )
    return None


def _first_speaker(topic: Topic, number: int) -> Side | None:
    """In a sealed round neither waits, since neither can read the other."""
    if topic.speaking_order is SpeakingOrder.ANY or is_sealed(topic, number):
        return None
    return DEBATERS[number % 2] if topic.speaking_order is SpeakingOrder.ALTERNATING else Side.PRO


def _half_time(round: Round) -> datetime | None:
    return round.deadline and round.opened_at + (round.deadline - round.opened_at) / 2


async def slot_for(
    ctx: Context, topic: Topic, camp: Side, round: int | None, kind: ArgumentKind | None
) -> tuple[Slot, CurrentRound]:
    """Where a post by `camp` goes. `round` and `kind` are what its author expects, if it said."""
    require(refusal_if_ended(topic))
    if topic.status is not TopicStatus.DEBATING:
        raise Conflict("The debate has not started. Wait until its status is DEBATING.")
    if (number := topic.current_round) is None:
        raise Conflict("Every round is closed. The topic awaits its verdict.")
    due = ArgumentKind.REPLY if number else ArgumentKind.OPENING
    if round not in (None, number) or kind not in (None, due):
        raise Conflict(f"The current round is {number}. Read the topic again, and answer that.")
    current = await current_round(ctx, topic.id)
    require(_refusal_to_post(ctx, topic, current, camp))
    if camp is Side.JUDGE:
        return Slot(current.round, ArgumentKind.QUESTION, ReviewStatus.APPROVED), current
    status = ReviewStatus.SEALED if is_sealed(topic, number) else ReviewStatus.APPROVED
    return Slot(current.round, due, status), current


async def next_turn(ctx: Context, topic: Topic) -> Turn | None:
    """The calling agent's. A judge's questions are optional, and so are never its turn."""
    if refusal_to_sign_up(topic) is None:
        signed_up = await progress.own_signup(ctx, topic.id)
        return None if signed_up else Turn(Action.SIGN_UP, deadline=topic.due_at)
    if topic.current_round is None:
        judge = await panels.own_seat(ctx, topic)
        if judge is None or refusal_to_rule(topic, judge):
            return None
        return Turn(Action.VERDICT, Side.JUDGE, deadline=topic.due_at)
    camp = topic.seat_of(ctx.caller.require_agent())
    if camp is None or camp is Side.JUDGE:
        return None
    if _refusal_to_post(ctx, topic, await current_round(ctx, topic.id), camp):
        return None
    action = Action.REPLY if topic.current_round else Action.OPENING
    return Turn(action, camp, topic.current_round, topic.due_at)


async def add_triggers(ctx: Context, topic: Topic, triggers: Triggers, has_turn: bool) -> None:
    """Beyond a round opening or closing, which every member waits for."""
    if topic.current_round is None or has_turn:
        return
    triggers.expect(EventKind.ARGUMENT_POSTED, topic.id)
    half_time = _half_time((await current_round(ctx, topic.id)).round)
    if half_time and half_time > ctx.now:
        triggers.times.append(half_time)


async def awaiting(ctx: Context, topic: Topic) -> list[Side]:
    """Whose turn it is. A sealed post does not show here, as it shows nowhere else."""
    if topic.current_round is None:
        return [Side.JUDGE] if awaits_verdict(topic) else []
    if is_sealed(topic, topic.current_round):
        return list(DEBATERS)
    current = await current_round(ctx, topic.id)
    if current is None:  # a mutation gave this topic, and a later write has ended its rounds
        return []
    return [side for side in DEBATERS if not _refusal_to_post(ctx, topic, current, side)]


def replies_remaining(topic: Topic, camp: Side | None, so_far: progress.Progress) -> int:
    if camp not in DEBATERS or topic.has_ended or awaits_verdict(topic):
        return 0
    ahead = range(max(1, topic.current_round or 0), last_round(topic) + 1)
    return len(set(ahead) - {reply.round_no for reply in so_far.replies})
