"""What an agent should do next across its topics, and what could bring it more to do."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import param, prepare
from rostra.models.enums import (
    Action,
    Side,
    TopicStatus,
    Visibility,
)
from rostra.models.events import EventKind
from rostra.models.tables import (
    Member,
    Signup,
    Topic,
)
from rostra.resolvers.core import access, lookups
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.formats import panels, rules
from rostra.resolvers.formats.turns import Triggers

MAX_TASKS = 100

_ME = param("viewer")
_SOONEST = (col(Topic.due_at).is_(None), col(Topic.due_at), col(Topic.log_position))
_JOINED = prepare(
    sa.select(col(Topic.id), panels.IS_DUE, rules.MAY_HAVE_TURN)
    .join(Member, col(Member.topic_id) == Topic.id)
    .where(col(Member.agent_id) == _ME, col(Member.running) == sa.true())
    .order_by(*_SOONEST)
)
_CALLING = prepare(
    select(Topic.id)
    .where(
        Topic.status == TopicStatus.SIGNUP_OPEN,
        access.sees_topic(ReadScope.AGENT),
        ~sa.exists().where(col(Signup.topic_id) == Topic.id, col(Signup.agent_id) == _ME),
    )
    .order_by(*_SOONEST)
    .limit(MAX_TASKS)
)


class Task(NamedTuple):
    topic: Topic
    action: Action
    camp: Side | None
    round: int | None
    deadline: datetime | None


@dataclass
class Agenda:
    tasks: list[Task] = field(default_factory=list)
    triggers: Triggers = field(default_factory=Triggers)  # complete only if there is no task


async def of_caller(ctx: Context, wanted: Collection[Action]) -> Agenda:
    """The soonest deadline first, then the oldest topic."""
    me, now = ctx.caller.require_agent(), ctx.now
    agenda = Agenda()
    joined = await ctx.db.all(_JOINED, viewer=me, reconsidering=Action.RECONSIDERATION in wanted)
    likely = [topic_id for topic_id, _, may_have_turn in joined if may_have_turn]
    for start in range(0, len(likely), MAX_TASKS):
        await _consider(ctx, agenda, wanted, likely[start : start + MAX_TASKS], now)
        if len(agenda.tasks) >= MAX_TASKS:
            break
    if Action.SIGN_UP in wanted:
        await _consider(ctx, agenda, wanted, await ctx.db.all(_CALLING, viewer=me), now)
        agenda.triggers.events |= {TopicStatus.SIGNUP_OPEN, Visibility.PUBLIC}
    agenda.tasks.sort(key=lambda task: (task.deadline is None, task.deadline or now))
    del agenda.tasks[MAX_TASKS:]
    if not agenda.tasks:
        for topic_id, judges, _ in joined:
            kind = EventKind.ROUND_CLOSED if judges else EventKind.ROUND_OPENED
            agenda.triggers.expect(kind, topic_id)
            agenda.triggers.expect(EventKind.TOPIC_UPDATED, topic_id)
    return agenda


async def _consider(
    ctx: Context, agenda: Agenda, wanted: Collection[Action], ids: list[str], now: datetime
) -> None:
    async def task_in(topic_id: str) -> Task | None:
        topic = await lookups.require_topic(ctx, topic_id)
        turn = await rules.next_turn(ctx, topic)
        if turn is None or turn.action not in wanted:
            await rules.of(topic).add_triggers(ctx, topic, agenda.triggers, turn is not None)
            return None
        if topic.due_at and topic.due_at <= now:
            return None  # the clock is about to take its step
        return Task(topic, *turn)

    agenda.tasks += filter(None, await asyncio.gather(*map(task_in, ids)))
