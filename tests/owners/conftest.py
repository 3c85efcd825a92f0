"""A module's tests share one gateway, as in the behavioural suite."""

import pytest

from tests.owners.browsing import ADDRESS, Browser, Mailbox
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
async def site(sqlite, launch, mailbox):
    return await launch(sqlite, smtp_url=mailbox.url)


@pytest.fixture
async def any_site(storage, launch, mailbox):
    return await launch(storage, smtp_url=mailbox.url)


@pytest.fixture
async def owner(site, visit, mailbox):
    return await (await visit(site)).sign_in(mailbox, ADDRESS)


@pytest.fixture
async def any_owner(any_site, visit, mailbox):
    return await (await visit(any_site)).sign_in(mailbox, ADDRESS)


@pytest.fixture
def visit(stack):
    """A new browser at a gateway's /owner: `await visit(gateway)`."""

    async def visit(site, **options):
        return await stack.enter_async_context(Browser(site, **options))

    return visit
