"""A write transaction. Its changes wait, and travel with its next read or its commit."""

import secrets
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa
from sqlmodel import col, select

from rostra.allowance.accounts import Account
from rostra.allowance.gates import Gate
from rostra.allowance.meter import Meter
from rostra.models.columns import Json
from rostra.models.engine.claims import Claims
from rostra.models.engine.drivers import Connection, Step
from rostra.models.engine.leases import Lease
from rostra.models.engine.log import NONCE_BITS
from rostra.models.engine.snapshot import Decode, Snapshot
from rostra.models.engine.statements import Dialect, Statement, param, prepare
from rostra.models.events import EventKind
from rostra.models.tables import Event, LogHead, Published, Row

T = TypeVar("T")
R = TypeVar("R", bound=Row)

_TAKE_POSITIONS = prepare(sa.update(LogHead).values(position=LogHead.position + param("count")))
_LAST_POSITION = prepare(select(LogHead.position))
_POSITION = col(LogHead.position) - param("back")
_EVENT = ["nonce", "kind", "topic_id", "subject", "at"]
_APPEND = prepare(
    sa.insert(Event).from_select(["position", *_EVENT], sa.select(_POSITION, *map(param, _EVENT)))
)


class _Entry(NamedTuple):
    event: dict[str, Any]
    publishes: Published | None


class Transaction(Snapshot):
    def __init__(self, lease: Lease, dialect: Dialect, claims: Claims, account: Account) -> None:
        """`account` is whose turn it takes for a claim."""
        super().__init__(lease, dialect, Meter())
        self._claims, self._account = claims, account
        self._claim: Gate | None = None
        self._has_begun = False
        self.kinds: set[EventKind] = set()  # of the events that it has appended
        self.is_metered = False  # a write reads what its rule needs, however much that is
        self._waiting: list[Step] = []
        self._last: list[Step] = []
        self._entries: list[_Entry] = []

    async def __aexit__(self, *_: object) -> None:
        try:
            await super().__aexit__()
        finally:
            self._end_claim()

    def execute(self, statement: Statement[Any], /, **values: Any) -> None:
        self._waiting.append(self._step(statement, values))

    def execute_last(self, statement: Statement[Any], /, **values: Any) -> None:
        """Runs at the commit, once the rows that events publish have their places."""
        self._last.append(self._step(statement, values))

    def insert(self, row: R) -> R:
        self.execute(_insert(row.__table__), **_stored(row.__table__, vars(row)))
        return row

    def update(self, row: Row, /, **changes: Any) -> None:
        table = row.__table__
        self.execute(_update(table, tuple(changes)), **_stored(table, changes), **_key(row))
        vars(row).update(changes)

    def delete(self, row: Row) -> None:
        self.execute(_delete(row.__table__), **_key(row))

    def append(
        self,
        kind: EventKind,
        at: datetime,
        topic_id: str | None,
        subject: str | None,
        publishes: Published | None,
    ) -> None:
        """Adds an event to the log. The row it `publishes` takes the event's place at commit."""
        nonce = secrets.randbits(NONCE_BITS)
        event = {"nonce": nonce, "kind": kind, "topic_id": topic_id, "subject": subject, "at": at}
        self._entries.append(_Entry(event, publishes))
        self.kinds.add(kind)

    async def claim(self, name: str) -> None:
        """For a write that is about to lock `name`. One that may hold other locks never waits."""
        self._claim = self._claim or self._claims.try_to_take(name, self._account)
        if not (self._claim or self._has_begun):
            await self.release()
            self._claim = await self._claims.take(name, self._account)
        if self._lease.would_queue_behind_own:  # the topic's other writers must not wait for that
            self._end_claim()

    async def peek(self, statement: Statement[T], /, **values: Any) -> T | None:
        """`first`, for a read that need not be in the same transaction as what follows."""
        has_begun = self._has_begun or bool(self._waiting)
        row = await self.first(statement, **values)
        self._has_begun = has_begun
        return row

    def require_own(self) -> None:
        """For a write that is slow, and so must share its transaction with no other."""

    def discard(self) -> None:
        """Drops the changes that wait, of a write that is not going to commit."""
        self._waiting, self._last, self._entries = [], [], []

    def take_over(self, other: "Transaction", *, whole: bool) -> bool:
        """Takes the changes that wait in `other`, and says whether there were any.

        What belongs to the commit comes too if `whole`.
        """
        changes, other._waiting = other._waiting, []
        self._waiting += changes
        if whole:
            self._last += other._last
            self._entries += other._entries
        return bool(changes)

    async def publish(self) -> None:
        """Sends all that waits, so that later reads see the rows in their places in the log."""
        await self._send(commit=False)

    async def commit(self) -> None:
        await self._send(commit=True)
        self._lease.end()

    def _end_claim(self) -> None:
        claim, self._claim = self._claim, None
        if claim:
            claim.leave(self._account)

    async def _connected(self) -> Connection:
        self._has_begun = True
        return await super()._connected()

    async def _send(self, *, commit: bool) -> None:
        """The counter row stays locked from here to the commit.

        That makes positions gapless and puts them in commit order. Every writer queues for the
        row, so all this is one round trip.
        """
        entries = list(zip(range(len(self._entries) - 1, -1, -1), self._entries, strict=True))
        if entries:
            self.execute(_TAKE_POSITIONS, count=len(entries))
            for back, (event, row) in entries:
                self.execute(_APPEND, back=back, **event)
                if row:
                    self.execute(_stamp(row.__table__), back=back, **event, **_key(row))
        steps = self._waiting + self._last
        self.discard()
        reads = [self._step(_LAST_POSITION, {})] if any(row for _, (_, row) in entries) else []
        if steps or self._lease.connection:
            last = await (await self._connected()).run(steps, reads, commit=commit)
        for back, (event, row) in entries:
            if row:
                vars(row).update(log_position=last[0][0] - back, log_nonce=event["nonce"])

    async def _select(self, steps: list[Step], decode: Decode) -> list[Any]:
        if self.is_metered:
            return await super()._select(steps, decode)
        async with self._turn:
            changes, self._waiting = self._waiting, []
            return list(decode(await (await self._connected()).run(changes, steps)))


def _stored(table: sa.Table, values: dict[str, Any]) -> dict[str, Any]:
    as_json = _json_columns(table)
    return {k: Json.encode(v) if k in as_json and v is not None else v for k, v in values.items()}


def _key(row: Row) -> dict[str, Any]:
    return {f"key_{column.name}": vars(row)[column.name] for column in row.__table__.primary_key}


def _by_key(table: sa.Table) -> list[sa.ColumnElement[bool]]:
    return [column == param(f"key_{column.name}") for column in table.primary_key]


@cache
def _json_columns(table: sa.Table) -> set[str]:
    return {column.name for column in table.columns if isinstance(column.type, Json)}


@cache
def _insert(table: sa.Table) -> Statement[Any]:
    return prepare(table.insert().values({c.name: param(c.name) for c in table.columns}))


@cache
def _update(table: sa.Table, names: tuple[str, ...]) -> Statement[Any]:
    return prepare(table.update().where(*_by_key(table)).values({n: param(n) for n in names}))


@cache
def _delete(table: sa.Table) -> Statement[Any]:
    return prepare(table.delete().where(*_by_key(table)))


@cache
def _stamp(table: sa.Table) -> Statement[Any]:
    place = {"log_position": sa.select(_POSITION).scalar_subquery(), "log_nonce": param("nonce")}
    return prepare(table.update().where(*_by_key(table)).values(place))
