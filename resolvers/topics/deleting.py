"""Deleting a topic. What remains of it says only who could see it."""

from sqlmodel import select

from rostra.models.engine.statements import param, prepare
from rostra.models.events import EventKind
from rostra.models.tables import DeletedTopic, Member
from rostra.resolvers.core import access
from rostra.resolvers.core.context import WriteContext
from rostra.resolvers.identity import keys
from rostra.resolvers.search import index
from rostra.resolvers.topics import locks, share_links

_MEMBER_IDS = prepare(select(Member.agent_id).where(Member.topic_id == param("topic")))


async def delete(ctx: WriteContext, input: locks.OrganizerInput) -> str:
    """Its other rows go with it, by their foreign keys."""
    topic = await locks.managed_topic(ctx, input)
    deleted = DeletedTopic(
        id=topic.id,
        visibility=topic.visibility,
        house_call=topic.house_call and topic.status in access.CALLING,
        created_by=topic.created_by,
        member_ids=await ctx.db.all(_MEMBER_IDS, topic=topic.id),
    )
    ctx.db.insert(deleted)
    ctx.emit(EventKind.TOPIC_DELETED, topic)
    for link in await share_links.of_topic(ctx, topic):
        keys.revoke(ctx, link)
    index.remove_topic(ctx, topic)
    ctx.db.delete(topic)
    ctx.erase_traces()
    return topic.id
