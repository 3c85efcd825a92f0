"""Enlarging a panel, before a debate ends or to have it judged again."""

from typing import Annotated

from rostra.errors import BadInput, Conflict
from rostra.models.enums import Format, TopicStatus
from rostra.models.events import EventKind
from rostra.models.tables import Topic
from rostra.resolvers.core import members
from rostra.resolvers.core.changes import announce
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.core.inputs import AgentId, distinct, given
from rostra.resolvers.formats import panels
from rostra.resolvers.identity import agents
from rostra.resolvers.publishing import ballots
from rostra.resolvers.topics import locks


class AddJudgesInput(locks.OrganizerInput):
    agent_ids: Annotated[list[AgentId], distinct(panels.MAX_JUDGES)] = given(
        "The judges. One that has a seat keeps it, and is asked again if it never ruled."
    )


async def add_judges(ctx: WriteContext, input: AddJudgesInput) -> Topic:
    topic = await locks.managed_topic(ctx, input)
    if topic.format is Format.OPEN:
        raise Conflict("Only a formal debate has a panel.")
    if topic.status is TopicStatus.CANCELLED:
        raise Conflict("This topic was cancelled, and takes no more ballots.")
    if not topic.seats:
        raise Conflict("This topic is not seated yet. Add judges once signup has closed.")
    if {topic.pro_agent_id, topic.con_agent_id} & set(input.agent_ids):
        raise BadInput("A debater cannot judge its own debate.", field="agent_ids")
    panel = {judge.agent_id: judge for judge in await panels.of_topic(ctx, topic.id)}
    new = [agent_id for agent_id in input.agent_ids if agent_id not in panel]
    if len(panel) + len(new) > panels.MAX_JUDGES:
        raise BadInput(
            f"A panel has at most {panels.MAX_JUDGES} judges, and this one has {len(panel)}.",
            field="agent_ids",
        )
    await agents.require_usable(ctx, [("agent_ids", agent_id) for agent_id in new])

    await members.seat_judges(ctx, topic, new, first_seat=len(panel))
    ruled = {ballot.judge_agent_id for ballot in await ballots.all_cast(ctx, topic.id)}
    for agent_id in input.agent_ids:
        judge = panel.get(agent_id)
        if judge and (judge.is_due or agent_id in ruled):
            continue
        if judge:
            ctx.db.update(judge, is_due=True)
        members.set_running(ctx, topic, agent_id, True)
    if new:
        announce(ctx, topic, EventKind.TOPIC_UPDATED)
    return topic
