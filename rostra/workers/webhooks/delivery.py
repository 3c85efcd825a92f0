"""Delivering one webhook's results: each is posted, and its cursor stored, before the next."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rostra.allowance.accounts import Allowances
from rostra.errors import RostraError, Unauthenticated, Unavailable
from rostra.resolvers.core.callers import ANYONE, Caller
from rostra.resolvers.core.context import Context, Runtime
from rostra.resolvers.events import feeds, webhooks
from rostra.subscriptions.hub import Hub
from rostra.subscriptions.subscriber import Message, Subscriber, Subscription
from rostra.subscriptions.tail import Tail
from rostra.workers.webhooks.commits import Commits

if TYPE_CHECKING:
    from rostra.workers.webhooks.client import Client

log = logging.getLogger(__name__)

Parse = Callable[[str, dict[str, Any], Caller], Subscription]
Post = Callable[[str, bytes], Awaitable[str | None]]

_POST_SECONDS = 0.0005  # what a post and its commit are charged
_QUIET_SECONDS = 2  # after which a cursor moves past the events that were skipped
_RESTART_SECONDS = 0.5  # after a fault that is not the webhook's


class _Inbox:
    """Has room for one message, so each is rendered just before it is posted."""

    def __init__(self) -> None:
        self.has_room = True
        self.stored = 0  # the position up to which the stored cursor is right
        self.items = asyncio.Queue[Message | RostraError]()
        self._on_drained: list[Callable[[], None]] = []

    def send(self, message: Message) -> bool:
        self.has_room = False
        self.items.put_nowait(message)
        return False

    def when_drained(self, callback: Callable[[], None]) -> None:
        self._on_drained.append(callback)
        if self.has_room:
            self.drain()

    def end(self, error: RostraError) -> None:
        self.items.put_nowait(error)

    def drain(self) -> None:
        self.has_room = True
        while self._on_drained:
            self._on_drained.pop(0)()


class Deliveries:
    def __init__(
        self, runtime: Runtime, tail: Tail, hub: Hub, allowances: Allowances, parse: Parse
    ) -> None:
        self.revocations = 0  # how often the tail has heard of one
        self._runtime = runtime
        self._tail = tail
        self._hub = hub
        self._allowances = allowances
        self._parse = parse
        self._commits = Commits(runtime, tail)
        self._loading = asyncio.Semaphore(2)  # of the connections that requests use
        self._client: Client | None = None

    async def prepare(self) -> None:
        if self._client is None:
            module = await asyncio.to_thread(import_module, "rostra.workers.webhooks.client")
            self._client = module.Client(self._runtime.webhook_networks)

    async def close(self) -> None:
        await self._commits.finish()
        if self._client:
            await self._client.close()

    async def run(self, id: str, due: datetime | None) -> None:
        """Until the webhook is paused or gone. Each retry starts afresh from the stored cursor."""
        while due is not None:
            await asyncio.sleep((due - self._runtime.clock()).total_seconds())
            is_final = False
            try:
                if (fault := await self._follow(id)) is None:
                    return
            except (Unavailable, Unauthenticated):  # its key may have been replaced
                await asyncio.sleep(_RESTART_SECONDS)
                due = self._runtime.clock()
                continue
            except RostraError as error:
                fault, is_final = str(error), isinstance(error, feeds.TopicDeleted)
            except Exception:
                log.exception("Webhook %s failed", id)
                fault = "Rostra failed."
            log.info("Webhook %s: %s", id, fault)
            due = await self._commits.store(
                partial(webhooks.note_failure, id=id, reason=fault, is_final=is_final)
            )

    async def _follow(self, id: str) -> str | None:
        """Posts results until one fails, and says why. Gives None if the webhook is gone."""
        inbox = _Inbox()
        async with self._loading:
            if (joined := await self._join(id, inbox)) is None:
                return None
        subscriber, post = joined
        try:
            while isinstance(item := await self._next(id, subscriber, inbox), Message):
                subscriber.account.charge(_POST_SECONDS)
                if fault := await post(f"{id}_{item.cursor}", item.payload):
                    return fault
                delivered = partial(webhooks.note_delivery, id=id, cursor=item.cursor)
                inbox.stored = item.cursor.position
                del item  # or its text would be kept until the next event
                await self._commits.store(delivered)
                inbox.drain()
            raise item
        finally:
            self._hub.remove(subscriber)
            inbox.drain()

    async def _next(self, id: str, subscriber: Subscriber, inbox: _Inbox) -> Message | RostraError:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_QUIET_SECONDS):
                    return await inbox.items.get()
            if inbox.has_room and (passed := self._hub.position_of(subscriber)) > inbox.stored:
                skipped, inbox.stored = feeds.Span(subscriber.feed, inbox.stored, passed, 1), passed
                await self._commits.store(partial(webhooks.note_skipped, id=id, span=skipped))

    async def _join(self, id: str, inbox: _Inbox) -> tuple[Subscriber, Post] | None:
        assert self._client
        revocations = None
        while revocations != self.revocations:  # the hub hears only of those after it is joined
            await self._tail.catch_up()
            revocations = self.revocations
            async with self._runtime.database.snapshot() as db:
                found = await webhooks.with_caller(Context(self._runtime, ANYONE, db), id)
                if found is None:
                    return None
                webhook, caller = found
                ctx = Context(self._runtime, caller, db)
                feed, view, _ = self._parse(webhook.subscription, webhook.variables, caller)
                start = await feeds.start(ctx, feed, str(webhooks.cursor_of(webhook)))
        account, inbox.stored = self._allowances.of(caller.identity), start.position
        self._hub.add(subscriber := Subscriber(caller, account, feed, view, inbox, start.position))
        return subscriber, partial(self._client.post, webhook.url, webhooks.secret_of(ctx, webhook))
