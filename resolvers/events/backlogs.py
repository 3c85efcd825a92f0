"""How far behind each webhook is."""

from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.models.engine.statements import among, param, prepare
from rostra.models.tables import Event, Webhook
from rostra.resolvers.core.context import Context
from rostra.resolvers.events import webhooks

MOST_COUNTED = 10_000

_ALL = prepare(select(Webhook))
_AFTER = (
    sa.select(col(Event.at))
    .where(col(Event.position) > param("after"), among(Event.kind, "kinds"))
    .order_by(col(Event.position))
    .limit(MOST_COUNTED)
)
_OF_ALL, _OF_TOPIC = (
    prepare(select(sa.func.count(), sa.func.min(events.subquery().c.at)))
    for events in (_AFTER, _AFTER.where(col(Event.topic_id) == param("topic")))
)


class Backlog(NamedTuple):
    webhook: Webhook
    events: int  # those of its feed that it has neither delivered nor skipped
    seconds: float  # the age of the oldest


async def of_all(ctx: Context) -> list[Backlog]:
    ctx.caller.require_unconfined()
    found = []
    for webhook in await ctx.db.all(_ALL):
        kinds, topic = webhooks.feed_of(webhook)
        count, oldest = await ctx.db.one(
            _OF_TOPIC if topic else _OF_ALL, after=webhook.position, kinds=kinds, topic=topic
        )
        age = max((ctx.now - oldest).total_seconds(), 0) if oldest else 0
        found.append(Backlog(webhook, count, age))
    return found
