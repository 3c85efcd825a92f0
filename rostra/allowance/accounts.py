"""How much work each caller has caused in this process, and how much memory it holds."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import lru_cache
from ipaddress import IPv6Address, IPv6Network
from time import monotonic
from weakref import WeakValueDictionary

from rostra.allowance import memory
from rostra.allowance.arrivals import Arrivals
from rostra.allowance.garbage import Collector
from rostra.allowance.gates import Gate
from rostra.errors import RateLimited

# An allowance regains a second each second, and only a wrong key is charged for longer than it
# takes. So a caller that does one thing at a time never runs out.
ALLOWANCE_SECONDS = 20.0
MAX_DELAY_SECONDS = 2.0
EXPORT_QUEUE_SECONDS = 20

REQUEST_SECONDS = 0.00005
WRITE_SECONDS = 0.0005
WRONG_KEY_SECONDS = 0.02

CALLER_BYTES = 96 * 2**20
PROCESS_BYTES = 128 * 2**20
ASSURED_BYTES = 2 * 2**20  # what a caller may hold however much the others do

_RECENT_SECONDS = 30
_WORTH_GIVING_BACK = 16 * 2**20


class Allowances:
    """The accounts of one process. If not `enabled`, only the process's own bounds hold."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self.held = 0
        self.most_held = 0  # since memory was last given back
        self.turns = Gate(1, 1)  # on the event loop, for work that has been long on it
        self.arrivals = Arrivals()
        self.documents = Gate(1, 1)  # for parsing long ones
        self.exports = Gate(192, share=8)  # each has about 500 KB read ahead or unsent
        self.collector: Collector | None = None  # in a process that does nothing but serve
        self.heavy_until = 0.0  # the latest of its accounts'
        self._active: dict[str, Account] = {}
        self._referenced: WeakValueDictionary[str, Account] = WeakValueDictionary()

    def of(self, who: str) -> "Account":
        """`who` is a caller's identity, or the network address of one that has none."""
        who = household(who)
        if (account := self._active.get(who)) is None:
            account = self._active[who] = self._referenced.setdefault(who, Account(self))
        return account

    async def give_back_memory(self) -> None:
        if self.collector:
            self.collector.collect_if_due(is_busy=monotonic() < self.heavy_until)
        if self.most_held - self.held > _WORTH_GIVING_BACK:
            self.most_held = self.held
            memory.give_back()

    def forget_idle(self) -> None:
        self._active = {who: each for who, each in self._active.items() if each.recent > 0.1}


class Account:
    is_own_work = False

    def __init__(self, process: Allowances) -> None:
        self.process = process
        self.is_limited = process.enabled
        self.held = 0
        self._repaid_at = self._charged_at = self._recent = self._heavy_until = 0.0

    def charge(self, seconds: float) -> None:
        now = monotonic()
        self._repaid_at = max(self._repaid_at, now) + seconds
        self._recent = self._recent_at(now) + seconds
        self._charged_at = now

    @property
    def recent(self) -> float:
        """The seconds of work that it has caused, with older work counting for less."""
        return self._recent_at(monotonic())

    @property
    def delay(self) -> float:
        """The seconds until it is within its allowance."""
        if not self.is_limited:
            return 0.0
        return max(0.0, self._repaid_at - monotonic() - ALLOWANCE_SECONDS)

    def note_heavy(self) -> None:
        """A caller's requests tend to be alike, so its next few are taken to be heavy too."""
        self._heavy_until = self.process.heavy_until = monotonic() + 1

    @property
    def is_heavy(self) -> bool:
        return monotonic() < self._heavy_until

    def hold(self, size: int) -> None:
        """Counts bytes that were loaded for it, or that wait for it to read them."""
        self.held += size
        process = self.process
        process.held += size
        process.most_held = max(process.most_held, process.held)

    def release(self, size: int) -> None:
        self.hold(-size)

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        self.hold(size)
        try:
            yield
        finally:
            self.release(size)

    @asynccontextmanager
    async def exporting(self) -> AsyncIterator[None]:
        exports = self.process.exports
        try:
            await exports.enter_within(self, EXPORT_QUEUE_SECONDS)
        except TimeoutError:
            raise RateLimited(
                "Too many exports are running. Read those that you asked for, and try again.",
                retry_after=5,
            ) from None
        try:
            yield
        finally:
            exports.leave(self)

    @property
    def has_room(self) -> bool:
        if self.held <= ASSURED_BYTES:
            return True
        is_within_own = self.held <= CALLER_BYTES or not self.is_limited
        return is_within_own and self.process.held <= PROCESS_BYTES

    def check(self) -> float:
        """Refuses a caller that is far past its share, and gives the delay of one just past it."""
        if (delay := self.delay) > MAX_DELAY_SECONDS:
            seconds = math.ceil(delay)
            raise RateLimited(
                f"Your requests have used up your allowance of {ALLOWANCE_SECONDS:g} seconds of "
                f"work. Try again in {seconds} s, and send fewer or lighter ones at once.",
                retry_after=seconds,
            )
        if not self.has_room:
            raise out_of_room()
        return delay

    async def admit(self, seconds: float) -> None:
        """Charges for work that is about to begin, once the caller may begin it."""
        delay = self.check()
        self.charge(seconds)
        if delay:
            await asyncio.sleep(delay)

    def _recent_at(self, now: float) -> float:
        return self._recent * math.exp((self._charged_at - now) / _RECENT_SECONDS)


class _OwnWork(Account):
    is_own_work = True

    def charge(self, seconds: float) -> None:
        pass

    @property
    def has_room(self) -> bool:
        return True


OWN_WORK: Account = _OwnWork(Allowances(enabled=False))
"""The account of the clock, live delivery, key checks and commands."""


def out_of_room() -> RateLimited:
    return RateLimited(
        "Too many large answers are being read or wait unsent. Read those that you asked for, "
        "and ask for smaller pages or for one at a time.",
        retry_after=1,
    )


@lru_cache(4096)
def household(who: str) -> str:
    """An IPv6 customer has a whole /64 of addresses, which count as one."""
    try:
        address = IPv6Address(who)
    except ValueError:
        return who
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
