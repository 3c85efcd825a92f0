import pytest

from tests.webhooks.hooks import LOOPBACK, Receiver


@pytest.fixture
async def receiver():
    async with Receiver() as receiver:
        yield receiver


@pytest.fixture
async def gateway(storage, launch):
    return await launch(storage, **LOOPBACK)


@pytest.fixture
async def sqlite_gateway(sqlite, launch):
    return await launch(sqlite, **LOOPBACK)
