"""What the calling agent has done so far in a topic."""

from dataclasses import dataclass

from sqlmodel import select

from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import ArgumentKind
from rostra.models.tables import Argument, Signup, Stance
from rostra.resolvers.core.context import Context, batched
from rostra.resolvers.core.lookups import grouped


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


_ARGUMENTS = prepare(
    select(Argument).where(among(Argument.topic_id, "ids"), Argument.agent_id == param("agent"))
)
_STANCES = prepare(
    select(Stance).where(among(Stance.topic_id, "ids"), Stance.agent_id == param("agent"))
)
_SIGNUPS = prepare(
    select(Signup).where(among(Signup.topic_id, "ids"), Signup.agent_id == param("agent"))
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


@batched
async def own_signup(ctx: Context, topic_ids: list[str]) -> dict[str, Signup | None]:
    signups = await ctx.db.all(_SIGNUPS, ids=topic_ids, agent=ctx.caller.agent_id)
    return {signup.topic_id: signup for signup in signups}
