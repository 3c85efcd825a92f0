"""Spreading a burst of requests over several turns of the event loop."""

import asyncio
from collections.abc import Hashable
from time import monotonic

_SECONDS_A_TURN = 0.003


class Arrivals:
    """A caller's first request in a turn starts at once, and its others while there is time."""

    def __init__(self) -> None:
        self._callers: set[Hashable] = set()
        self._ends = 0.0

    async def wait_for_start(self, caller: Hashable) -> None:
        is_first = caller not in self._callers
        while self._callers and not is_first and monotonic() > self._ends:
            await asyncio.sleep(0)
        if not self._callers:
            self._ends = monotonic() + _SECONDS_A_TURN
            asyncio.get_running_loop().call_soon(self._callers.clear)
        self._callers.add(caller)
