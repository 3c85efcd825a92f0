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
from rostra.resolvers.core.inputs import Input, Reference, between, given
from rostra.resolvers.identity import keys
from rostra.resolvers.topics import locks

_BY_ID = prepare(select(ShareLink).where(ShareLink.id == param("id")).with_for_update())
_OF_TOPICS = prepare(
    select(ShareLink).where(among(ShareLink.topic_id, "ids")).order_by(col(ShareLink.issued_at))
)


@dataclass
class IssuedLink:
    link: ShareLink
    token: str


class ShareInput(locks.OrganizerInput):
    hours: Annotated[int, between(1, 366 * 24)] = given("How long it works.", 168)


class UnshareInput(Input):
    scope = Scope.ORGANIZE

    id: Reference = given("The link's id.")


async def create(ctx: WriteContext, input: ShareInput) -> IssuedLink:
    topic = await locks.managed_topic(ctx, input)
    token, columns = await keys.mint(ctx, "shr")
    link = ShareLink(
        topic_id=topic.id, expires_at=ctx.now + timedelta(hours=input.hours), **columns
    )
    ctx.emit(EventKind.TOPIC_TOUCHED, topic)
    return IssuedLink(ctx.db.insert(link), token)


async def unshare(ctx: WriteContext, input: UnshareInput) -> ShareLink:
    ctx.caller.require(input.scope)
    return await revoke(ctx, input.id)


async def revoke(ctx: WriteContext, link_id: str) -> ShareLink:
    link = await ctx.db.first(_BY_ID, id=link_id)
    topic = await lookups.topic_by_id(ctx, link.topic_id) if link else None
    if not (link and topic and ctx.caller.manages(topic)):
        raise NotFound("No such share link. A topic's `shareLinks` lists them.")
    keys.revoke(ctx, link)
    return link


@batched
async def _links(ctx: Context, ids: list[str]) -> dict[str, list[ShareLink]]:
    links = await ctx.db.all(_OF_TOPICS, ids=ids)
    return lookups.grouped(ids, ((link.topic_id, link) for link in links))


async def of_topic(ctx: Context, topic: Topic) -> list[ShareLink]:
    is_organizer = ctx.caller.may(Scope.ORGANIZE) and ctx.caller.manages(topic)
    return await _links(ctx, topic.id) if is_organizer else []
