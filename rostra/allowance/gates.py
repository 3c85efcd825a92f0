"""A fixed number of places, shared fairly among callers."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from time import monotonic
from typing import Protocol


class Claimant(Protocol):
    is_limited: bool
    is_own_work: bool

    @property
    def recent(self) -> float: ...


class Gate:
    """No caller holds more than `share` places. Callers take turns, after Rostra's own work.

    Every other turn goes to a caller that has only just begun to wait, if there is one. So one
    who asks for little does not wait a whole round behind those who ask without end.
    """

    def __init__(self, size: int, share: int) -> None:
        self.size = size
        self.in_use = 0
        self._share = share
        self._closings = 0
        self._held: dict[Claimant, int] = {}
        self._waiting: dict[Claimant, deque[asyncio.Future[None]]] = {}
        self._newcomers: dict[Claimant, None] = {}  # who wait, and have not had a turn meanwhile
        self._own_work: set[Claimant] = set()  # who waits
        self._favours_newcomer = True

    def try_to_enter(self, caller: Claimant) -> bool:
        if self.has_place_for(caller):
            self._admit(caller)
            return True
        return False

    async def enter(self, caller: Claimant, time_left: Callable[[], float] | None = None) -> None:
        """Raises `TimeoutError` once `time_left`, which may grow meanwhile, has run out."""
        if self.try_to_enter(caller):
            return
        turn = asyncio.get_running_loop().create_future()
        if caller not in self._waiting and caller not in self._held:
            self._newcomers[caller] = None
        self._waiting.setdefault(caller, deque()).append(turn)
        if caller.is_own_work:
            self._own_work.add(caller)
        try:
            while not turn.done():
                seconds = time_left() if time_left else None
                if seconds is not None and seconds <= 0:
                    raise TimeoutError
                await asyncio.wait([turn], timeout=seconds)
        except BaseException:
            if turn.done():
                self.leave(caller)
            else:
                self._waiting[caller].remove(turn)
                if not self._waiting[caller]:
                    del self._waiting[caller]
                    self._newcomers.pop(caller, None)
                    self._own_work.discard(caller)
            raise

    def enter_within(self, caller: Claimant, seconds: float) -> Awaitable[None]:
        ends = monotonic() + seconds
        return self.enter(caller, lambda: ends - monotonic())

    def leave(self, caller: Claimant) -> None:
        self.in_use -= 1
        if held := self._held.pop(caller) - 1:
            self._held[caller] = held
        if self._waiting:
            self._fill()

    def has_place_for(self, caller: Claimant) -> bool:
        return self._has_place() and self.is_under_share(caller)

    def is_awaited_by(self, caller: Claimant) -> bool:
        return caller in self._waiting

    def is_held_by(self, caller: Claimant) -> bool:
        return caller in self._held

    def is_under_share(self, caller: Claimant) -> bool:
        return self._held.get(caller, 0) < self._share or not caller.is_limited

    @contextmanager
    def closed(self) -> Iterator[None]:
        """Lets nobody else in during the block."""
        self._closings += 1
        try:
            yield
        finally:
            self._closings -= 1
            self._fill()

    def _fill(self) -> None:
        while self._has_place() and self._waiting:
            if (caller := self._next(filter(self.is_under_share, self._waiting))) is None:
                return
            turns = self._waiting.pop(caller)
            turns.popleft().set_result(None)
            self._newcomers.pop(caller, None)
            if turns:
                self._waiting[caller] = turns
            else:
                self._own_work.discard(caller)
            self._admit(caller)

    def _next(self, ready: Iterator[Claimant]) -> Claimant | None:
        self._favours_newcomer = not self._favours_newcomer
        first = chain(self._own_work, self._newcomers if self._favours_newcomer else (), ready)
        return next(first, None)

    def _has_place(self) -> bool:
        return self.in_use < self.size and not self._closings

    def _admit(self, caller: Claimant) -> None:
        self.in_use += 1
        self._held[caller] = self._held.get(caller, 0) + 1
