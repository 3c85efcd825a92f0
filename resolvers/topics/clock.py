"""What time alone brings about: topics' steps, and records that expire."""

import logging
from contextlib import suppress
from functools import partial

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.errors import NotFound, Unavailable
from rostra.models.engine.statements import param, prepare
from rostra.models.tables import IdempotencyRecord, OwnerSession, ShareLink, SignInLink, Topic
from rostra.resolvers.core.callers import OPERATOR
from rostra.resolvers.core.context import Runtime, WriteContext
from rostra.resolvers.core.transactions import write
from rostra.resolvers.topics import locks, share_links

log = logging.getLogger(__name__)

_TOPICS_AT_ONCE = 50
_DUE = prepare(
    select(Topic.id).where(col(Topic.due_at) <= param("now")).order_by(col(Topic.due_at))
)
_LAPSED = prepare(
    select(ShareLink.id).where(
        col(ShareLink.revoked_at).is_(None), col(ShareLink.expires_at) <= param("now")
    )
)
_EXPIRED = [
    prepare(sa.delete(model).where(col(model.expires_at) <= param("now")))
    for model in (IdempotencyRecord, SignInLink, OwnerSession)
]


async def tick(runtime: Runtime) -> None:
    """Every process ticks. A step happens once, because it is decided under the topic's lock."""
    async with runtime.database.snapshot("clock") as db:
        due = await db.all(_DUE, now=runtime.clock())
        lapsed = await db.all(_LAPSED, now=runtime.clock())
    for start in range(0, len(due), _TOPICS_AT_ONCE):
        await _step(runtime, due[start : start + _TOPICS_AT_ONCE])
    for link_id in lapsed:  # revoking it is what ends its streams
        with suppress(NotFound):
            await write(runtime, OPERATOR, partial(share_links.revoke, link_id=link_id))


async def _step(runtime: Runtime, topic_ids: list[str]) -> None:
    async def lock_each(ctx: WriteContext) -> None:
        for topic_id in sorted(topic_ids):
            with suppress(NotFound):  # deleted since it fell due
                await locks.topic(ctx, topic_id)

    try:
        await write(runtime, OPERATOR, lock_each)
    except Unavailable:
        raise
    except Exception:
        # One damaged topic must not stop the clock for the others.
        if len(topic_ids) == 1:
            log.exception("The clock cannot step topic %s", topic_ids[0])
        else:
            for topic_id in topic_ids:
                await _step(runtime, [topic_id])


async def clear_expired(ctx: WriteContext) -> None:
    for statement in _EXPIRED:
        ctx.db.execute(statement, now=ctx.now)
