"""The database that the settings name, and its pools."""

import asyncio
from functools import partial
from typing import Literal

from rostra.models.engine.drivers import Connection
from rostra.models.engine.drivers.mysql import MysqlConnection
from rostra.models.engine.drivers.sqlite import SqliteConnection
from rostra.models.engine.pool import Pool
from rostra.models.engine.snapshot import Snapshot
from rostra.models.engine.statements import Dialect
from rostra.models.engine.transaction import Transaction
from rostra.settings import Settings

Purpose = Literal["requests", "delivery", "tail"]


class Database:
    """Each purpose has a pool of its own, so slow queries starve neither writes nor streams."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.dialect: Dialect = "mysql" if settings.database_url else "sqlite"
        self.pools = {
            "requests": Pool(partial(self._connect, "snapshot"), 16),
            "delivery": Pool(partial(self._connect, "snapshot"), 4),
            "tail": Pool(partial(self._connect, "autocommit"), 1),
            "writes": Pool(partial(self._connect, "write"), 8 if settings.database_url else 1),
        }

    def snapshot(self, purpose: Purpose = "requests") -> Snapshot:
        return Snapshot(self.pools[purpose], self.dialect)

    def transaction(self) -> Transaction:
        return Transaction(self.pools["writes"], self.dialect)

    async def close(self) -> None:
        await asyncio.gather(*(pool.close() for pool in self.pools.values()))

    async def _connect(self, mode: Literal["snapshot", "write", "autocommit"]) -> Connection:
        if self._settings.database_url:
            return await MysqlConnection.open(self._settings, mode)
        return SqliteConnection(self._settings.sqlite_path, writes=mode == "write")
