"""What only the system keys that manage a topic read of it."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import col

from rostra.models.engine.statements import param
from rostra.models.enums import Outcome, Scope
from rostra.models.tables import Agent, Member, Topic
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import checked
from rostra.resolvers.core.paging import Listing, PageSize, Paging

_MEMBERS = Listing(
    Agent,
    col(Agent.id).in_(
        sa.select(col(Member.agent_id)).where(col(Member.topic_id) == param("topic"))
    ),
)


async def member_agents(ctx: Context, topic: Topic, first: int) -> list[Agent]:
    checked("first", PageSize, first)
    is_organizer = ctx.caller.may(Scope.ORGANIZE) and ctx.caller.manages(topic)
    return (await _MEMBERS.page(ctx, Paging(first), topic=topic.id)).nodes if is_organizer else []


class Audit(NamedTuple):
    created_by: str | None
    on_behalf_of: str | None
    visibility_changed_by: str | None
    visibility_changed_at: datetime | None


def audit(ctx: Context, topic: Topic) -> Audit | None:
    if not ctx.caller.manages(topic):
        return None
    changed = (topic.visibility_changed_by, topic.visibility_changed_at)
    return Audit(topic.created_by, topic.creator_user_id, *changed)


def metadata(ctx: Context, topic: Topic) -> Any:
    return topic.metadata_json if ctx.caller.manages(topic) else None


def expected_outcome(ctx: Context, topic: Topic) -> Outcome | None:
    return topic.expected_outcome if ctx.caller.manages(topic) else None


def external_id(ctx: Context, topic: Topic) -> str | None:
    is_creator = ctx.caller.is_system and ctx.caller.system_key == topic.created_by
    return topic.external_id if is_creator else None
