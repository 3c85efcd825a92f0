"""Webhooks: subscriptions that a system key stores, and how far each has been delivered."""

import base64
import hmac
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from ipaddress import ip_address
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import AfterValidator, AnyHttpUrl
from sqlmodel import col, select

from rostra.errors import BadInput, NotFound, TooLarge, Unauthenticated
from rostra.models.engine.log import Cursor
from rostra.models.engine.statements import among, param, prepare
from rostra.models.events import EventKind
from rostra.models.tables import Event, SystemKey, Webhook, WebhookLease
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.core.inputs import Input, Json, Prose, Reference, given, text
from rostra.resolvers.events import addresses, feeds
from rostra.resolvers.identity import authentication

MAX_FOR_A_KEY = 1000
LONGEST_WAIT = timedelta(minutes=15)
PAUSES_AFTER = timedelta(days=3)

_LIVE_KEY = select(SystemKey).where(
    SystemKey.name == param("name"), col(SystemKey.revoked_at).is_(None)
)
_KEY, _LOCKED_KEY = prepare(_LIVE_KEY), prepare(_LIVE_KEY.with_for_update())
_ONE = select(Webhook).where(Webhook.id == param("id"))
_BY_ID, _LOCKED = prepare(_ONE), prepare(_ONE.with_for_update())
_IN_ORDER = select(Webhook).order_by(col(Webhook.created_at), col(Webhook.id))
_OF_KEY = prepare(_IN_ORDER.where(Webhook.key_name == param("name")))
_COUNT = prepare(select(sa.func.count()).where(Webhook.key_name == param("name")))
_SCHEDULE = prepare(select(Webhook.id, Webhook.next_attempt_at).where(~col(Webhook.paused)))
_NEWEST = (
    select(Event.position, Event.nonce)
    .where(col(Event.position) > param("after"), col(Event.position) <= param("until"))
    .where(among(Event.kind, "kinds"))
    .order_by(col(Event.position).desc())
    .limit(1)
)
_NEWEST_OF_ALL = prepare(_NEWEST)
_NEWEST_OF_TOPIC = prepare(_NEWEST.where(Event.topic_id == param("topic")))
_LEASE = prepare(select(WebhookLease).with_for_update())
_ADVANCE = prepare(
    sa.update(Webhook)
    .where(col(Webhook.id) == param("webhook"), col(Webhook.position) < param("to"))
    # A backup may have been restored since the event was read.
    .where(sa.exists().where(col(Event.position) == param("to"), col(Event.nonce) == param("of")))
    .values(position=param("to"), nonce=param("of"), failures=0)
    .values(dict.fromkeys(["last_error", "failing_since", "next_attempt_at"], sa.null()))
)


def _http_url(url: str) -> str:
    """In its normal form, in which an address has one spelling: `0x7f.1` is `127.0.0.1`."""
    try:
        return str(AnyHttpUrl(url))
    except ValueError:
        raise ValueError("Give an http or https URL") from None


def _object(value: Any) -> Any:
    if not isinstance(value, dict | None):
        raise ValueError("Must be an object")
    return value


class WebhookInput(Input):
    """A subscription, and where to post its results."""

    url: Annotated[str, text(2000), AfterValidator(_http_url)] = given(
        "An http or https URL, at a public address or one that the operator allows."
    )
    subscription: Prose = given("A GraphQL subscription. With `after`, it starts in the past.")
    variables: Annotated[Json, AfterValidator(_object)] = given("Its variables.", None)


class OneWebhook(Input):
    id: Reference = given("The webhook's id.")


@dataclass
class IssuedWebhook:
    webhook: Webhook
    secret: str


async def create(
    ctx: WriteContext,
    input: WebhookInput,
    parse: Callable[[str, dict[str, Any]], tuple[feeds.Feed, str | None]],
) -> IssuedWebhook:
    """`parse` gives a subscription's feed, and the cursor that it asks to start after."""
    name = _key_name(ctx)
    _check_address(ctx, input.url)
    variables = input.variables or {}
    feed, after = parse(input.subscription, variables)
    # The lock orders this against the key's revocation, which deletes its webhooks.
    if await ctx.db.first(_LOCKED_KEY, name=name) is None:
        raise Unauthenticated("This key was revoked. Ask for a new one.")
    if await ctx.db.one(_COUNT, name=name) >= MAX_FOR_A_KEY:
        raise TooLarge(f"A key is limited to {MAX_FOR_A_KEY:,} webhooks. Delete one first.")
    start = await feeds.start(ctx, feed, after)
    webhook = Webhook(
        key_name=name,
        url=input.url,
        subscription=input.subscription,
        variables=variables,
        topic_id=feed.topic_id,
        arguments_only=feed.kinds == feeds.ARGUMENTS,
        position=start.position,
        nonce=start.nonce,
        created_at=ctx.now,
    )
    ctx.db.insert(webhook)
    ctx.emit(EventKind.WEBHOOK_CHANGED, subject=webhook.id)
    return IssuedWebhook(webhook, secret_of(ctx, webhook))


