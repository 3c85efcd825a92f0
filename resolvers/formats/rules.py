"""The questions that both formats answer."""

from typing import Protocol

import sqlalchemy as sa
from sqlmodel import col

from rostra.errors import Conflict
from rostra.models.enums import (
    Format,
    Side,
)
from rostra.models.tables import (
    Judge,
    Topic,
)
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.formats import formal, open_topics
from rostra.resolvers.formats.progress import Progress
from rostra.resolvers.formats.turns import Triggers, Turn

MAY_HAVE_TURN = sa.case(
    (col(Topic.format) == Format.OPEN, open_topics.MAY_HAVE_TURN), else_=formal.MAY_HAVE_TURN
)


class Rules(Protocol):
    def refusal_to_sign_up(self, topic: Topic) -> Conflict | None: ...

    def refusal_to_rule(self, topic: Topic, judge: Judge) -> Conflict | None: ...

    def replies_remaining(self, topic: Topic, camp: Side | None, so_far: Progress) -> int: ...

    async def next_turn(self, ctx: Context, topic: Topic) -> Turn | None: ...

    async def add_triggers(
        self, ctx: Context, topic: Topic, triggers: Triggers, has_turn: bool
    ) -> None: ...


def of(topic: Topic) -> Rules:
    if topic.format is Format.FORMAL:
        return formal
    return open_topics


async def next_turn(ctx: Context, topic: Topic) -> Turn | None:
    """The calling agent's. Gather this over many topics, and its loads are batched."""
    agent = await lookups.agent_by_id(ctx, ctx.caller.require_agent())
    return None if agent.suspended else await of(topic).next_turn(ctx, topic)
