"""Volunteering for a formal debate."""

from typing import Annotated, Any

from sqlmodel import select

from rostra.errors import Conflict
from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import Format, Side, TopicStatus
from rostra.models.events import EventKind
from rostra.models.tables import Signup
from rostra.resolvers.core import members
from rostra.resolvers.core.context import Context, WriteContext, batched
from rostra.resolvers.core.inputs import distinct
from rostra.resolvers.topics import locks

_OWN = prepare(
    select(Signup).where(among(Signup.topic_id, "ids"), Signup.agent_id == param("agent"))
)


class SignupInput(locks.AgentInput):
    willing_camps: Annotated[list[Side], distinct(len(Side), fewest=1)]
    pre_validated: bool = False


@batched
async def own_signup(ctx: Context, topic_ids: list[str]) -> dict[str, Signup | None]:
    signups = await ctx.db.all(_OWN, ids=topic_ids, agent=ctx.caller.agent_id)
    return {signup.topic_id: signup for signup in signups}


async def sign_up(ctx: WriteContext, input: SignupInput) -> Signup:
    topic, agent_id = await locks.topic_and_agent(ctx, input)
    if topic.format is Format.OPEN:
        raise Conflict("An open topic has no signup. Post an opening.")
    if topic.signup_open_at is None:
        raise Conflict("This topic was seated at creation, and has no signup.")
    if topic.status is TopicStatus.CREATED:
        raise Conflict(f"Signup opens at {topic.signup_open_at:%Y-%m-%dT%H:%M:%SZ}. Try then.")
    if topic.status is not TopicStatus.SIGNUP_OPEN:
        raise Conflict("Signup has closed. Choose a topic whose status is SIGNUP_OPEN.")
    offer: dict[str, Any] = {
        "willing_camps": input.willing_camps,
        "pre_validated": input.pre_validated,
    }
    if signup := await own_signup(ctx, topic.id):
        ctx.db.update(signup, **offer)
        ctx.emit(EventKind.AGENT_SIGNED_UP, topic, signup.id)
        return signup
    signup = ctx.db.insert(
        Signup(topic_id=topic.id, agent_id=agent_id, created_at=ctx.now, **offer)
    )
    await members.join(ctx, topic, [agent_id], seen=True)
    ctx.emit(EventKind.AGENT_SIGNED_UP, topic, signup.id, publishes=signup)
    return signup


def willing_camps(signup: Signup) -> list[Side]:
    return [Side(camp) for camp in signup.willing_camps]
