"""The database that the settings name, and its pools."""

import asyncio
from functools import partial
from typing import Literal

from rostra.allowance.accounts import Account
from rostra.allowance.meter import Meter
from rostra.models.engine.claims import Claims
from rostra.models.engine.drivers import Connection, Mode
from rostra.models.engine.drivers.mysql import MysqlConnection, Server
from rostra.models.engine.drivers.sqlite import SqliteConnection
from rostra.models.engine.groups import WriteGroups
from rostra.models.engine.leases import Lease, LongReads, TimedLease
from rostra.models.engine.pool import Pool
from rostra.models.engine.snapshot import Snapshot
from rostra.models.engine.statements import Dialect
from rostra.models.engine.transaction import Transaction
from rostra.models.engine.wal import WriteAheadLog
from rostra.settings import Settings

Purpose = Literal["requests", "delivery", "tail", "keys", "clock"]


class Database:
    """Each purpose has a pool of its own, so that nothing else queues behind queries."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._server = Server(settings)
        self.dialect: Dialect = "mysql" if settings.database_url else "sqlite"
        self.long_reads = LongReads()
        self.pools = {
            "requests": Pool(partial(self._connect, "snapshot", is_urgent=False), 8, share=4),
            "statements": Pool(partial(self._connect, "autocommit"), 2, share=1),
            "delivery": Pool(partial(self._connect, "snapshot"), 4, share=2),
            "tail": Pool(partial(self._connect, "autocommit"), 1),
            "keys": Pool(partial(self._connect, "autocommit"), 2),
            "clock": Pool(partial(self._connect, "autocommit"), 1),
            "writes": Pool(partial(self._connect, "write"), 8 if settings.database_url else 1, 4),
        }
        self._claims = Claims()
        self.write_groups = WriteGroups(self.pools["writes"], self.dialect, self._claims)
        self.wal: WriteAheadLog | None = None
        if not settings.database_url:
            self.wal = WriteAheadLog(settings.sqlite_path, self.pools["writes"], self.long_reads)

    def snapshot(self, purpose: Purpose = "requests", meter: Meter | None = None) -> Snapshot:
        """With no meter, it is Rostra's own work."""
        pool, meter = self.pools[purpose], meter or Meter()
        if purpose == "requests":
            # Ending a snapshot costs a round trip, but on SQLite nothing.
            lone_pool = self.pools["statements"] if self.dialect == "mysql" else None
            return Snapshot(
                TimedLease(pool, meter, self.long_reads), self.dialect, meter, lone_pool
            )
        if purpose == "delivery":
            return Snapshot(TimedLease(pool, meter, None), self.dialect, meter)
        return Snapshot(Lease(pool, meter), self.dialect, Meter())  # the meter only gives the turn

    def transaction(self, meter: Meter | None = None) -> Transaction:
        """`meter` says whose turn the transaction takes."""
        meter = meter or Meter()
        lease = Lease(self.pools["writes"], meter)
        return Transaction(lease, self.dialect, self._claims, meter.account)

    def has_backlog(self, account: Account) -> bool:
        """Whether its next read would wait behind its own earlier ones."""
        is_at_share = not self.pools["requests"].places.is_under_share(account)
        return is_at_share or self.long_reads.is_awaited_by(account)

    async def close(self) -> None:
        await asyncio.gather(*(pool.close() for pool in self.pools.values()))
        await self._server.finished()

    async def _connect(self, mode: Mode, *, is_urgent: bool = True) -> Connection:
        if self._settings.database_url:
            return await MysqlConnection.open(self._settings, mode, self._server)
        return SqliteConnection(
            self._settings.sqlite_path, writes=mode == "write", is_urgent=is_urgent
        )
