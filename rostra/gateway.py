"""One running gateway: what the interfaces call, and the background work behind them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Coroutine, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
    suppress,
)
from typing import Any, Literal, Self, TypeVar

from rostra.allowance.accounts import (
    OWN_WORK,
    REQUEST_SECONDS,
    WRITE_SECONDS,
    WRONG_KEY_SECONDS,
    Account,
    Allowances,
)
from rostra.allowance.memory import share_one_heap
from rostra.allowance.meter import Meter
from rostra.caches.answers import AnswerCache
from rostra.caches.erasure import Erasure
from rostra.caches.keys import KeyCache
from rostra.errors import TooLarge, Unauthenticated, Unavailable
from rostra.metrics import Metrics
from rostra.models import migrations
from rostra.models.engine.database import Database
from rostra.models.engine.log import Cursor
from rostra.models.enums import Scope
from rostra.ratelimits import RateLimits
from rostra.resolvers.core.callers import ANYONE, OPERATOR, Caller
from rostra.resolvers.core.context import Clock, Context, Runtime, system_clock
from rostra.resolvers.core.transactions import Action, Idempotency, Writes, write, write_together
from rostra.resolvers.identity import keys, pepper
from rostra.resolvers.search import spans
from rostra.resolvers.topics import clock
from rostra.settings import Settings
from rostra.subscriptions.bus import Bus
from rostra.subscriptions.hub import Hub
from rostra.subscriptions.tail import Tail

log = logging.getLogger(__name__)
T = TypeVar("T")
Wait = Callable[[Coroutine[Any, Any, None]], Awaitable[None]]

TICK_SECONDS = 0.25
SWEEP_SECONDS = 60
BEFORE_COMMIT_SECONDS = 2  # other writers wait meanwhile


class Gateway:
    limits: RateLimits

    def __init__(
        self, settings: Settings, clock: Clock = system_clock, extensions: Sequence[Any] = ()
    ) -> None:
        self.settings = settings
        self.extensions = extensions
        self.served_at = ""
        self.database = Database(settings)
        self.runtime = Runtime(self.database, settings.pepper(), clock)
        self.runtime.webhook_networks = settings.webhook_networks
        self.allowances = Allowances(settings.rate_limits)
        self.metrics = Metrics(lambda: len(self.hub), self._pool_use)
        self.tail = Tail(self.database)
        self.key_cache = KeyCache(self.runtime)
        self.answers: AnswerCache[Any] = AnswerCache()
        self.hub = Hub(self.runtime, self.tail, self.metrics.delivered)
        self.tail.listeners += [self.key_cache, self.answers, self.hub, self.runtime.watchers]
        self.tail.listeners.append(Erasure(self.answers.clear))
        self.runtime.known_head = lambda: self.tail.cursor
        self.runtime.catch_up = self.tail.catch_up

    @property
    def public_url(self) -> str:
        """What links are built from. Never the Host header, which the caller chooses."""
        return self.settings.public_url or self.served_at

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        settings = self.settings
        share_one_heap()
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self.database.close)
            await asyncio.to_thread(migrations.set_up, settings)
            async with self.context(OPERATOR) as ctx:
                name = f"rostra:{(await pepper.verified_installation(ctx)).id}"
            await self.tail.start()
            bus = await stack.enter_async_context(Bus(settings.redis_url, name, self.tail.wake))
            self.runtime.announce = bus.announce
            self.limits = RateLimits(settings.rate_limits, settings.redis_url, name)
            await stack.enter_async_context(self.limits)
            stack.push_async_callback(self._record_last_uses)
            for work in (
                _alongside(self.tail.run()),
                repeating(TICK_SECONDS, self.tick),
                repeating(TICK_SECONDS, self.key_cache.record_uses),
                repeating(TICK_SECONDS, self.allowances.give_back_memory),
                repeating(SWEEP_SECONDS, self.sweep),
            ):
                await stack.enter_async_context(work)
            if self.database.wal:
                await stack.enter_async_context(
                    repeating(TICK_SECONDS, self.database.wal.keep_small)
                )
            stack.push_async_callback(self.hub.finished)
            stack.callback(self.drain)
            yield self

    @property
    def is_draining(self) -> bool:
        return self.runtime.watchers.closed

    def drain(self) -> None:
        """Ends every stream and long wait, so that their clients go elsewhere."""
        self.runtime.watchers.close()
        self.hub.close()

    async def admit(self, key: str | None, address: str) -> "RequestContext":
        """How every request begins."""
        return await self.begin(*await self.identify(key, address), key)

    async def begin(
        self, caller: Caller, account: Account, key: str | None, wait: Wait = lambda turn: turn
    ) -> "RequestContext":
        """For a request that has been identified, and that no kept answer serves."""
        arrivals = self.allowances.arrivals
        if not arrivals.try_to_start(account):
            await wait(arrivals.wait_for_start(account))
        return RequestContext(self, caller, account, key)

    async def identify(self, key: str | None, address: str) -> tuple[Caller, Account]:
        """Judges a request's key by the log as of its arrival, and charges for the request."""
        await self.tail.catch_up()
        return await self.presume(key, address)

    async def presume(self, key: str | None, address: str) -> tuple[Caller, Account]:
        """`identify`, by the log as far as it is known. `confirm` must come before any answer."""
        try:
            caller = self.key_cache.recall(key) or await self.key_cache.identify(
                key, self.allowances.of(address)
            )
        except Unauthenticated:
            await self.allowances.of(address).admit(WRONG_KEY_SECONDS)
            raise
        account = self.allowances.of(caller.identity if caller.key_hash else address)
        await account.admit(REQUEST_SECONDS)
        return caller, account

    async def confirm(self, key: str | None, head: Cursor | None = None) -> None:
        """Refuses a key that ended before its request arrived, and brings the caches up to date.

        `head` is where the log stood for a read since then. If the tail is there, that is enough.
        """
        if head != self.tail.cursor:
            await self.tail.catch_up()
        if not self.key_cache.recall(key):
            await self.key_cache.identify(key)

    def context(self, caller: Caller = ANYONE, address: str = "") -> "RequestContext":
        """With no address, it is Rostra's own work."""
        who = address if caller is ANYONE else caller.identity
        return RequestContext(self, caller, self.allowances.of(who) if address else OWN_WORK)

    async def operate(self, action: Action[T]) -> T:
        """A write by Rostra itself, which no scope or rate limit holds back."""
        return await write(self.runtime, OPERATOR, action)

    async def issue_system_key(self, name: str, scopes: Collection[Scope]) -> str:
        return await self.operate(lambda ctx: keys.issue_system_key(ctx, name, scopes))

    async def tick(self) -> None:
        await clock.tick(self.runtime)

    async def sweep(self) -> None:
        self.allowances.forget_idle()
        await self.operate(clock.clear_expired)
        while await self.operate(spans.summarize):
            pass

    async def _record_last_uses(self) -> None:
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(1):
                await self.key_cache.record_uses()

    def _pool_use(self) -> dict[str, tuple[int, int]]:
        return {name: (pool.in_use, pool.size) for name, pool in self.database.pools.items()}


