"""A change to a topic that its readers are told of."""

from typing import Any

from rostra.models.events import EventKind
from rostra.models.tables import Published, Topic
from rostra.resolvers.core.context import WriteContext


def announce(
    ctx: WriteContext,
    topic: Topic,
    kind: EventKind,
    subject: str | None = None,
    *,
    publishes: Published | None = None,
    **changes: Any,
) -> None:
    """`changes` are to the topic's own row. Only what is announced moves its `updated_at`."""
    if changes or topic.updated_at != ctx.now:
        ctx.db.update(topic, updated_at=ctx.now, **changes)
    ctx.emit(kind, topic, subject, publishes=publishes)
