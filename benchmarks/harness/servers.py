"""Real servers in scratch folders, with default settings but for rate limits."""

import asyncio
import os
import secrets
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from benchmarks.harness.client import Api
from benchmarks.harness.debates import House
from benchmarks.harness.meter import Meter
from benchmarks.harness.processes import Process
from benchmarks.harness.running import SERVER_CORES, check
from tests.support import processes
from tests.support.servers import DatabaseServer, RedisServer

DATABASES = ("sqlite", "mariadb")
ROOT = Path(__file__).parents[2]
ROSTRA = (sys.executable, "-m", "rostra")
# The tests' server skips the flush at each commit, which a real one would not.
MARIADB_OPTIONS = (
    "--innodb-flush-log-at-trx-commit=1",
    "--innodb-buffer-pool-size=512M",
    "--innodb-log-file-size=96M",
)


class Server(Process):
    """A server on a free port, which must answer /readyz."""

    def __init__(self, pid: int, anyone: Api, house: House, database: Process | None) -> None:
        super().__init__(pid)
        self.database = database
        self.url = anyone.url
        self.anyone = anyone
        self.admin = anyone.using(house.admin.key)
        self.house = house.at(self.admin)

    def meter(self, done: int = 0) -> Meter:
        return Meter(self, self.database, done)


@dataclass
class Deployment:
    """A database, and whatever serves it."""

    folder: Path
    environment: dict[str, str]
    session: aiohttp.ClientSession
    mariadb: DatabaseServer | None
    house: House

    async def command(self, *words: object) -> str:
        """Run `rostra WORDS` on this database, and return what it printed."""
        return await _command(words, self.environment, self.folder)

    @property
    def database_name(self) -> str:
        return self.environment["ROSTRA_DATABASE_URL"].rpartition("/")[2]

    def refresh_statistics(self) -> None:
        """InnoDB does this itself as tables grow, but some seconds behind a bulk load."""
        if mariadb := self.mariadb:
            tables = [table for (table,) in mariadb.sql("SHOW TABLES", database=self.database_name)]
            mariadb.sql(f"ANALYZE TABLE {', '.join(tables)}", database=self.database_name)

    @asynccontextmanager
    async def serve(
        self,
        *options: object,
        program: Sequence[object] = (*ROSTRA, "serve"),
        cores: Sequence[int] = SERVER_CORES,
        **settings: str,
    ) -> AsyncIterator[Server]:
        """Start `rostra serve OPTIONS`. Settings are named without their `ROSTRA_` prefix."""
        port = processes.free_port()
        anyone = Api(self.session, f"http://127.0.0.1:{port}")
        pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
        child = _WebServer(
            [*pinned, *program, *options, "--port", port],
            port=port,
            log=self.folder / f"{port}.log",
            env=self.environment | _variables(settings),
            cwd=self.folder,
        )
        child.api = anyone
        async with child:
            try:
                yield Server(
                    child.pid, anyone, self.house, self.mariadb and Process(self.mariadb.pid)
                )
            except Exception as error:
                error.add_note(f"The server's log ends:\n{child.output[-3000:]}")
                raise


@asynccontextmanager
async def deployment(
    database: str = "sqlite", *, redis: bool = False, root: Path = ROOT
) -> AsyncIterator[Deployment]:
    """`root` is the checkout to run."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rostra-benchmark-")))
        settings = {"data_dir": str(folder / "rostra-data"), "rate_limits": "off"}
        mariadb = None
        if database == "mariadb":
            mariadb = await stack.enter_async_context(DatabaseServer(folder, *MARIADB_OPTIONS))
            settings["database_url"] = mariadb.url(mariadb.create_database())
            settings["key_pepper"] = secrets.token_hex(32)
        if redis:
            settings["redis_url"] = (await stack.enter_async_context(RedisServer(folder))).url
        inherited = {name: value for name, value in os.environ.items() if "ROSTRA_" not in name}
        # Without cached bytecode every start would compile all the libraries again.
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)
        environment = inherited | _variables(settings) | {"PYTHONPATH": str(root)}
        session = await stack.enter_async_context(
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2),
                timeout=aiohttp.ClientTimeout(total=None),
                cookie_jar=aiohttp.DummyCookieJar(),
            )
        )
        issue = ("keys", "issue-system", "benchmark", "--scope", "admin")
        admin_key = (await _command(issue, environment, folder)).strip()
        yield Deployment(folder, environment, session, mariadb, House(Api(session, "", admin_key)))


@asynccontextmanager
async def rostra(database: str = "sqlite", **settings: str) -> AsyncIterator[Server]:
    """One Rostra process on a new database."""
    async with deployment(database) as deployed, deployed.serve(**settings) as server:
        yield server


class _WebServer(processes.Process):
    api: Api

    async def ready(self) -> bool:
        return await super().ready() and (await self.api.request("GET", "/readyz"))[0] == 200


def _variables(settings: dict[str, str]) -> dict[str, str]:
    return {f"ROSTRA_{name.upper()}": value for name, value in settings.items()}


async def _command(words: Sequence[object], environment: dict[str, str], folder: Path) -> str:
    child = await asyncio.create_subprocess_exec(
        *ROSTRA,
        *map(str, words),
        env=environment,
        cwd=folder,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        printed, complaint = await child.communicate()
    except asyncio.CancelledError:
        child.kill()
        raise
    check(child.returncode == 0, f"rostra {words[0]} to succeed, but:\n{complaint.decode()}")
    return printed.decode()
