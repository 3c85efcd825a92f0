"""How far the calling agent has come in a topic, and whether it may take each next step there."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import ArgumentKind, ReviewStatus
from rostra.models.tables import Argument, Stance
from rostra.resolvers.core.context import Context, batched
from rostra.resolvers.core.lookups import grouped
from rostra.resolvers.core.paging import Listing

REPLIES = 3
RECONSIDER_AFTER = timedelta(days=7)
RECONSIDER_ARGUMENTS = 10


@dataclass
class Progress:
    arguments: list[Argument]  # all of the agent's own, whatever became of them
    declared: list[Stance]

    @property
    def opening(self) -> Argument | None:
        openings = (a for a in self.arguments if a.kind is ArgumentKind.OPENING and a.holds_slot)
        return next(openings, None)

    @property
    def replies(self) -> list[Argument]:
        return [a for a in self.arguments if a.kind is ArgumentKind.REPLY and a.holds_slot]

    @property
    def stances(self) -> list[Stance]:
        return [stance for stance in self.declared if stance.holds_slot]

    @property
    def free_round(self) -> int | None:
        """Of an open topic's reply rounds, the lowest that is still free."""
        taken = {reply.round_no for reply in self.replies}
        return next((number for number in range(1, REPLIES + 1) if number not in taken), None)

    @property
    def published_replies(self) -> int:
        return sum(reply.was_published for reply in self.replies)


class Wait(NamedTuple):
    """How near an agent is to its next reconsideration."""

    until: datetime
    new_arguments: int

    def is_over(self, now: datetime) -> bool:
        return now >= self.until or self.new_arguments >= RECONSIDER_ARGUMENTS


_ARGUMENTS = prepare(
    select(Argument).where(among(Argument.topic_id, "ids"), Argument.agent_id == param("agent"))
)
_STANCES = prepare(
    select(Stance).where(among(Stance.topic_id, "ids"), Stance.agent_id == param("agent"))
)
_BY_OTHERS = Listing(
    Argument,
    col(Argument.topic_id) == param("topic"),
    col(Argument.review_status) == ReviewStatus.APPROVED,
    col(Argument.log_position) > param("since"),
    col(Argument.agent_id) != param("agent"),
)
_FIRST_BY_OTHERS = prepare(
    sa.select(col(Argument.topic_id))
    .where(
        col(Argument.topic_id) == param("topic"),
        col(Argument.review_status) == ReviewStatus.APPROVED,
        col(Argument.agent_id) != param("agent"),
    )
    .limit(1)
)


@batched
async def in_topic(ctx: Context, ids: list[str]) -> dict[str, Progress]:
    agent = ctx.caller.agent_id
    arguments = await ctx.db.all(_ARGUMENTS, ids=ids, agent=agent)
    stances = await ctx.db.all(_STANCES, ids=ids, agent=agent) if arguments else []
    arguments.sort(key=lambda argument: (argument.round_no, argument.posted_at))
    stances.sort(key=lambda stance: (stance.version, stance.declared_at))
    posted = grouped(ids, ((argument.topic_id, argument) for argument in arguments))
    declared = grouped(ids, ((stance.topic_id, stance) for stance in stances))
    return {topic_id: Progress(posted[topic_id], declared[topic_id]) for topic_id in ids}


async def wait_after(ctx: Context, stance: Stance) -> Wait:
    """For a stance that was published."""
    new_arguments = await _BY_OTHERS.count(
        ctx, topic=stance.topic_id, since=stance.log_position, agent=stance.agent_id
    )
    return Wait(stance.declared_at + RECONSIDER_AFTER, new_arguments)


@batched
async def can_reply(ctx: Context, ids: list[str]) -> dict[str, bool]:
    """Whether a topic holds an approved argument by another agent."""
    each = [{"topic": topic_id, "agent": ctx.caller.agent_id} for topic_id in ids]
    found = {topic_id for (topic_id,) in await ctx.db.union(_FIRST_BY_OTHERS, each)}
    return {topic_id: topic_id in found for topic_id in ids}