async def of_caller(ctx: Context) -> list[Webhook]:
    name = _key_name(ctx)
    ctx.read_clock = True  # deliveries append no event, so the answer must not be kept
    return await ctx.db.all(_OF_KEY, name=name)


async def retry(ctx: WriteContext, input: OneWebhook) -> Webhook:
    """Ends a pause or a wait. The three days and the growing waits start again."""
    webhook = await _own(ctx, input.id)
    if webhook.failures or webhook.paused:
        ctx.db.update(webhook, paused=False, failures=0, failing_since=None, next_attempt_at=None)
        ctx.emit(EventKind.WEBHOOK_CHANGED, subject=webhook.id)
    return webhook


async def delete(ctx: WriteContext, input: OneWebhook) -> str:
    ctx.db.delete(await _own(ctx, input.id))
    ctx.emit(EventKind.WEBHOOK_CHANGED, subject=input.id)
    return input.id


def feed_of(webhook: Webhook) -> feeds.Feed:
    return feeds.Feed(feeds.ARGUMENTS if webhook.arguments_only else feeds.EVENTS, webhook.topic_id)


def cursor_of(webhook: Webhook) -> Cursor:
    return Cursor(webhook.position, webhook.nonce)


def secret_of(ctx: Context, webhook: Webhook) -> str:
    """Derived from the pepper, so that a copy of the database cannot sign."""
    digest = hmac.digest(ctx.runtime.pepper.encode(), f"webhook {webhook.id}".encode(), "sha256")
    return f"whsec_{base64.b64encode(digest).decode()}"


# For the process that sends them.


async def schedule(ctx: Context) -> dict[str, datetime | None]:
    """The webhooks that are not paused, each with the time of its retry if it waits for one."""
    return dict(await ctx.db.all(_SCHEDULE))


async def with_caller(ctx: Context, id: str) -> tuple[Webhook, Caller] | None:
    """None if it is paused or gone. It reads as whichever key has its key's name now."""
    if (webhook := await ctx.db.first(_BY_ID, id=id)) is None or webhook.paused:
        return None
    key = await ctx.db.first(_KEY, name=webhook.key_name)
    return (webhook, authentication.caller_of(key, ctx.now)) if key else None


async def note_delivery(ctx: WriteContext, id: str, cursor: Cursor) -> None:
    ctx.db.execute(_ADVANCE, webhook=id, to=cursor.position, of=cursor.nonce)


async def note_skipped(ctx: WriteContext, id: str, span: feeds.Span) -> None:
    """Moves past events that were not for it, which would otherwise stay in its backlog."""
    (kinds, topic), after, until, _ = span
    statement = _NEWEST_OF_TOPIC if topic else _NEWEST_OF_ALL
    if newest := await ctx.db.first(statement, after=after, until=until, kinds=kinds, topic=topic):
        await note_delivery(ctx, id, Cursor(*newest))


async def note_failure(ctx: WriteContext, id: str, reason: str, is_final: bool) -> datetime | None:
    """Gives the time of the next attempt, or None if the webhook is now paused or gone."""
    if (webhook := await ctx.db.first(_LOCKED, id=id)) is None:
        return None
    since = webhook.failing_since or ctx.now
    paused = is_final or ctx.now - since >= PAUSES_AFTER
    wait = min(timedelta(seconds=2 ** min(webhook.failures, 20)), LONGEST_WAIT)
    ctx.db.update(
        webhook,
        failures=webhook.failures + 1,
        last_error=reason,
        failing_since=since,
        paused=paused,
        # Spread out, so that webhooks which failed together do not all return together.
        next_attempt_at=None if paused else ctx.now + wait * random.uniform(1, 1.2),
    )
    return webhook.next_attempt_at


async def claim_lease(ctx: WriteContext, holder: str, lapsed: int | None) -> WebhookLease:
    """Takes or renews the lease, if it is free, is `holder`'s, or still has `lapsed` renewals."""
    lease = await ctx.db.one(_LEASE)
    if lease.holder in (None, holder) or lease.renewals == lapsed:
        ctx.db.update(lease, holder=holder, renewals=lease.renewals + 1)
    return lease


async def release_lease(ctx: WriteContext, holder: str) -> None:
    if (lease := await ctx.db.one(_LEASE)).holder == holder:
        ctx.db.update(lease, holder=None)


def _key_name(ctx: Context) -> str:
    ctx.caller.require_system()
    return str(ctx.caller.system_key)


async def _own(ctx: WriteContext, id: str) -> Webhook:
    name = _key_name(ctx)
    webhook = await ctx.db.first(_LOCKED, id=id)
    if webhook is None or webhook.key_name != name:
        raise NotFound("This key has no such webhook. `webhooks` lists those that it has.")
    return webhook


def _check_address(ctx: Context, url: str) -> None:
    try:
        address = ip_address(str(AnyHttpUrl(url).host).strip("[]"))
    except ValueError:
        return  # a name, whose addresses are judged at each connection
    if not addresses.may_reach(address, ctx.runtime.webhook_networks):
        raise BadInput(
            "Use a public address, or have the operator list this one in ROSTRA_WEBHOOK_NETWORKS.",
            field="url",
        )
