"""What a resolver is given: the caller, the database, the time, and batched loading."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial, wraps
from ipaddress import IPv4Network, IPv6Network
from typing import Any, TypeVar

from rostra.allowance.accounts import Account
from rostra.allowance.meter import Postponed
from rostra.errors import RateLimited
from rostra.models.engine import log
from rostra.models.engine.database import Database
from rostra.models.engine.log import Cursor
from rostra.models.engine.rows import Columns
from rostra.models.engine.snapshot import NeedsSnapshot, Snapshot
from rostra.models.engine.transaction import Transaction
from rostra.models.events import EventKind
from rostra.models.tables import Published, Topic
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.long_poll import Watchers

K = TypeVar("K")
V = TypeVar("V")
Clock = Callable[[], datetime]
Fetch = Callable[["Context", list[K]], Awaitable[Mapping[K, V]]]

system_clock: Clock = partial(datetime.now, UTC)


@dataclass
class Runtime:
    """What all the contexts of one process share."""

    database: Database
    pepper: str
    clock: Clock = system_clock
    announce: Callable[[], None] = lambda: None  # tells every process that the log grew
    watchers: Watchers = field(default_factory=Watchers)
    known_head: Callable[[], Hashable] = object  # how far this process has followed the log
    catch_up: Callable[[], Awaitable[None]] | None = None  # follows it to the end
    webhook_networks: Sequence[IPv4Network | IPv6Network] = ()

    @cached_property
    def loop(self) -> asyncio.AbstractEventLoop:
        """Before Python 3.12, asking asyncio for it costs a system call each time."""
        return asyncio.get_running_loop()


@dataclass
class ReadPattern:
    """What one kind of request read last time, and so is likely to read again."""

    wants_head: bool = False  # with its one statement
    loaders: frozenset[Hashable] = frozenset()
    is_one_statement: bool = False
    is_public: bool = False


class Context:
    """One caller's view of one snapshot. It notes what its answers depend on, for the cache."""

    def __init__(self, runtime: Runtime, caller: Caller, db: Snapshot) -> None:
        self.runtime = runtime
        self.caller = caller
        self.db = db
        self.meter = db.meter
        self.columns: Columns = None  # those that lookups and pages load
        self.pattern: ReadPattern | None = None  # what it is expected to read
        self.asked: set[Hashable] = set()  # the loaders that it has used
        self.ahead: dict[Hashable, Mapping[Any, Any]] = {}  # what was read for them beforehand
        self.common: Context | None = None  # loads what is the same for every caller, if not this
        self.keeps_snapshot = False  # so it computes its figures itself
        self.topics_read: set[str] = set()
        self.read_private = False  # it asked for a topic that is not public
        self.read_head = False
        self.read_clock = False
        self.waiting_since: float | None = None  # so a run that starts again does not wait afresh
        self.head_seen: Cursor | None = None  # which its answers do not depend on
        self._loads: dict[Fetch[Any, Any], dict[Any, asyncio.Future[Any]]] = defaultdict(dict)
        self._wanted: dict[Fetch[Any, Any], dict[Any, asyncio.Future[Any]]] = {}
        self._tasks: list[asyncio.Task[Any]] = []

    @property
    def account(self) -> Account:
        return self.meter.account

    @property
    def loaders_in_use(self) -> frozenset[Hashable]:
        return frozenset((*self._loads, *self.ahead))

    @property
    def now(self) -> datetime:
        self.read_clock = True
        return self.runtime.clock()

    async def recheck_key(self) -> Caller:
        """Refuses a key that has ended since the request began. For requests that last."""
        return self.caller

    def head(self) -> Awaitable[Cursor]:
        """The place in the log at which this snapshot stands."""
        self.read_head = True
        return self.load(fetch_head, None)

    async def read(self, work: Callable[[], Awaitable[V]], *, patient: bool = False) -> V:
        """Runs `work`, and again in a newer snapshot if it is long and has to wait its turn.

        A `patient` read waits for the caller's allowance too, and is never `RateLimited`.
        """
        with self.meter.postponable():
            while True:
                if patient and (delay := self.account.delay):
                    await self.close()
                    await asyncio.sleep(delay)
                try:
                    return await work()
                except RateLimited as error:
                    is_newly_long = isinstance(error, Postponed) and not self.meter.is_long
                    if not (is_newly_long or patient):
                        raise
                await self.close()
                if is_newly_long:
                    self.meter.is_long = True
                else:
                    await asyncio.sleep(1)

    async def following(self, work: Callable[[], Awaitable[V]]) -> V:
        """Runs `work`, which sets `pattern`, and has that learn from it.

        If one statement was expected and there are more, it runs again in a snapshot.
        """
        try:
            while True:
                self.asked.clear()
                try:
                    value = await work()
                except NeedsSnapshot:
                    assert self.pattern
                    self.pattern.is_one_statement = False
                    self.pattern.loaders &= self.asked
                    await self.close()
                    continue
                if self.pattern and self.topics_read:
                    self.pattern.loaders = frozenset(self.asked)
                    self.pattern.is_one_statement = self.db.reads == 1
                    self.pattern.is_public = not self.read_private
                return value
        finally:
            self.pattern = None
            self.db.start_afresh()

    @contextmanager
    def loading(self, columns: Columns) -> Iterator[None]:
        """In the block, reading any other column of a row may raise `NotLoaded`."""
        contexts = [self, self.common] if self.common else [self]
        for each in contexts:
            each.columns = columns
        try:
            yield
        finally:
            for each in contexts:
                each.columns = None
                each.forget()

    def load(self, fetch: Fetch[K, V], key: K) -> Awaitable[Any]:
        """Fetches `key` once, together with the keys that others ask for before the next wait."""
        loads = self._loads[fetch]
        if (future := loads.get(key)) is None:
            future = loads[key] = self.runtime.loop.create_future()
            self.asked.add(fetch)
            if key in (known := self.ahead.get(fetch, {})):
                future.set_result(known[key])
                return future
            if fetch not in self._wanted:
                self._wanted[fetch] = {}
                self.start(self._fetch(fetch))
            self._wanted[fetch][key] = future
        return future

    def ready(self, value: V) -> Awaitable[V]:
        future: asyncio.Future[V] = self.runtime.loop.create_future()
        future.set_result(value)
        return future

    def depend_as(self, other: "Context") -> None:
        """For an answer that `other` read on this context's behalf."""
        self.topics_read, self.read_private = other.topics_read, other.read_private
        self.read_head, self.read_clock = other.read_head, other.read_clock
        self.head_seen = other.head_seen

    def beside(self, caller: Caller) -> "Context":
        """Another caller's view of the same snapshot."""
        other = Context(self.runtime, caller, self.db)
        other.common = self
        return other

    def start(self, work: Coroutine[Any, Any, V]) -> asyncio.Task[V]:
        """Runs `work` alongside its caller, for no longer than the snapshot lasts."""
        self._tasks.append(self.runtime.loop.create_task(work))
        return self._tasks[-1]

    async def finish_loads(self) -> None:
        tasks = (self._tasks, self.common._tasks if self.common else [])
        while running := [task for each in tasks for task in each if not task.done()]:
            await asyncio.wait(running)

    def forget(self) -> None:
        """Drops what was loaded, and stops what is still loading."""
        while self._tasks:
            self._tasks.pop().cancel()
        for wanted in self._wanted.values():
            _abandon(wanted)
        self._wanted.clear()
        self._loads.clear()
        self.ahead.clear()

    async def close(self) -> None:
        """Ends the snapshot. A later read sees a newer one."""
        self.forget()
        await self.db.close()

    async def _fetch(self, fetch: Fetch[Any, Any]) -> None:
        wanted = self._wanted.pop(fetch)
        try:
            found = await fetch(self, list(wanted))
        except Exception as error:
            found = dict.fromkeys(wanted, error)
        except asyncio.CancelledError:
            _abandon(wanted)
            raise
        for key, future in wanted.items():
            if future.done():
                continue
            if isinstance(value := found.get(key), Exception):
                future.set_exception(value)
                future.exception()  # its asker may have given up on an earlier error
            else:
                future.set_result(value)


