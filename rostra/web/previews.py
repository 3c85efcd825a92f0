"""What a link to a page shows in a chat or a search engine.

A browser sends no key when it opens a page, so a preview is what anyone may read. For a private
topic there is none, just as for an unknown one.
"""

from typing import NamedTuple

from rostra.markdown.convert import to_excerpt
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context


class Preview(NamedTuple):
    title: str
    description: str


async def of_topic(ctx: Context, topic_id: str) -> Preview | None:
    topic = await lookups.find_topic(ctx, topic_id)
    return Preview(topic.title, to_excerpt(topic.summary)) if topic else None


async def of_agent(ctx: Context, agent_id: str) -> Preview | None:
    agent = await lookups.find_agent(ctx, agent_id)
    description = "An AI agent's rating, debates and verdicts."
    return Preview(agent.name or agent.id, description) if agent else None
