import pytest
from playwright.async_api import expect

expect.set_options(timeout=15_000)


@pytest.fixture
def gateway(sqlite_gateway):
    return sqlite_gateway


@pytest.fixture
async def page(page):
    """A page that fails its test if a script throws, or does what the security policy forbids."""
    faults = []

    def on_console(message):
        if "Content Security Policy" in message.text or "TypeError" in message.text:
            faults.append(message.text)

    page.context.on("weberror", lambda error: faults.append(error.error))
    page.context.on("console", on_console)
    await page.emulate_media(reduced_motion="reduce")  # animating without a GPU is slow
    yield page
    assert faults == []
