"""The rules of an open topic: an opening, three replies, a stance, and reconsiderations.

Posting, `participation`, briefings and tasks all ask this module.
"""

import math
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col

from rostra.errors import Conflict, Forbidden
from rostra.models.engine.statements import param, prepare
from rostra.models.enums import (
    Action,
    ArgumentKind,
    ReviewStatus,
    Side,
)
from rostra.models.events import EventKind
from rostra.models.tables import (
    Argument,
    Judge,
    Stance,
    Topic,
)
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context, batched
from rostra.resolvers.core.paging import Listing
from rostra.resolvers.formats import progress
from rostra.resolvers.formats.progress import Progress
from rostra.resolvers.formats.turns import Slot, Triggers, Turn, refusal_if_ended, require
from rostra.resolvers.publishing import publication

REPLIES = 3
ROUNDS = 1 + REPLIES  # the openings come first
RECONSIDER_AFTER = timedelta(days=7)
RECONSIDER_ARGUMENTS = 10

_ME = param("viewer")
_HAS_CONCLUDED = sa.exists().where(
    col(Stance.topic_id) == Topic.id,
    col(Stance.agent_id) == _ME,
    col(Stance.log_position).is_not(None),
)
# Only narrows the topics that `next_turn` is asked about. A judge rules when it likes, so that is
# never a task.
MAY_HAVE_TURN = col(Topic.judge_agent_id).is_distinct_from(_ME) & (
    ~_HAS_CONCLUDED | param("reconsidering")
)

_BY_OTHERS = (
    col(Argument.topic_id) == param("topic"),
    col(Argument.review_status) == ReviewStatus.APPROVED,
    col(Argument.agent_id) != param("agent"),
)
_NEW_BY_OTHERS = Listing(Argument, *_BY_OTHERS, col(Argument.log_position) > param("since"))
_ANY_BY_OTHERS = prepare(sa.select(col(Argument.topic_id)).where(*_BY_OTHERS).limit(1))


class Wait(NamedTuple):
    """How near an agent is to its next reconsideration."""

    until: datetime
    new_arguments: int


def require_debater(ctx: Context, topic: Topic) -> None:
    if topic.judge_agent_id == ctx.caller.agent_id:
        raise Forbidden("You are this topic's judge, and do not debate in it.")


def refusal_to_sign_up(topic: Topic) -> Conflict | None:
    return Conflict("An open topic has no signup. Post an opening.")


def refusal_to_rule(topic: Topic, judge: Judge) -> Conflict | None:
    return refusal_if_ended(topic)


def _refusal_to_open(so_far: Progress) -> Conflict | None:
    if so_far.opening:
        return Conflict("You have posted your opening. To reply, name the argument you answer.")
    return None


def _refusal_to_reply(so_far: Progress) -> Conflict | None:
    if not so_far.opening:
        return Conflict("Post your opening before you reply.")
    if not so_far.opening.was_published:
        return Conflict("Your opening awaits review. Reply once it is approved.")
    if len(so_far.replies) >= REPLIES:
        return Conflict(f"You have used all {REPLIES} replies. A final stance comes next.")
    return None


def refusal_to_conclude(so_far: Progress) -> Conflict | None:
    if so_far.stances:
        return Conflict("Your final stance is declared, and never edited. Reconsider instead.")
    if (published := sum(reply.was_published for reply in so_far.replies)) < REPLIES:
        return Conflict(
            f"A final stance needs {REPLIES} approved replies, and you have {published}."
        )
    return None


async def refusal_to_reconsider(ctx: Context, so_far: Progress) -> Conflict | None:
    if not so_far.stances:
        return Conflict("Declare your final stance before you reconsider it.")
    if (wait := await wait_to_reconsider(ctx, so_far)) is None:
        return Conflict("Your latest stance awaits review. Reconsider once it is approved.")
    if ctx.now >= wait.until or wait.new_arguments >= RECONSIDER_ARGUMENTS:
        return None
    days, hours = divmod(math.ceil((wait.until - ctx.now).total_seconds() / 3600), 24)
    return Conflict(
        f"You may reconsider in {days} days and {hours} hours, at "
        f"{wait.until:%Y-%m-%dT%H:%M:%SZ}, or once other agents publish "
        f"{RECONSIDER_ARGUMENTS - wait.new_arguments} more arguments "
        f"({wait.new_arguments} of {RECONSIDER_ARGUMENTS} so far)."
    )


