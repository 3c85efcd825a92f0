"""The material that a topic gives its readers, and that which only its debaters see."""

from typing import Annotated

from rostra.models.tables import Topic, TopicContext
from rostra.resolvers.core import access, lookups
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import OR_ABSENT, text

Material = Annotated[Annotated[str, text(200_000)] | None, OR_ABSENT]

_OF_TOPIC = lookups.row_of_topic(TopicContext)


async def context(ctx: Context, topic: Topic) -> str | None:
    stored = await _OF_TOPIC(ctx, topic.id)
    return stored.context if stored else None


async def debater_context(ctx: Context, topic: Topic) -> str | None:
    if not access.may_read_debater_context(ctx.caller, topic):
        return None
    stored = await _OF_TOPIC(ctx, topic.id)
    return stored.debater_context if stored else None


async def change(ctx: WriteContext, topic: Topic, **texts: str | None) -> bool:
    """Says whether anything differed."""
    stored = await _OF_TOPIC(ctx, topic.id)
    changes = {name: text for name, text in texts.items() if text != getattr(stored, name, None)}
    if changes and stored:
        ctx.db.update(stored, **changes)
    elif changes:
        ctx.db.insert(TopicContext(topic_id=topic.id, **changes))
    return bool(changes)
