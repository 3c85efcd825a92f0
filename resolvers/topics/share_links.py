"""Tokens that read one topic, expire, and can be revoked."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated

from sqlmodel import col, select

from rostra.errors import NotFound
from rostra.models.engine.statements import among, param, prepare
from rostra.models.enums import Scope
from rostra.models.events import EventKind
from rostra.models.tables import ShareLink, Topic
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context, WriteContext, batched
from rostra.resolvers.core.inputs import Reference, between, checked
from rostra.resolvers.identity import keys
from rostra.resolvers.topics import locks

Hours = Annotated[int, between(1, 366 * 24)]

_BY_ID = prepare(select(ShareLink).where(ShareLink.id == param("id")).with_for_update())
_OF_TOPICS = prepare(
    select(ShareLink).where(among(ShareLink.topic_id, "ids")).order_by(col(ShareLink.issued_at))
)


@dataclass
class IssuedLink:
    link: ShareLink
    token: str


async def create(ctx: WriteContext, topic_id: str, hours: int) -> IssuedLink:
    checked("hours", Hours, hours)
    topic = await locks.topic_with(ctx, topic_id, Scope.ORGANIZE)
    token, columns = await keys.mint(ctx, "shr")
    link = ShareLink(topic_id=topic.id, expires_at=ctx.now + timedelta(hours=hours), **columns)
    ctx.emit(EventKind.TOPIC_TOUCHED, topic)
    return IssuedLink(ctx.db.insert(link), token)


async def revoke(ctx: WriteContext, link_id: str) -> ShareLink:
    checked("id", Reference, link_id)
    ctx.caller.require(Scope.ORGANIZE)
    link = await ctx.db.first(_BY_ID, id=link_id)
    if link is None:
        raise NotFound("No such share link. A topic's `shareLinks` lists them.")
    keys.revoke(ctx, link)
    return link


@batched
async def _links(ctx: Context, ids: list[str]) -> dict[str, list[ShareLink]]:
    links = await ctx.db.all(_OF_TOPICS, ids=ids)
    return lookups.grouped(ids, ((link.topic_id, link) for link in links))


async def of_topic(ctx: Context, topic: Topic) -> list[ShareLink]:
    return await _links(ctx, topic.id) if ctx.caller.may(Scope.ORGANIZE) else []
