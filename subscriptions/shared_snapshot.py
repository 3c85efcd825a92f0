"""Groups that step at the same moment share one snapshot, and so share each load."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rostra.resolvers.core.callers import ANYONE, Caller
from rostra.resolvers.core.context import Context, Runtime

MAX_GROUPS = 100


class SharedSnapshot:
    """One snapshot, as each caller sees it."""

    def __init__(self, runtime: Runtime) -> None:
        self.groups = 0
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


class SharedSnapshots:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._forming: SharedSnapshot | None = None

    @asynccontextmanager
    async def join(self) -> AsyncIterator[SharedSnapshot]:
        """Waits one turn of the event loop for others. The snapshot begins after the last joins."""
        if self._forming is None or self._forming.groups >= MAX_GROUPS:
            self._forming = SharedSnapshot(self._runtime)
        snapshot = self._forming
        snapshot.groups += 1
        try:
            try:
                await asyncio.sleep(0)
            finally:
                if self._forming is snapshot:
                    self._forming = None
            yield snapshot
        finally:
            snapshot.groups -= 1
            if not snapshot.groups:
                await snapshot.close()
