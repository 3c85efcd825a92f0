"""A module's tests share one gateway, as in the behavioural suite."""

import pytest

from tests.owners.browsing import Browser, Mailbox
from tests.rules.conftest import (  # noqa: F401
    admin,
    agent,
    anyone,
    api,
    gateway,
    rival,
    topic,
    trio,
)


@pytest.fixture
async def mailbox():
    async with Mailbox() as mailbox:
        yield mailbox


@pytest.fixture
def visit(stack):
    """A new browser at a gateway's /owner: `await visit(gateway)`."""

    async def visit(site, **options):
        return await stack.enter_async_context(Browser(site, **options))

    return visit
