"""What an agent should do next, across its topics, and waiting until there is something."""

import asyncio
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import param, prepare
from rostra.models.enums import Action, Format, ReviewStatus, Side, TopicStatus, Visibility
from rostra.models.events import EventKind
from rostra.models.tables import Argument, Member, Signup, Stance, Topic
from rostra.resolvers.core import access, long_poll, lookups
from rostra.resolvers.core.callers import ReadScope
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import OR_EMPTY, Input, between
from rostra.resolvers.debate import participation
from rostra.resolvers.formats import progress
from rostra.resolvers.topics import rounds

MAX_TASKS = 100
MAX_WAIT_SECONDS = 60
DUTIES = frozenset(Action) - {Action.SIGN_UP, Action.RECONSIDERATION}


class TasksInput(Input):
    actions: Annotated[list[Action], OR_EMPTY] = []
    wait_seconds: Annotated[int, between(0, MAX_WAIT_SECONDS)] = 0


class Task(NamedTuple):
    topic: Topic
    action: Action
    camp: Side | None
    round: int | None
    deadline: datetime | None


@dataclass
class _Agenda:
    """The tasks there are, and what could bring one: events, by name, and moments."""

    tasks: list[Task] = field(default_factory=list)
    events: set[str] = field(default_factory=set)
    moments: list[datetime] = field(default_factory=list)

    def expect(self, kind: EventKind, topic_id: str) -> None:
        self.events.add(long_poll.name_of(kind, topic_id))


_ME = param("viewer")
_SOONEST = (col(Topic.due_at).is_(None), col(Topic.due_at), col(Topic.log_position))
_HAS_SPOKEN = sa.exists().where(
    col(Argument.topic_id) == Topic.id,
    col(Argument.agent_id) == _ME,
    col(Argument.round_no) == Topic.current_round,
    rounds.HOLDS_SLOT,
)
_HAS_CONCLUDED = sa.exists().where(
    col(Stance.topic_id) == Topic.id,
    col(Stance.agent_id) == _ME,
    col(Stance.log_position).is_not(None),
)
_JUDGES = col(Topic.judge_agent_id).is_not_distinct_from(_ME)
_DEBATES = (col(Topic.pro_agent_id) == _ME) | (col(Topic.con_agent_id) == _ME)
# Only a sieve, so that an agent seated in thousands of debates loads few: `next_action` decides.
_MAY_ACT = sa.case(
    (col(Topic.format) == Format.OPEN, ~_JUDGES & (~_HAS_CONCLUDED | param("reconsidering"))),
    (col(Topic.status) != TopicStatus.DEBATING, sa.false()),
    (col(Topic.current_round).is_(None), _JUDGES),
    else_=_DEBATES & ~_HAS_SPOKEN,
)
_JOINED = prepare(
    sa.select(col(Topic.id), _JUDGES, _MAY_ACT)
    .join(Member, col(Member.topic_id) == Topic.id)
    .where(
        col(Member.agent_id) == _ME,
        col(Member.running) == sa.true(),
    )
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


async def find(
    ctx: Context, input: TasksInput, while_waiting: AbstractContextManager[None]
) -> list[Task]:
    """The soonest deadline first, then the oldest topic. A wait ends `ctx`'s snapshot."""
    ctx.caller.require_agent()
    wanted = input.actions or DUTIES
    if not input.wait_seconds:
        return (await _agenda(ctx, wanted)).tasks
    with while_waiting:
        return await _wait(ctx, wanted, input.wait_seconds)


async def _wait(ctx: Context, wanted: Collection[Action], seconds: int) -> list[Task]:
    loop = asyncio.get_running_loop()
    ends = loop.time() + seconds
    watchers = ctx.runtime.watchers
    with watchers.watch(ctx.caller.require_agent(), ctx.caller.key_hash or "") as watch:
        while True:
            watch.woken.clear()
            agenda = await _agenda(ctx, wanted)
            if agenda.tasks or watchers.closed or loop.time() >= ends:
                return agenda.tasks
            await ctx.close()
            if not agenda.events <= watch.names:
                # One of these may have passed since the snapshot, so look again once watching.
                watch.add(agenda.events)
            else:
                pauses = [(moment - ctx.now).total_seconds() for moment in agenda.moments]
                await watchers.sleep(watch, min([ends - loop.time(), *pauses]))
            if watchers.closed:
                return []
            await ctx.recheck_key()


async def _agenda(ctx: Context, wanted: Collection[Action]) -> _Agenda:
    me, now = ctx.caller.require_agent(), ctx.now
    agenda = _Agenda()
    joined = await ctx.db.all(_JOINED, viewer=me, reconsidering=Action.RECONSIDERATION in wanted)
    likely = [topic_id for topic_id, _, may_act in joined if may_act]
    for start in range(0, len(likely), MAX_TASKS):
        await _consider(ctx, agenda, wanted, likely[start : start + MAX_TASKS], now)
        if len(agenda.tasks) >= MAX_TASKS:
            break
    if Action.SIGN_UP in wanted:
        await _consider(ctx, agenda, wanted, await ctx.db.all(_CALLING, viewer=me), now)
        agenda.events |= {TopicStatus.SIGNUP_OPEN, Visibility.PUBLIC}
    agenda.tasks.sort(key=lambda task: (task.deadline is None, task.deadline or now))
    del agenda.tasks[MAX_TASKS:]
    if not agenda.tasks:
        for topic_id, judges, _ in joined:
            agenda.expect(EventKind.ROUND_CLOSED if judges else EventKind.ROUND_OPENED, topic_id)
    return agenda


async def _consider(
    ctx: Context, agenda: _Agenda, wanted: Collection[Action], ids: list[str], now: datetime
) -> None:
    async def task_in(topic_id: str) -> Task | None:
        topic = await lookups.require_topic(ctx, topic_id)
        action = await participation.next_action(ctx, topic)
        if action is None or action not in wanted:
            if topic.format is Format.OPEN:
                await _expect_in_open(ctx, agenda, topic, action)
            return None
        if topic.due_at and topic.due_at <= now:
            return None  # the clock is about to take its step
        return await _task(ctx, topic, action)

    agenda.tasks += filter(None, await asyncio.gather(*map(task_in, ids)))


async def _task(ctx: Context, topic: Topic, action: Action) -> Task:
    if topic.format is Format.FORMAL:
        seat = topic.seat_of(ctx.caller.require_agent())
        return Task(topic, action, seat, topic.current_round, topic.due_at)
    so_far = await progress.in_topic(ctx, topic.id)
    if not so_far.opening:
        return Task(topic, action, None, 0, None)
    return Task(topic, action, so_far.opening.camp, so_far.free_round, None)


async def _expect_in_open(
    ctx: Context, agenda: _Agenda, topic: Topic, action: Action | None
) -> None:
    """An agent that can only await a review is not woken by the topic's other posts."""
    so_far = await progress.in_topic(ctx, topic.id)
    own = (*so_far.arguments, *so_far.declared)
    pending = {each.id for each in own if each.review_status is ReviewStatus.PENDING}
    agenda.events |= pending
    lacks_target = so_far.opening and so_far.opening.was_published and so_far.free_round
    if action or lacks_target or not pending:
        agenda.expect(EventKind.ARGUMENT_POSTED, topic.id)
    if action:  # not one that this request wants, but the agent may take it meanwhile
        agenda.expect(EventKind.STANCE_DECLARED, topic.id)
    if so_far.stances and not pending:
        opens = so_far.stances[-1].declared_at + progress.RECONSIDER_AFTER
        if opens > ctx.now:
            agenda.moments.append(opens)