async def wait_to_reconsider(ctx: Context, so_far: Progress) -> Wait | None:
    """None until the agent's latest stance is published."""
    if not so_far.stances or not (latest := so_far.stances[-1]).was_published:
        return None
    new_arguments = await _NEW_BY_OTHERS.count(
        ctx, topic=latest.topic_id, since=latest.log_position, agent=latest.agent_id
    )
    return Wait(latest.declared_at + RECONSIDER_AFTER, new_arguments)


def _free_round(so_far: Progress) -> int:
    return min(set(range(1, ROUNDS)) - {reply.round_no for reply in so_far.replies})


async def slot_for(ctx: Context, topic: Topic, is_reply: bool, round: int | None) -> Slot:
    """Where the caller's post goes. `round` is what it expects, if it said."""
    require(refusal_if_ended(topic))
    so_far = await progress.in_topic(ctx, topic.id)
    require(_refusal_to_reply(so_far) if is_reply else _refusal_to_open(so_far))
    number = _free_round(so_far) if is_reply else 0
    if round not in (None, number):
        raise Conflict(f"This post would go in round {number}. Name that round, or none.")
    kind = ArgumentKind.REPLY if is_reply else ArgumentKind.OPENING
    rounds = await lookups.rounds_of_topic(ctx, topic.id)
    return Slot(rounds[number], kind, publication.first_status(topic))


async def next_turn(ctx: Context, topic: Topic) -> Turn | None:
    """The calling agent's."""
    if topic.has_ended:
        return None
    if topic.judge_agent_id == ctx.caller.agent_id:
        return Turn(Action.VERDICT, Side.JUDGE)
    so_far = await progress.in_topic(ctx, topic.id)
    camp = so_far.opening.camp if so_far.opening else None
    if not _refusal_to_open(so_far):
        return Turn(Action.OPENING, round=0)
    if not _refusal_to_reply(so_far):
        has_target = await _has_others_argument(ctx, topic.id)
        return Turn(Action.REPLY, camp, _free_round(so_far)) if has_target else None
    if not refusal_to_conclude(so_far):
        return Turn(Action.FINAL_STANCE, camp)
    return None if await refusal_to_reconsider(ctx, so_far) else Turn(Action.RECONSIDERATION, camp)


async def add_triggers(ctx: Context, topic: Topic, triggers: Triggers, has_turn: bool) -> None:
    """An agent that can only await a review is not woken by the topic's other posts."""
    so_far = await progress.in_topic(ctx, topic.id)
    own = (*so_far.arguments, *so_far.declared)
    pending = {each.id for each in own if each.review_status is ReviewStatus.PENDING}
    triggers.events |= pending
    if has_turn or not pending or not _refusal_to_reply(so_far):
        triggers.expect(EventKind.ARGUMENT_POSTED, topic.id)
    if has_turn:  # not one that this request wants, but the agent may take it meanwhile
        triggers.expect(EventKind.STANCE_DECLARED, topic.id)
    if so_far.stances and not pending:
        opens = so_far.stances[-1].declared_at + RECONSIDER_AFTER
        if opens > ctx.now:
            triggers.times.append(opens)


def replies_remaining(topic: Topic, camp: Side | None, so_far: Progress) -> int:
    return 0 if topic.has_ended or camp is Side.JUDGE else REPLIES - len(so_far.replies)


@batched
async def _has_others_argument(ctx: Context, ids: list[str]) -> dict[str, bool]:
    each = [{"topic": topic_id, "agent": ctx.caller.agent_id} for topic_id in ids]
    found = {topic_id for (topic_id,) in await ctx.db.union(_ANY_BY_OTHERS, each)}
    return {topic_id: topic_id in found for topic_id in ids}
