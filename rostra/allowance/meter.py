"""Measuring one request's work as it goes, and stopping it when it is too much."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from time import monotonic, thread_time
from typing import NoReturn

from rostra.allowance.accounts import OWN_WORK, Account, out_of_room
from rostra.errors import RateLimited, RostraError, TooLarge

MAX_BYTES = 64 * 2**20
SLICE_SECONDS = 0.002  # how long one request may keep the event loop
_CONTENDED_SLICE_SECONDS = 0.0007  # a post waits for a dozen of these
_TURNS_BETWEEN_SLICES = 10  # of the event loop: a short request needs several
_LARGE_BYTES = 64 * 1024
_HEAVY_SECONDS = 0.01
_HEAVY_BYTES = 256 * 1024


class Postponed(RateLimited):
    """A read turned out to be long, and must queue for one of the places for long reads."""

    def __init__(self) -> None:
        super().__init__(
            "Too many long reads are waiting. Ask for less, or for one thing at a time.",
            retry_after=5,
        )


class Meter:
    def __init__(self, account: Account = OWN_WORK) -> None:
        self.account = account
        self.spent = 0.0
        self.stopped: RostraError | None = None
        self.may_postpone = False
        self.is_long = False  # so its next snapshot queues with the long reads
        self.was_postponed = False
        self.is_over = False  # work that outlives its request must not hold its caller's bytes
        self._loaded = self._built = self._held = 0
        self._slice_began: float | None = None
        self._slice, self._cpu_at_slice = SLICE_SECONDS, 0.0
        self._takes_turns = self._has_turn = self._is_urgent = False
        self._pause: asyncio.Task[None] | None = None

    @cached_property
    def loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.get_running_loop()

    def charge(self, seconds: float) -> None:
        self.spent += seconds
        self.account.charge(seconds)

    def loaded(self, size: int) -> None:
        """Counts the bytes of rows."""
        self._loaded += size
        if self._loaded > MAX_BYTES:
            self.stop(
                TooLarge(
                    f"The request is past the limit of {MAX_BYTES // 2**20} MiB read from the "
                    "database. Ask for smaller pages or fewer texts, or export."
                )
            )
        self._hold(self._loaded)

    def built(self, size: int) -> None:
        """Counts the bytes of an answer, which shares its texts with the rows."""
        self._built += size
        self._hold(min(self._built, MAX_BYTES))

    def dropped(self) -> None:
        """All that was loaded or built so far is no longer held."""
        self.account.release(self._held)
        self._loaded = self._built = self._held = 0

    def reset(self) -> None:
        """For the end of a snapshot."""
        self._charge_slice()
        if self._held:
            self.dropped()
        if self.stopped:
            self.stopped.__traceback__ = None  # or a cycle would keep its frames' rows in memory
            self.stopped = None

    @contextmanager
    def postponable(self) -> Iterator[None]:
        """For work that will start again if it raises `Postponed`."""
        before = self.may_postpone, self.is_long
        self.may_postpone = True
        try:
            yield
        finally:
            self.may_postpone, self.is_long = before

    def stop(self, error: RostraError) -> NoReturn:
        self.stopped = error
        raise error

    def is_due(self) -> bool:
        """Whether `pace` has anything to do."""
        if self._pause or self.stopped:
            return True
        if self._slice_began is not None:
            return monotonic() - self._slice_began > self._slice
        if not self._has_turn and self._is_heavy():
            return True
        self._slice_began, self._cpu_at_slice, self._has_turn = monotonic(), thread_time(), False
        self.loop.call_soon(self._end_slice)
        return False

    async def pace(self) -> None:
        """Lets other requests run, if this one has kept the event loop for a whole slice.

        From then on it waits for a turn before each slice, as all of a heavy caller's do.
        """
        while self.is_due():
            if self.stopped:
                raise self.stopped
            if self._pause is None:
                self._charge_slice()
                self._pause = self.loop.create_task(self._wait_for_turn())
            await asyncio.shield(self._pause)  # all of the request's tasks wait for one turn

    async def take_turn(self) -> None:
        """Before work that may fill a slice, and cannot pause."""
        self._charge_slice()
        self._takes_turns, self._slice_began = True, None
        await self.pace()

    @contextmanager
    def urgent(self) -> Iterator[None]:
        """For work that others are waiting on, and so must wait for no turn."""
        self._is_urgent = True
        try:
            yield
        finally:
            self._is_urgent = False

    def _is_heavy(self) -> bool:
        if self.spent > _HEAVY_SECONDS or self._held > _HEAVY_BYTES:
            self.account.note_heavy()
        if self._is_urgent or self.account.is_own_work:
            return False
        return self.account.is_heavy or self._takes_turns or self._held > _LARGE_BYTES

    def _charge_slice(self) -> None:
        if self._slice_began is not None and monotonic() - self._slice_began > self._slice:
            began, self._cpu_at_slice = self._cpu_at_slice, thread_time()
            self.charge(seconds := self._cpu_at_slice - began)
            self._takes_turns |= seconds > SLICE_SECONDS

    def _end_slice(self) -> None:
        self._slice_began = None

    async def _wait_for_turn(self) -> None:
        """Heavy requests take their slices one at a time, however many they are."""
        if self._is_heavy():
            turns = self.account.process.turns
            await turns.enter(self.account)
            ends = monotonic() + SLICE_SECONDS
            for _ in range(_TURNS_BETWEEN_SLICES):
                if monotonic() < ends:
                    await asyncio.sleep(0)
            turns.leave(self.account)
            self._slice = _CONTENDED_SLICE_SECONDS if turns.in_use else SLICE_SECONDS
        self._pause, self._has_turn = None, True

    def _hold(self, size: int) -> None:
        if size > self._held and not self.is_over:
            self.account.hold(size - self._held)
            self._held = size
            if not self.account.has_room:
                self.stop(out_of_room())
