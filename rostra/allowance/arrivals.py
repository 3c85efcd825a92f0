"""Spreading a burst of requests over several turns of the event loop."""

import asyncio
from time import monotonic

from rostra.allowance.gates import Claimant, Gate

_SECONDS_A_TURN = 0.003


class Arrivals:
    """A caller's first request in a turn starts at once, and its others while there is time."""

    def __init__(self) -> None:
        self._callers: set[Claimant] = set()
        self._ends = 0.0
        self._next = Gate(16, share=8)  # the few that try in every turn, while the rest sleep

    def try_to_start(self, caller: Claimant) -> bool:
        if caller in self._callers and not self._has_time():
            return False
        self._start(caller)
        return True

    async def wait_for_start(self, caller: Claimant) -> None:
        await self._next.enter(caller)
        try:
            while not self._has_time():
                await asyncio.sleep(0)
            self._start(caller)
        finally:
            self._next.leave(caller)

    def _has_time(self) -> bool:
        return not self._callers or monotonic() < self._ends

    def _start(self, caller: Claimant) -> None:
        if not self._callers:
            self._ends = monotonic() + _SECONDS_A_TURN
            asyncio.get_running_loop().call_soon(self._callers.clear)
        self._callers.add(caller)
