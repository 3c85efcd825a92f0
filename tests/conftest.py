"""Fixtures. A test that asks for `gateway` runs once on SQLite and once on a database server."""

import gc
import shutil
from contextlib import AsyncExitStack

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from tests.support import (  # noqa: E402
    PEPPER,
    Clock,
    DatabaseServer,
    Gateway,
    GatewayProcess,
    RedisServer,
    need_program,
)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

DEFAULTS = {"key_pepper": PEPPER, "rate_limits": False}


def pytest_collection_modifyitems(items):
    """The rules' many quick files go last, so that no worker is left alone with a slow one."""
    items.sort(key=lambda item: item.nodeid.startswith("tests/rules/"))


def pytest_collection_finish():
    """As a server does. A collection that walks every library stalls a test's timers too."""
    gc.freeze()
    gc.set_threshold(20_000)


async def migrate(storage):
    """Set a database up, and return an admin key that each copy of it will hold too."""
    async with Gateway(DEFAULTS | storage, Clock()) as gateway:
        return (await gateway.system("admin", name="admin")).key


# Databases. Migrating is slow, so it is done once and each test gets a copy.


class Storage(dict):
    """The settings that name a migrated database with no topics, and its one key."""

    def __init__(self, admin_key, **where):
        super().__init__(DEFAULTS | where)
        self.admin_key = admin_key


@pytest.fixture(scope="session")
async def new_sqlite(tmp_path_factory):
    template = tmp_path_factory.mktemp("template")
    key = await migrate({"data_dir": template})

    def copy():
        folder = tmp_path_factory.mktemp("sqlite") / "rostra-data"
        return Storage(key, data_dir=shutil.copytree(template, folder))

    return copy


@pytest.fixture(scope="session")
async def session_database_server(tmp_path_factory):
    async with DatabaseServer(tmp_path_factory.mktemp("mysql")) as server:
        yield server


@pytest.fixture(scope="session")
async def new_mysql(session_database_server, tmp_path_factory):
    server = session_database_server
    await server.revive()
    name = server.create_database()
    where = {"data_dir": tmp_path_factory.mktemp("unused"), "database_url": server.url(name)}
    key = await migrate(where)
    restore = server.back_up(name)

    def reset():
        restore()
        return Storage(key, **where)

    return reset


@pytest.fixture
async def database_server(session_database_server):
    """The database server. A test may stop, kill or freeze it, and need not mend it."""
    yield session_database_server
    await session_database_server.revive()


@pytest.fixture
def sqlite(new_sqlite):
    return new_sqlite()


@pytest.fixture
def mysql(new_mysql, database_server):
    return new_mysql()


@pytest.fixture(params=["sqlite", "mysql"])
def storage(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module", params=["sqlite", "mysql"])
def module_storage(request):
    """One database for a whole module, which must then ask for no other on the server."""
    return request.getfixturevalue(f"new_{request.param}")()


# Gateways


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def launch(stack, clock):
    """Start a gateway in this event loop: `await launch(storage, rate_limits=True)`."""

    async def launch(storage, **settings):
        gateway = await stack.enter_async_context(Gateway(storage | settings, clock))
        if isinstance(storage, Storage):
            gateway.admin = gateway.client(storage.admin_key)
        else:
            gateway.admin = await gateway.system("admin")
        return gateway

    return launch


@pytest.fixture
def spawn(stack, tmp_path):
    """Start `rostra serve` as a child: `await spawn(mysql, "--workers", 2, redis_url=...)`."""

    async def spawn(storage, *options, **settings):
        gateway = GatewayProcess(storage | settings, tmp_path, *options)
        await stack.enter_async_context(gateway)
        if isinstance(storage, Storage):
            gateway.admin = gateway.client(storage.admin_key)
        return gateway

    return spawn


@pytest.fixture
async def gateway(storage, launch):
    return await launch(storage)


@pytest.fixture
async def sqlite_gateway(sqlite, launch):
    """For behaviour in which the database plays no part."""
    return await launch(sqlite)


# Other programs


@pytest.fixture
async def redis_server(tmp_path):
    async with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture(scope="session")
async def browser():
    chromium = need_program("chromium")
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        # Each window would load two pages for its address bar, and start a spare renderer.
        unused = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
        # This flag replaces Playwright's own, so those of its list that matter here are repeated.
        usual = "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch"
        flags = [f"--disable-features={unused},{usual},HttpsUpgrades,PaintHolding"]
        yield await playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
async def page(browser):
    async with await browser.new_context() as context:
        context.set_default_timeout(15_000)
        yield await context.new_page()
