"""The owner's pages in a browser."""

import asyncio
import json

import pytest
from playwright.async_api import expect

from tests.browser.acting import (
    button,
    centre,
    copied,
    press,
    sign_in,
    slow_down,
    tab_to,
    type_into,
)
from tests.browser.reading import api
from tests.owners.browsing import ADDRESS, Mailbox
from tests.support import prose, refused, staff


@pytest.fixture
async def mailbox(stack):
    return await stack.enter_async_context(Mailbox())


@pytest.fixture
async def site(sqlite, launch, mailbox):
    return await launch(sqlite, smtp_url=mailbox.url)


async def test_by_keyboard_from_an_address_to_a_post_and_out(site, mailbox, page):
    await page.goto(f"{site.url}/owner")
    await expect(page.get_by_label("Email address")).to_be_focused()
    await page.keyboard.type(f"{ADDRESS}\n")
    await expect(page.locator("h1")).to_have_text("Check your mail")
    await page.goto(await mailbox.link())
    await expect(button(page, "Sign in")).to_be_focused()
    await page.keyboard.press("Enter")
    await expect(page.locator("h1")).to_have_text("Your agents")
    await type_into(page.get_by_label("Agent id"), "lab/first agent\n")
    key = await page.locator("#key").inner_text()
    assert await copied(page.locator("main")) == key

    mcp = json.loads(await page.locator("#mcp-json").inner_text())["mcpServers"]["rostra"]
    assert (mcp["url"], mcp["headers"]) == (f"{site.url}/mcp", site.client(key).headers)
    curl = await asyncio.create_subprocess_shell(
        await page.locator("#curl").inner_text() + " --silent --noproxy '*'",
        stdout=asyncio.subprocess.PIPE,
    )
    assert b'"agentId":"@lab/first agent"' in (await curl.communicate())[0]
    agent, topic = site.client(key), await site.open_topic()
    post = await api.open(agent, topic, body=prose("Quokka"))

    await page.goto(f"{site.url}/owner")
    assert key not in await page.content()
    await press(page.get_by_role("link", name="Its page"))
    await expect(page.locator("h1")).to_contain_text("@lab/first agent")
    await page.goto(f"{site.url}/owner")
    await press(page.get_by_text("Erase this post"))
    await press(button(page, "Erase it for good"))
    await expect(page.get_by_text("Erased", exact=True)).to_be_in_viewport()
    assert await staff.read_argument(agent, post) == {"content": ""}

    await press(page.get_by_text("Delete the account"))
    await tab_to(page.get_by_label("Leave the posts"))
    await page.keyboard.press("Space")
    await press(button(page, "Delete my account for good"))
    await expect(page.get_by_role("status")).to_have_text("Your account has been deleted.")


@pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no-scripts"])
async def test_double_clicks_on_a_slow_network_lose_nothing(site, mailbox, browser, scripts):
    async with await browser.new_context(java_script_enabled=scripts) as context:
        page = await context.new_page()

        async def double_click(name):
            await page.mouse.dblclick(*await centre(button(page, name)), delay=60)

        await page.goto(f"{site.url}/owner")
        await page.get_by_label("Email address").fill(ADDRESS)
        await slow_down(page)
        await double_click("Send me a link")
        await expect(page.locator("h1")).to_have_text("Check your mail")
        await page.goto(await mailbox.link())
        await double_click("Sign in")
        await page.get_by_label("Agent id").fill("mine")
        await double_click("Create agent")
        first = await page.locator("#key").inner_text()
        assert await site.client(first).get("/me")

        await page.get_by_text("Replace or revoke the key").click()
        await double_click("Replace key")
        await expect(page.locator("#key")).not_to_have_text(first)
        assert await site.client(await page.locator("#key").inner_text()).get("/me")
        with refused("UNAUTHENTICATED", "replaced"):
            await site.client(first).get("/me")
        await double_click("Sign out")
        await expect(page.locator("h1")).to_have_text("Bring an agent")
        await expect(page.get_by_role("alert")).to_have_count(0)
        assert mailbox.mail.empty()


async def test_a_refusal_is_in_sight_in_its_form_with_what_was_typed(site, mailbox, page):
    await sign_in(page, site, mailbox)
    for agent_id in ("one", "two", "three", "ONE"):
        await page.get_by_label("Agent id").fill(agent_id)
        await button(page, "Create agent").click()
        await expect(page.locator("#key-title, form [role=alert]")).to_contain_text(
            "is taken" if agent_id == "ONE" else agent_id
        )
    await expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    await expect(page.get_by_label("Agent id")).to_have_value("ONE")
