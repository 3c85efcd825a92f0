"""What is limited by count: sign-in links, and what a caller holds open."""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal, Self

from limits import RateLimitItem, parse
from limits.aio.storage import MemoryStorage, RedisStorage
from limits.aio.strategies import FixedWindowRateLimiter

from rostra.allowance.accounts import household
from rostra.errors import RateLimited

if TYPE_CHECKING:
    from redis.asyncio import ConnectionPool

log = logging.getLogger(__name__)

Spent = Literal["sign-in", "mail"]
Held = Literal["connection", "wait"]

RATES: dict[Spent, tuple[RateLimitItem, str]] = {
    "sign-in": (parse("30/hour"), "sign-in links for one network address"),
    "mail": (parse("5/15 minutes"), "sign-in links for one mailbox"),
}
CAPS: dict[Held, tuple[int, str]] = {
    "connection": (256, "open streams"),
    "wait": (256, "waiting requests"),
}
REDIS_TIMEOUT_SECONDS = 0.2
REDIS_REST_SECONDS = 5


class RateLimits:
    """Rates are counted in Redis while it answers, else in this process. Caps are per process."""

    def __init__(self, enabled: bool, redis_url: str | None, namespace: str) -> None:
        self._enabled = enabled
        self._held = Counter[tuple[Hashable, Held]]()
        self._local = FixedWindowRateLimiter(MemoryStorage())
        self._pool: ConnectionPool | None = None
        self._shared: FixedWindowRateLimiter | None = None
        self._redis_rests_until = 0.0
        if enabled and redis_url:
            from redis import asyncio as redis  # slow to load, and one process needs none

            self._pool = redis.ConnectionPool.from_url(redis_url)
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

    async def spend(self, who: str, kind: Spent) -> None:
        """Count one act by `who`, or raise `RateLimited`."""
        if self._enabled and (until := await self._refused_until(household(who), kind)):
            (limit, noun), seconds = RATES[kind], max(1, math.ceil(until - time.time()))
            raise RateLimited(
                f"Too many {noun}: the limit is {limit}. Try again in {seconds} s.",
                retry_after=seconds,
            )

    @contextmanager
    def hold(self, who: Hashable, kind: Held) -> Iterator[None]:
        """Count something that `who` keeps open during the block, or raise `RateLimited`."""
        cap, noun = CAPS[kind]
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

    async def _refused_until(self, who: str, kind: Spent) -> float | None:
        if self._shared and self._redis_rests_until <= time.monotonic():
            from redis import RedisError

            try:
                async with asyncio.timeout(REDIS_TIMEOUT_SECONDS):
                    return await _hit(self._shared, who, kind)
            except (RedisError, OSError) as error:
                self._redis_rests_until = time.monotonic() + REDIS_REST_SECONDS
                log.warning("Counting rate limits in this process: Redis failed with %r", error)
        return await _hit(self._local, who, kind)


async def _hit(limiter: FixedWindowRateLimiter, who: str, kind: Spent) -> float | None:
    limit, _ = RATES[kind]
    if await limiter.hit(limit, kind, who):
        return None
    return (await limiter.get_window_stats(limit, kind, who)).reset_time
