"""A topic's camps: its seats, and on an open topic the two sides that openings have taken."""

from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

import sqlalchemy as sa
from sqlmodel import col

from rostra.errors import BadInput
from rostra.models import tables
from rostra.models.engine.statements import param
from rostra.models.enums import ArgumentKind, Format, ReviewStatus, Side
from rostra.models.tables import Agent, Argument, Topic
from rostra.resolvers.core.context import Context
from rostra.resolvers.core.inputs import checked
from rostra.resolvers.core.lookups import agent_by_id, topic_loader
from rostra.resolvers.core.paging import Listing, Page, PageSize, Paging, cursor_of
from rostra.resolvers.formats import panels


class Camp(NamedTuple):
    id: str
    topic_id: str
    side: Side
    seated: str | None


_SEATED = Listing(Agent, col(Agent.id) == param("agent"))
_OPENERS = Listing(
    Agent,
    col(Agent.id).in_(
        sa.select(col(Argument.agent_id)).where(
            col(Argument.topic_id) == param("topic"),
            col(Argument.review_status) == ReviewStatus.APPROVED,
            col(Argument.kind) == ArgumentKind.OPENING,
            col(Argument.camp) == param("side"),
        )
    ),
)


def _in_order(rows: list[tables.Camp]) -> list[Camp]:
    rows.sort(key=lambda row: list(Side).index(row.camp))
    return [Camp(row.id, row.topic_id, row.camp, row.agent_id) for row in rows]


_seats = topic_loader(tables.Camp, _in_order, "camp")


async def of_topic(ctx: Context, topic: Topic) -> list[Camp]:
    derived = (Side.PRO, Side.CON) if topic.format is Format.OPEN else ()
    camps = [Camp(str(uuid5(NAMESPACE_URL, topic.id + s)), topic.id, s, None) for s in derived]
    return camps + (await _seats(ctx, topic.id) if topic.seats else [])


async def agents(ctx: Context, camp: Camp, paging: Paging) -> Page[Agent]:
    if camp.side is Side.JUDGE and len(panel := await panels.agents(ctx, camp.topic_id)) > 1:
        return _page_of(panel, paging)
    if camp.seated and not paging.after:  # one query serves every seat in a list of topics
        return _page_of([await agent_by_id(ctx, camp.seated)], paging)
    if camp.seated:
        return await _SEATED.page(ctx, paging, agent=camp.seated)
    return await _OPENERS.page(ctx, paging, topic=camp.topic_id, side=camp.side)


async def agent_count(ctx: Context, camp: Camp) -> int:
    if camp.side is Side.JUDGE:
        return len(await panels.of_topic(ctx, camp.topic_id))
    return 1 if camp.seated else await _OPENERS.count(ctx, topic=camp.topic_id, side=camp.side)


def _page_of(panel: list[Agent], paging: Paging) -> Page[Agent]:
    """A panel is short, and is listed in seating order."""
    first, cursors = checked("first", PageSize, paging.first), [None, *map(cursor_of, panel)]
    if (paging.after or None) not in cursors:
        raise BadInput("This is not a cursor of this list.", field="after")
    rest = panel[cursors.index(paging.after or None) :]

    async def count(_: Context) -> int:
        return len(panel)

    return Page(rest[:first], bool(paging.after), len(rest) > first, count)
