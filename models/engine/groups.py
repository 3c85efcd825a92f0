"""Group commit: writes that arrive together share a transaction, its round trips and its commit.

Members keep their changes in memory, so one that is refused just leaves. Whatever one could do to
another raises `Contended`, after which a write runs again in a transaction of its own:

- two members want one lock, or someone else holds it, since a group never waits for one;
- a member fails after a read of its own has made it send changes;
- the database refuses a statement.
"""

import asyncio
import contextvars
import logging
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, compress, islice
from typing import Any, NamedTuple, TypeVar

from rostra.allowance.accounts import Account, Allowances
from rostra.allowance.gates import Gate
from rostra.allowance.meter import Meter
from rostra.errors import RostraError, Unavailable
from rostra.models.engine.claims import Claims
from rostra.models.engine.drivers import Contended
from rostra.models.engine.leases import Lease
from rostra.models.engine.pool import Pool
from rostra.models.engine.snapshot import Read
from rostra.models.engine.statements import Dialect, Statement
from rostra.models.engine.transaction import Transaction

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_MEMBERS = 32
_GATHER_SECONDS = 0.02  # the longest that a group waits for the one before it


class _Wanted(NamedTuple):
    member: "Member"
    reads: Sequence[Read]
    rows: asyncio.Future[list[list[Any]]]


class WriteGroups:
    """Writes gather while the group before theirs runs."""

    def __init__(self, pool: Pool, dialect: Dialect, claims: Claims) -> None:
        self._pool = pool
        self._claims = claims
        self._dialect = dialect
        self._places = Gate(1024, share=MAX_MEMBERS // 2)
        # Groups take their turns for a connection as one more caller does.
        self._meter = Meter(Account(Allowances(enabled=False)))
        self._newest: _Group | None = None

    def join(self, account: Account) -> Transaction | None:
        """None if it had best go by itself.

        That is when nothing else is being written, or its caller has a backlog of writes.
        """
        has_backlog = self._pool.places.is_awaited_by(account)
        if self._is_idle or has_backlog or not self._places.try_to_enter(account):
            return None
        group = self._newest
        if group is None or not group.is_open:
            lease = Lease(self._pool, self._meter)
            db = Transaction(lease, self._dialect, self._claims, self._meter.account)
            group = self._newest = _Group(lease, db, group.task if group else None)
        return Member(group, self._claims, account, lambda: self._places.leave(account))

    @property
    def _is_idle(self) -> bool:
        return not (self._pool.in_use or self._places.in_use)


class _Group:
    def __init__(self, lease: Lease, db: Transaction, before: asyncio.Task[None] | None) -> None:
        self.lease = lease
        self.db = db
        self.size = 0
        self._has_begun = False
        self._loop = asyncio.get_running_loop()
        self._busy: set[Member] = set()  # those that wait neither for a read nor for the commit
        self._none_busy = asyncio.Event()
        self._wanted: list[_Wanted] = []
        self._committing: list[asyncio.Future[Any]] = []
        self._failure: Exception | None = None
        # In a new context, or its log lines would bear the id of its first member's request.
        self.task = self._loop.create_task(self._run(before), context=contextvars.Context())

    @property
    def is_open(self) -> bool:
        return not self._has_begun and self.size < MAX_MEMBERS

    def add(self, member: "Member") -> None:
        self.size += 1
        self._wait_for(member)

    def read(self, member: "Member", reads: Sequence[Read]) -> asyncio.Future[list[list[Any]]]:
        self._wanted.append(_Wanted(member, reads, self._pause(member)))
        return self._wanted[-1].rows

    def commit(self, member: "Member") -> asyncio.Future[Any]:
        self._committing.append(self._pause(member))
        return self._committing[-1]

    def leave(self, member: "Member", *, spoils: bool) -> None:
        self.size -= 1
        if spoils:
            self._failure = self._failure or Contended()
        self._stop_waiting_for(member)

    def _pause(self, member: "Member") -> asyncio.Future[Any]:
        if self._failure:
            raise self._failure
        self._stop_waiting_for(member)
        return self._loop.create_future()

    def _wait_for(self, member: "Member") -> None:
        self._busy.add(member)
        self._none_busy.clear()

    def _stop_waiting_for(self, member: "Member") -> None:
        self._busy.discard(member)
        if not self._busy:
            self._none_busy.set()

    async def _run(self, before: asyncio.Task[None] | None) -> None:
        try:
            if before and not before.done():
                await asyncio.wait([before], timeout=_GATHER_SECONDS)
            self._has_begun = True
            async with self.db:
                while await self._none_busy.wait() and self._wanted and not self._failure:
                    await self._read()
                if self._committing and not self._failure:
                    await self.db.commit()
        except Exception as error:
            if not isinstance(error, Contended | RostraError):
                log.exception("A group of writes failed, so each runs again by itself")
            # After an outage, a commit may have happened, and so must not be tried again.
            self._failure = error if isinstance(error, Unavailable) else Contended()
        for future in [*self._committing, *(wanted.rows for wanted in self._wanted)]:
            _settle(future, self._failure)

    async def _read(self) -> None:
        """Answers every read that is wanted, and all but the ordered ones in one query."""
        reads = [read for wanted in self._wanted for read in wanted.reads]
        shared = [read for read in reads if not read[0].is_ordered]
        together = iter(await self.db.together(shared) if shared else ())
        found = iter(
            [await self.db.all(s, **v) if s.is_ordered else next(together) for s, v in reads]
        )
        answered, self._wanted = self._wanted, []
        for member, own, future in answered:
            rows = list(islice(found, len(own)))
            if not future.done():
                self._wait_for(member)
                future.set_result(rows)


class Member(Transaction):
    """One write's part of a group's transaction. It reads and commits through the group."""

    def __init__(
        self, group: _Group, claims: Claims, account: Account, on_exit: Callable[[], None]
    ) -> None:
        super().__init__(group.lease, group.db.dialect, claims, account)
        self._group = group
        self._on_exit = on_exit
        self._has_sent = False
        group.add(self)

    async def __aexit__(self, error: object = None, *_: object) -> None:
        self._group.leave(self, spoils=bool(error) and self._has_sent)
        self._end_claim()
        self._on_exit()

    async def all(self, statement: Statement[T], /, **values: Any) -> list[T]:
        return (await self.together([(statement, values)]))[0]

    async def union(self, statement: Statement[T], each: Sequence[Mapping[str, Any]]) -> list[T]:
        return list(chain(*await self.together([(statement, values) for values in each])))

    async def together(self, reads: Sequence[Read]) -> list[list[Any]]:
        group, locking = self._group, [bool(statement.skipping_locked) for statement, _ in reads]
        if any(locking) and not self._claim:  # the database's locks do not keep members apart
            raise Contended
        async with self._turn:
            self._has_sent |= group.db.take_over(self, whole=False)
            found = await group.read(self, [(s.skipping_locked or s, v) for s, v in reads])
        if not all(compress(found, locking)):  # a row is locked or missing
            raise Contended
        return found

    async def claim(self, name: str) -> None:
        if self._claim or not (claim := self._claims.try_to_take(name, self._account)):
            raise Contended
        self._claim = claim

    def require_own(self) -> None:
        raise Contended

    async def publish(self) -> None:
        raise Contended

    async def commit(self) -> None:
        committed = self._group.commit(self)
        self._group.db.take_over(self, whole=True)
        await committed


def _settle(future: asyncio.Future[Any], failure: Exception | None) -> None:
    if future.done():
        return
    if failure:
        future.set_exception(failure)
    else:
        future.set_result(None)
