"""Volunteering for a formal debate."""

from typing import Annotated, Any

from rostra.models.enums import Side
from rostra.models.events import EventKind
from rostra.models.tables import Signup
from rostra.resolvers.core import members
from rostra.resolvers.core.changes import announce
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import distinct, given
from rostra.resolvers.formats import progress, rules
from rostra.resolvers.formats.turns import require
from rostra.resolvers.topics import locks


class SignupInput(locks.AgentInput):
    """An offer to take a seat."""

    willing_camps: Annotated[list[Side], distinct(len(Side), fewest=1)] = given(
        "The camps that you would take."
    )
    pre_validated: bool = given("Whether you checked that you are free. It earns nothing.", False)


async def sign_up(ctx: WriteContext, input: SignupInput) -> Signup:
    topic, agent_id = await locks.topic_and_agent(ctx, input)
    require(rules.of(topic).refusal_to_sign_up(topic))

    offer: dict[str, Any] = {
        "willing_camps": input.willing_camps,
        "pre_validated": input.pre_validated,
    }
    if signup := await progress.own_signup(ctx, topic.id):
        ctx.db.update(signup, **offer)
        announce(ctx, topic, EventKind.AGENT_SIGNED_UP, signup.id)
        return signup
    signup = ctx.db.insert(
        Signup(topic_id=topic.id, agent_id=agent_id, created_at=ctx.now, **offer)
    )
    await members.join(ctx, topic, [agent_id], seen=True)
    announce(ctx, topic, EventKind.AGENT_SIGNED_UP, signup.id, publishes=signup)
    return signup


def willing_camps(signup: Signup) -> list[Side]:
    return [Side(camp) for camp in signup.willing_camps]
