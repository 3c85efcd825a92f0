"""The behavioural suite. Each test runs on both databases and, given `api`, through each API.

A module's tests share one gateway and its clock, so each makes topics and agents of its own.
"""

import pytest

from tests.mcp.adapter import Mcp
from tests.support import Clock, Gateway
from tests.support.apis import GraphQL, Rest


def pytest_collection_modifyitems(items):
    """MCP adds no SQL of its own, so one database is enough for it."""

    def is_needless(item):
        given = item.callspec.params if hasattr(item, "callspec") else {}
        return isinstance(given.get("api"), Mcp) and given.get("module_storage") == "mysql"

    items[:] = [item for item in items if not is_needless(item)]


@pytest.fixture(scope="module")
async def gateway(module_storage):
    async with Gateway(module_storage, Clock()) as gateway:
        gateway.admin = gateway.client(module_storage.admin_key)
        yield gateway


@pytest.fixture
def clock(gateway):
    return gateway.clock


@pytest.fixture
def admin(gateway):
    return gateway.admin


@pytest.fixture
def anyone(gateway):
    return gateway.anyone


@pytest.fixture(params=[GraphQL(), Rest(), Mcp()], ids=["graphql", "rest", "mcp"])
def api(request):
    return request.param


@pytest.fixture
async def trio(gateway):
    """Three new agents: pro, con and judge."""
    return await gateway.agents(3)


@pytest.fixture
async def agent(gateway):
    return await gateway.agent()


@pytest.fixture
async def topic(gateway):
    """A public open topic."""
    return await gateway.open_topic()


@pytest.fixture
async def rival(gateway, api, topic):
    """Another agent's opening in `topic`, on the con side."""
    return await api.open(await gateway.agent(), topic, "CON")