class RequestContext(Context):
    """The context of one request. Leaving it gives its connection back."""

    def __init__(
        self, gateway: Gateway, caller: Caller, account: Account, key: str | None = None
    ) -> None:
        self._snapshot = gateway.database.snapshot("requests", Meter(account))
        super().__init__(gateway.runtime, caller, self._snapshot)
        self.gateway = gateway
        self.version = gateway.answers.version
        self.idempotency: Idempotency | None = None
        self.stored = False  # it has committed a write, which no later error undoes
        self._key = key
        self._writes: Writes | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.forget()
        await self._snapshot.__aexit__()

    async def confirm(self) -> None:
        """For a request whose caller was presumed, and that has yet to read."""
        await self.gateway.confirm(self._key)
        self.version = self.gateway.answers.version

    async def confirm_after_reading(self) -> None:
        await self.gateway.confirm(self._key, self.head_seen)

    async def recheck_key(self) -> Caller:
        if self._key is None:
            return self.caller
        await self.gateway.tail.catch_up()
        return await self.gateway.key_cache.identify(self._key)

    async def write(self, action: Action[T]) -> T:
        """What is read afterwards comes from a new snapshot, which includes the write."""
        self.caller.require_key()
        if self._writes is None:
            return await self.write_together(lambda: self.write(action), is_single=True)
        self.account.charge(WRITE_SECONDS)
        return await self._writes.run(action)

    async def write_together(self, work: Callable[[], Awaitable[T]], *, is_single: bool) -> T:
        """Every `write` that `work` makes is in one transaction. It may be run more than once."""

        async def joined(writes: Writes) -> tuple[T, int]:
            self._writes = writes
            try:
                return await work(), writes.count
            finally:
                self._writes = None

        await self.close()
        result, count = await write_together(
            self.runtime, self.caller, joined, self.idempotency, self.meter, is_single=is_single
        )
        await self.close()
        self.stored |= count > 0
        return result

    @property
    def has_issued_secret(self) -> bool:
        return self._writes is not None and self._writes.has_issued_secret

    @asynccontextmanager
    async def before_commit(self) -> AsyncIterator[None]:
        """Inside `write_together`: reads in the block see what has been written so far."""
        assert self._writes
        self.forget()
        self.db = transaction = self._writes.db
        try:
            await transaction.publish()
            transaction.is_metered = True
            async with asyncio.timeout(BEFORE_COMMIT_SECONDS):
                with self.meter.urgent():
                    yield
        except TimeoutError:
            raise TooLarge(
                f"A request that issues a secret must read its result within the limit of "
                f"{BEFORE_COMMIT_SECONDS} seconds. Nothing was stored. Select less."
            ) from None
        finally:
            self.forget()
            self.db = self._snapshot

    def hold(self, kind: Literal["connection", "wait"]) -> AbstractContextManager[None]:
        return self.gateway.limits.hold(self.account, kind)


def repeating(
    seconds: float, work: Callable[[], Awaitable[None]]
) -> AbstractAsyncContextManager[None]:
    async def repeat() -> None:
        while True:
            try:
                await work()
            except Unavailable:
                pass  # the driver has logged why, and the next turn tries again
            except Exception:
                log.exception("Background work failed")
            await asyncio.sleep(seconds)

    return _alongside(repeat())


@asynccontextmanager
async def _alongside(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
