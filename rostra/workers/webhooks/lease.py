"""The right to send, which one process holds at a time."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from uuid import uuid4

from rostra.errors import Unavailable
from rostra.resolvers.core.callers import OPERATOR
from rostra.resolvers.core.context import Runtime
from rostra.resolvers.core.transactions import write
from rostra.resolvers.events import webhooks

RENEW_SECONDS = 2
HELD_SECONDS = 8  # a holder that cannot renew stops after this long
LAPSED_SECONDS = 10  # and the others take over after this long


class Lease:
    """Each process times it by its own clock, from when it last saw the lease renewed."""

    def __init__(self, runtime: Runtime, on_expiry: Callable[[], None]) -> None:
        self._runtime = runtime
        self._on_expiry = on_expiry
        self._holder = str(uuid4())
        self._expiry: asyncio.TimerHandle | None = None
        self._renewals: int | None = None
        self._renewed_at = 0.0

    async def claim(self) -> bool:
        """Takes or renews it, and says whether this process holds it."""
        loop = self._runtime.loop
        began = loop.time()
        lapsed = self._renewals if began - self._renewed_at > LAPSED_SECONDS else None
        lease = await write(
            self._runtime, OPERATOR, lambda ctx: webhooks.claim_lease(ctx, self._holder, lapsed)
        )
        if lease.renewals != self._renewals:
            self._renewals, self._renewed_at = lease.renewals, loop.time()
        if lease.holder != self._holder or loop.time() > began + HELD_SECONDS:
            return False
        if self._expiry:
            self._expiry.cancel()
        self._expiry = loop.call_at(began + HELD_SECONDS, self._on_expiry)
        return True

    async def release(self) -> None:
        """Saves the next holder its wait."""
        if self._expiry:
            self._expiry.cancel()
            self._expiry = None
            with suppress(Unavailable, TimeoutError):
                async with asyncio.timeout(1):
                    await write(
                        self._runtime,
                        OPERATOR,
                        lambda ctx: webhooks.release_lease(ctx, self._holder),
                    )