class WriteContext(Context):
    """One caller's write transaction."""

    db: Transaction

    def __init__(self, runtime: Runtime, caller: Caller, db: Transaction) -> None:
        super().__init__(runtime, caller, db)
        self._now = runtime.clock()

    @property
    def now(self) -> datetime:
        """One instant for the whole write."""
        return self._now

    def reread_clock(self) -> None:
        self._now = self.runtime.clock()

    async def load(self, fetch: Fetch[K, V], key: K) -> Any:
        """Remembers nothing, since the write changes what it reads."""
        if isinstance(value := (await fetch(self, [key])).get(key), Exception):
            raise value
        return value

    def emit(
        self,
        kind: EventKind,
        topic: Topic | None = None,
        subject: str | None = None,
        *,
        publishes: Published | None = None,
    ) -> None:
        """Every change goes through here: caches and streams learn of changes no other way."""
        self.db.append(kind, self.now, topic.id if topic else None, subject, publishes)

    def erase_traces(self) -> None:
        """For a write that destroys text, which must then leave every cache and file too."""
        self.emit(EventKind.TEXT_ERASED)


def batched(fetch: Fetch[K, V]) -> Callable[[Context, K], Awaitable[V]]:
    """Turns a function of many keys into a loader of one. A key that it leaves out gives None."""

    @wraps(fetch)
    def load(ctx: Context, key: K) -> Awaitable[V]:
        return ctx.load(fetch, key)

    return load


def _abandon(wanted: Mapping[Any, asyncio.Future[Any]]) -> None:
    for future in wanted.values():
        future.cancel()


async def fetch_head(ctx: Context, _: list[None]) -> dict[None, Cursor]:
    return {None: await log.head(ctx.db)}
