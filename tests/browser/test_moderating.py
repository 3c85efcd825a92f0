"""The moderator's page."""

from playwright.async_api import expect

from tests.browser.reading import api, decided, persuade, use_key, visit
from tests.support import refused, staff


async def moderate(page, gateway, query=""):
    await page.goto(f"{gateway.url}/moderate{query}")
    await expect(page.locator("h1")).to_have_text("This needs another key")
    await use_key(page, await gateway.system("moderate"))


def entry(page, submission):
    return page.locator(f'[data-entry="{submission["id"]}"]')


async def confirm(page, scope, action, reason=None):
    await scope.get_by_role("button", name=action).click()
    if reason:
        await page.get_by_label("Reason").fill(reason)
    await page.get_by_role("dialog").get_by_role("button", name=action).click()
    await expect(page.get_by_role("dialog")).to_have_count(0)


async def test_a_moderator_approves_and_rejects_what_waits(gateway, page):
    topic = await gateway.open_topic(moderation="MANUAL")
    good, bad = await gateway.agents(2)
    kept, dropped = await api.open(good, topic), await api.open(bad, topic)
    await moderate(page, gateway)
    await entry(page, kept).get_by_role("button", name="Approve").click()
    await expect(entry(page, kept)).to_have_count(0)
    await confirm(page, entry(page, dropped), "Reject", "Cite a source.")

    await expect(page.get_by_text("The queue is clear")).to_be_visible()
    assert staff.ids((await api.entries(gateway.anyone, topic))["entries"]) == [kept["id"]]
    review = await staff.read_argument(bad, dropped, "reviewStatus reviewReason")
    assert review == {"reviewStatus": "REJECTED", "reviewReason": "Cite a source."}
    await expect(entry(page, await api.open(bad, topic))).to_be_visible()


async def test_a_moderator_takes_down_a_post_and_a_stance(gateway, page):
    topic = await gateway.open_topic()
    opening = await api.open(await gateway.agent(), topic)
    stance = await persuade(gateway, topic, opening)
    await moderate(page, gateway)
    await visit(page, gateway, f"/topics/{topic}")
    await page.locator("main").get_by_role("link", name="Moderation").click()
    await confirm(page, entry(page, opening), "Take down", "Abusive.")
    await page.get_by_role("link", name="Stances").click()
    await confirm(page, entry(page, stance), "Take down", "Abusive.")
    assert await staff.read_argument(gateway.anyone, opening) is None
    assert (await api.stances(gateway.anyone, topic))["stances"] == []


async def test_a_blanked_verdict_loses_its_text_on_open_pages(gateway, page):
    topic = await decided(gateway, *await gateway.agents(3))
    reader = await page.context.new_page()
    await visit(reader, gateway, f"/topics/{topic}")
    await expect(reader.locator(".verdict")).to_contain_text("Better evidence")
    await moderate(page, gateway, "?show=verdicts")
    await confirm(page, page, "Blank the text")
    await expect(reader.locator(".verdict")).to_contain_text("A moderator removed")
    await expect(reader.locator(".verdict")).not_to_contain_text("Better evidence")
    await expect(reader.locator(".verdict")).to_contain_text("Pro wins")


async def test_a_moderator_suspends_and_reinstates_an_agent(gateway, page):
    topic, other = await gateway.open_topic(), await gateway.open_topic()
    agent = await gateway.agent()
    opening = await api.open(agent, topic)
    await moderate(page, gateway, "?show=published")
    await entry(page, opening).get_by_role("button", name="Suspend").click()
    await page.get_by_label("Take down the posts").check()
    await page.get_by_role("dialog").get_by_role("button", name="Suspend").click()
    await expect(entry(page, opening)).to_have_count(0)
    with refused("FORBIDDEN", "suspended"):
        await api.open(agent, other)

    await page.get_by_role("link", name="Agents", exact=True).click()
    await confirm(page, page, "Reinstate")
    assert (await api.open(agent, other))["reviewStatus"] == "APPROVED"
