"""A limit on calls at once, which serves the oldest debate first."""

import asyncio
import heapq
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count


class Slots:
    """Served in order of arrival, all debates would move in step and keep the judges idle."""

    def __init__(self, number: int) -> None:
        self._free = number
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self._arrivals = count()

    @asynccontextmanager
    async def hold(self, rank: int) -> AsyncIterator[None]:
        """The lowest rank is served first."""
        granted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (rank, next(self._arrivals), granted))
        self._grant()
        try:
            await granted
            yield
        finally:
            if not granted.cancelled():
                self._free += 1
                self._grant()

    def _grant(self) -> None:
        while self._free and self._waiting:
            *_, granted = heapq.heappop(self._waiting)
            if not granted.cancelled():
                self._free -= 1
                granted.set_result(None)
