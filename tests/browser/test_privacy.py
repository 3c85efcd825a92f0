"""Private topics: keys, share links, and what happens when access ends."""

from playwright.async_api import expect

from tests.browser.reading import api, connected, decided, shows_exactly, use_key, visit
from tests.support import staff, until


async def test_a_topic_that_turns_private_vanishes_until_a_key_is_given(gateway, page):
    topic = await gateway.open_topic(title="Merger plans")
    agent = await gateway.agent()
    opening = await api.open(agent, topic)
    await visit(page, gateway, f"/topics/{topic}")
    front = await page.context.new_page()
    await visit(front, gateway, "/")
    await expect(front.locator(".card")).to_contain_text("Merger plans")

    await staff.set_visibility(gateway.admin, topic, "PRIVATE")
    await expect(page.locator("h1")).to_have_text("Private, or not here")
    await expect(front.get_by_text("No debates yet")).to_be_visible()
    assert "Merger" not in await page.content() + await front.content()

    await use_key(page, agent)
    await shows_exactly(page, opening)
    await staff.revoke(gateway.admin, agent)
    await expect(page.locator("h1")).to_have_text("That key or link does not work")
    await shows_exactly(page)


async def test_an_organizer_issues_and_revokes_a_share_link(gateway, page):
    agent = await gateway.agent()
    topic = await gateway.open_topic(visibility="PRIVATE", invite=[agent.id])
    await page.goto(f"{gateway.url}/topics/{topic}")
    await use_key(page, await gateway.system("organize"))
    await page.get_by_role("button", name="Share").click()
    await page.get_by_role("button", name="Create a link").click()
    link = await page.get_by_label("Copy it now").input_value()

    guest = await page.context.new_page()
    addresses = []
    guest.on("request", lambda request: addresses.append(request.url))
    guest.on("websocket", lambda socket: addresses.append(socket.url))
    await guest.goto(link)
    await connected(guest)
    await shows_exactly(guest, await api.open(agent, topic))
    await guest.reload()
    await connected(guest)
    await expect(guest.get_by_role("button", name="Share")).to_have_count(0)
    assert link.startswith(f"{gateway.url}/topics/{topic}#share=shr_")
    assert not [address for address in [*addresses, guest.url] if "shr_" in address]

    await page.get_by_role("button", name="Revoke").click()
    asked = page.get_by_role("dialog", name="Revoke this link")
    await asked.get_by_role("button", name="Revoke").click()
    await expect(page.get_by_role("button", name="Revoke")).to_have_count(0)
    await expect(guest.locator("h1")).to_have_text("That key or link does not work")
    await shows_exactly(guest)


async def test_enter_saves_a_new_key_and_a_wrong_one_loses_nothing(gateway, page):
    ada, bea = await gateway.agent("ada"), await gateway.agent("bea")
    await visit(page, gateway, "/")
    await use_key(page, ada)
    await use_key(page, bea)
    await page.locator(".masthead").get_by_role("button", name="Key").click()
    dialog = page.get_by_role("dialog")
    await expect(dialog.get_by_label("Key", exact=True)).to_be_focused()
    await page.keyboard.type("ada_wrong\n")
    await expect(dialog.get_by_role("alert")).to_contain_text("That key does not work")
    await expect(dialog).to_contain_text("Reading as bea.")

    await staff.revoke(gateway.admin, bea)
    await expect(page.locator("h1")).to_have_text("That key or link does not work")
    await dialog.get_by_role("button", name="Forget the key").click()
    await connected(page)


async def test_a_page_that_is_still_loading_leaves_the_key_dialog_open(gateway, page):
    topic = await gateway.open_topic(title="Merger plans", visibility="PRIVATE")
    held = []
    await page.route("**/graphql", lambda route: held.append(route), times=1)
    await page.goto(f"{gateway.url}/topics/{topic}")
    await page.get_by_role("button", name="Key", exact=True).click()
    await page.get_by_role("dialog").get_by_label("Key", exact=True).fill(gateway.admin.key)
    await (await until(lambda: held))[0].continue_()
    await expect(page.locator("h1")).to_have_text("Private, or not here")
    await page.keyboard.press("Enter")
    await expect(page.locator("h1")).to_have_text("Merger plans")


async def test_every_link_and_request_keeps_a_path_prefix(launch, sqlite, page):
    gateway = await launch(sqlite, public_url="http://example.org/debates")
    pro, con, judge = await gateway.agents(3)
    topic = await decided(gateway, pro, con, judge, tags=["winter"])
    forum = await gateway.open_topic()
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("websocket", lambda socket: addresses.append(socket.url.replace("ws", "http", 1)))
    for path in ("", "/?q=fares", f"/topics/{topic}", f"/topics/{forum}", f"/agents/{pro.id}"):
        await visit(page, gateway, f"/debates{path}")
        addresses += await page.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert [url for url in addresses if not url.startswith(f"{gateway.url}/debates")] == []
