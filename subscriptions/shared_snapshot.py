"""One snapshot of the database, on which a step renders for many callers."""

from collections.abc import Hashable
from typing import Any, Self

from rostra.allowance.meter import Meter
from rostra.resolvers.core.callers import ANYONE, Caller
from rostra.resolvers.core.context import Context, Runtime


class SharedSnapshot:
    def __init__(self, runtime: Runtime, meter: Meter) -> None:
        self.meter = meter
        self.anyone = Context(runtime, ANYONE, runtime.database.snapshot("delivery", meter))
        # What views have loaded. No text outlives its snapshot, so an erasure has none to clear.
        self.loaded: dict[Hashable, Any] = {}
        self._contexts = {ANYONE: self.anyone}

    def by(self, caller: Caller) -> Context:
        if caller not in self._contexts:
            self._contexts[caller] = self.anyone.beside(caller)
        return self._contexts[caller]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for ctx in self._contexts.values():
            ctx.forget()
        await self.anyone.db.__aexit__()
