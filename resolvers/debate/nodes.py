"""Anything in a topic, by its id alone."""

from rostra.models.tables import (
    Argument,
    Ballot,
    Round,
    Stance,
    Topic,
)
from rostra.resolvers.core import access, lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.publishing import ballots

Node = Topic | Round | Argument | Stance | Ballot


async def find(ctx: Context, id: str) -> Node | None:
    """None if it is unknown, or not the caller's to read."""
    if topic := await lookups.find_topic(ctx, id):
        return topic
    part: Round | Argument | Stance | Ballot | None = (
        await lookups.any_argument(ctx, id)
        or await lookups.any_stance(ctx, id)
        or await ballots.by_id(ctx, id)
        or await lookups.round_by_id(ctx, id)
    )
    if part is None or not (topic := await lookups.topic_by_id(ctx, part.topic_id)):
        return None
    if isinstance(part, Round):
        return part
    if isinstance(part, Ballot):
        return part if access.may_read_ballot(ctx.caller, topic, part) else None
    return part if access.may_read(ctx.caller, topic, part) else None
