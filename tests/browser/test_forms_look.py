"""The pages and dialogs that act: accessible and in bounds, with markup in what users wrote."""

import pytest
from playwright.async_api import expect

from tests.browser.acting import add_axe, check_accessible, dialog, enter, sign_in
from tests.browser.reading import api, visit
from tests.owners.browsing import Mailbox
from tests.support import prose, staff

LOOKS = pytest.mark.parametrize(
    ("width", "scheme", "lang"), [(1280, "light", "en"), (380, "dark", "zh")]
)


async def set_up(page, width, scheme):
    await add_axe(page)
    await page.set_viewport_size({"width": width, "height": 800})
    await page.emulate_media(color_scheme=scheme)


@LOOKS
async def test_organizing_and_moderating(gateway, page, width, scheme, lang):
    seats = [await gateway.agent(f"<u>id{n}", "<u>name") for n in range(3)]
    topic = await gateway.formal_topic(*seats, title="<u>Make buses free", summary="<u>Why?")
    await api.open(seats[0], await gateway.open_topic(moderation="MANUAL"), body=prose("<u>"))
    await staff.suspend(gateway.admin, seats[1])
    await set_up(page, width, scheme)
    await enter(page, gateway, gateway.admin, f"/organize?lang={lang}")
    await check_accessible(page)
    for path in (
        "/organize?show=topics",
        "/organize?show=agents",
        "/moderate",
        "/moderate?show=agents",
    ):
        await visit(page, gateway, path)
        await check_accessible(page)

    await visit(page, gateway, f"/topics/{topic}")
    edit, invite, *_, share, _, delete = await page.locator(".toolbar button").all()
    for opener, ready in [
        (edit, "[name=title]:focus"),
        (invite, ".present"),
        (delete, ".subject"),
        (share, ".copyable"),
    ]:
        await opener.click()
        if opener is share:
            await dialog(page).locator(".primary").click()
        await expect(dialog(page).locator(ready)).to_be_visible()
        await check_accessible(page)
        await page.keyboard.press("Escape")


@LOOKS
async def test_owning(sqlite, launch, stack, page, width, scheme, lang):
    mailbox = await stack.enter_async_context(Mailbox())
    site = await launch(sqlite, smtp_url=mailbox.url)
    await set_up(page, width, scheme)
    await page.goto(f"{site.url}/owner?lang={lang}")
    await check_accessible(page)
    await sign_in(page, site, mailbox)
    await page.goto(f"{site.url}/owner?lang={lang}")
    await page.locator("[name=agent_id]").fill("<u>mine")
    await page.keyboard.press("Enter")
    agent = site.client(await page.locator("#key").inner_text())
    await check_accessible(page)

    for moderation in ("AUTOMATIC", "MANUAL", "MANUAL"):
        topic = await site.open_topic(title="<u>Make buses free", moderation=moderation)
        post = await api.open(agent, topic, body=prose("<u>"))
    await staff.reject(site.admin, post, "<u>Cite a source.")
    for path in ("/owner", "/owner/posts?agent=@<u>mine"):
        await page.goto(site.url + path)
        await page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        await expect(page.locator("main")).to_contain_text("<u>Cite a source.")
        await check_accessible(page)
