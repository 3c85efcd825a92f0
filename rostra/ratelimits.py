"""How often each caller may ask, and how much it may hold open."""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from ipaddress import IPv6Address, IPv6Network
from typing import Literal, NamedTuple, Self

from cachetools import TTLCache
from limits import RateLimitItem, parse
from limits.aio.storage import MemoryStorage, RedisStorage
from limits.aio.strategies import FixedWindowRateLimiter
from redis import RedisError
from redis.asyncio import ConnectionPool

from rostra.errors import RateLimited

log = logging.getLogger(__name__)

Spent = Literal["request", "write", "sign-in", "mail"]
Held = Literal["connection", "wait"]


class Rate(NamedTuple):
    limit: RateLimitItem
    noun: str
    batch: int = 1
    """A process draws this many at a time, so that most requests never reach the store."""


RATES: dict[Spent, Rate] = {
    "request": Rate(parse("6000/minute"), "requests", batch=20),
    "write": Rate(parse("1200/minute"), "writes", batch=10),
    "sign-in": Rate(parse("30/hour"), "sign-in links for one network address"),
    "mail": Rate(parse("5/15 minutes"), "sign-in links for one mailbox"),
}
CAPS: dict[Held, tuple[int, str]] = {
    "connection": (256, "open streams"),
    "wait": (32, "waiting requests"),
}
REDIS_TIMEOUT_SECONDS = 0.2
REDIS_REST_SECONDS = 5


@dataclass(slots=True)
class _Allowance:
    left: int = 0
    refused_until: float = 0
    drawing: asyncio.Lock = field(default_factory=asyncio.Lock)


class RateLimits:
    """Rates are counted in Redis while it answers, else in this process. Caps are per process."""

    def __init__(self, enabled: bool, redis_url: str | None, namespace: str) -> None:
        self._enabled = enabled
        self._allowances: MutableMapping[tuple[str, Spent], _Allowance] = TTLCache(100_000, ttl=60)
        self._held = Counter[tuple[str, Held]]()
        # A memory store scans all its keys at each hit, so long windows are kept apart from short.
        self._local = {kind: FixedWindowRateLimiter(MemoryStorage()) for kind in RATES}
        self._pool: ConnectionPool | None = None
        self._shared: FixedWindowRateLimiter | None = None
        self._redis_rests_until = 0.0
        if enabled and redis_url:
            self._pool = ConnectionPool.from_url(redis_url)
            storage = RedisStorage(
                "async+redis://",
                implementation="redispy",
                key_prefix=f"{namespace}:limits",
                connection_pool=self._pool,  # type: ignore[arg-type]
            )
            self._shared = FixedWindowRateLimiter(storage)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._pool:
            await self._pool.aclose()

    def spend_at_once(self, who: str, kind: Spent) -> bool:
        """Count one act against what is already drawn. If there is nothing, call `spend`."""
        if not self._enabled:
            return True
        allowance = self._allowances.get((who, kind))
        if allowance is None or not allowance.left:
            return False
        allowance.left -= 1
        return True

    async def spend(self, who: str, kind: Spent) -> None:
        """Count one act by `who`, or raise `RateLimited`."""
        if self.spend_at_once(who, kind):
            return
        allowance = self._allowances.setdefault((who, kind), _Allowance())
        async with allowance.drawing:
            if not allowance.left and allowance.refused_until <= time.time():
                allowance.left, allowance.refused_until = await self._draw(who, kind)
        if not allowance.left:
            rate = RATES[kind]
            seconds = max(1, math.ceil(allowance.refused_until - time.time()))
            raise RateLimited(
                f"Too many {rate.noun}: the limit is {rate.limit}. Try again in {seconds} s.",
                retry_after=seconds,
            )
        allowance.left -= 1

    @contextmanager
    def hold(self, who: str, kind: Held) -> Iterator[None]:
        """Count something that `who` keeps open during the block, or raise `RateLimited`."""
        (cap, noun), who = CAPS[kind], _household(who)
        if self._enabled and self._held[who, kind] >= cap:
            raise RateLimited(
                f"Too many {noun}: the limit is {cap} for each caller. Close one and try again.",
                retry_after=1,
            )
        self._held[who, kind] += 1
        try:
            yield
        finally:
            self._held[who, kind] -= 1
            if not self._held[who, kind]:
                del self._held[who, kind]

    async def _draw(self, who: str, kind: Spent) -> tuple[int, float]:
        if self._shared and self._redis_rests_until <= time.monotonic():
            try:
                async with asyncio.timeout(REDIS_TIMEOUT_SECONDS):
                    return await _draw_from(self._shared, who, kind)
            except (RedisError, OSError) as error:
                self._redis_rests_until = time.monotonic() + REDIS_REST_SECONDS
                log.warning("Counting rate limits in this process: Redis failed with %r", error)
        return await _draw_from(self._local[kind], who, kind)


async def _draw_from(limiter: FixedWindowRateLimiter, who: str, kind: Spent) -> tuple[int, float]:
    """Return how many acts were granted and, if none, when the window ends."""
    rate, who = RATES[kind], _household(who)
    if await limiter.hit(rate.limit, kind, who, cost=rate.batch):
        return rate.batch, 0
    window = await limiter.get_window_stats(rate.limit, kind, who)
    return 0, window.reset_time


def _household(who: str) -> str:
    """An IPv6 customer has a whole /64 of addresses, which count as one."""
    try:
        address = IPv6Address(who)
    except ValueError:
        return who
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
