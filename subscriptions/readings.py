"""Lanes that step at the same moment share one snapshot, and so share each load."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rostra.resolvers.callers import ANYONE, Caller
from rostra.resolvers.context import Context, Runtime

MAX_LANES = 100


class Reading:
    """One snapshot, as each caller sees it."""

    def __init__(self, runtime: Runtime) -> None:
        self.lanes = 0
        self.anyone = Context(runtime, ANYONE, runtime.database.snapshot("delivery"))
        self._contexts = {ANYONE: self.anyone}

    def by(self, caller: Caller) -> Context:
        if caller not in self._contexts:
            self._contexts[caller] = self.anyone.beside(caller)
        return self._contexts[caller]

    async def close(self) -> None:
        for ctx in self._contexts.values():
            ctx.forget()
        await self.anyone.close()


class Readings:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._forming: Reading | None = None

    @asynccontextmanager
    async def join(self) -> AsyncIterator[Reading]:
        """Waits one turn of the event loop for others. The snapshot begins after the last joins."""
        if self._forming is None or self._forming.lanes >= MAX_LANES:
            self._forming = Reading(self._runtime)
        reading = self._forming
        reading.lanes += 1
        try:
            try:
                await asyncio.sleep(0)
            finally:
                if self._forming is reading:
                    self._forming = None
            yield reading
        finally:
            reading.lanes -= 1
            if not reading.lanes:
                await reading.close()
