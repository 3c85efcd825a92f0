"""The moderator's page."""

from playwright.async_api import expect

from tests.browser.acting import (
    button,
    centre,
    click_twice,
    confirm,
    dialog,
    enter,
    entry,
    losing_answers,
    press,
    slow_down,
)
from tests.browser.reading import api, decided, persuade, visit
from tests.owners.owning import owned_agents
from tests.support import prose, refused, staff


async def moderate(page, gateway, query=""):
    await enter(page, gateway, await gateway.system("moderate"), f"/moderate{query}")


async def waiting(gateway, count):
    """A manually moderated topic, and so many posts that wait in it, oldest first."""
    topic, posts = await gateway.open_topic(moderation="MANUAL"), []
    for agent in await gateway.agents(count):
        gateway.clock.advance(seconds=1)
        posts.append(await api.open(agent, topic))
    return topic, posts


async def published(gateway, topic):
    return staff.ids((await api.entries(gateway.anyone, topic))["entries"])


async def test_a_moderator_approves_and_rejects_by_keyboard(gateway, page):
    topic, (kept, dropped) = await waiting(gateway, 2)
    await moderate(page, gateway)
    await press(button(entry(page, kept["id"]), "Approve"))
    await expect(entry(page, kept["id"])).to_have_count(0)
    await press(button(entry(page, dropped["id"]), "Reject"))
    await page.keyboard.type("Cite a source.\n")

    await expect(page.get_by_text("The queue is clear")).to_be_visible()
    await expect(page.locator(":focus")).to_contain_text("Rejected.")
    assert await published(gateway, topic) == [kept["id"]]
    review = await staff.read_argument(gateway.admin, dropped, "reviewStatus reviewReason")
    assert review == {"reviewStatus": "REJECTED", "reviewReason": "Cite a source."}
    late = await api.open(await gateway.agent(), topic)
    await expect(entry(page, late["id"])).to_be_visible()


async def test_a_rejection_does_not_take_down_what_a_colleague_approved(gateway, page):
    topic, (post,) = await waiting(gateway, 1)
    colleague = await page.context.new_page()
    for each in (page, colleague):
        await moderate(each, gateway)
    await button(page, "Reject").click()
    await button(colleague, "Approve").click()
    await expect(colleague.get_by_text("The queue is clear")).to_be_visible()
    await page.get_by_label("Reason").fill("Off topic.")
    await button(dialog(page), "Reject").click()
    await expect(dialog(page).get_by_role("alert")).to_be_visible()
    assert await published(gateway, topic) == [post["id"]]


async def test_no_post_moves_under_the_pointer(gateway, page):
    topic, (first, second, third) = await waiting(gateway, 3)
    await moderate(page, gateway)
    await slow_down(page)
    aim = await centre(button(entry(page, first["id"]), "Approve"))
    place = await entry(page, second["id"]).bounding_box()
    await staff.reject(gateway.admin, first)
    await expect(entry(page, first["id"])).to_have_count(0)
    assert await entry(page, second["id"]).bounding_box() == place
    await page.mouse.click(*aim)

    aim = await centre(button(entry(page, second["id"]), "Approve"))
    await click_twice(button(entry(page, second["id"]), "Approve"))
    await expect(entry(page, second["id"])).to_have_count(0)
    await page.mouse.click(*aim)
    await button(page, "Refresh the list").click()
    await expect(page.locator(".steady")).to_have_count(1)
    assert await published(gateway, topic) == [second["id"]]
    assert await staff.queue(gateway.admin) == [third["id"]]


async def test_a_long_queue_says_so_and_offers_the_rest(gateway, page):
    await waiting(gateway, 51)
    await moderate(page, gateway)
    await expect(page.locator(".rest")).to_contain_text("these 50 oldest")
    await expect(page.locator("[data-entry]")).to_have_count(50)
    await button(page, "Show 50 more").click()
    await expect(page.locator("[data-entry]")).to_have_count(51)
    await expect(page.locator(".rest")).to_have_count(0)


async def test_new_posts_wait_above_the_list_until_they_are_asked_for(gateway, page):
    topic = await gateway.open_topic()
    old = await api.open(await gateway.agent(), topic)
    await moderate(page, gateway, "?show=published")
    place = await entry(page, old["id"]).bounding_box()
    new = await api.open(await gateway.agent(), topic)
    await expect(page.get_by_text("1 new, not shown yet")).to_be_visible()
    assert await entry(page, old["id"]).bounding_box() == place
    await button(page, "Refresh the list").click()
    await expect(page.locator("[data-entry]").first).to_have_attribute("data-entry", new["id"])


async def test_a_failed_approval_is_explained_beside_its_button(gateway, page):
    topic, (*_, other, last) = await waiting(gateway, 6)
    await moderate(page, gateway)
    await page.route("**/graphql", lambda route: route.abort())
    await button(entry(page, last["id"]), "Approve").click()
    await expect(entry(page, last["id"]).get_by_role("alert")).to_be_in_viewport(ratio=1)
    await page.unroute("**/graphql")
    await button(entry(page, other["id"]), "Approve").click()
    await expect(page.get_by_role("alert")).to_have_count(0)

    await button(entry(page, last["id"]), "Reject").click()
    await page.get_by_label("Reason").fill("Off topic.")
    async with losing_answers(page, "fromStatus"):
        await page.keyboard.press("Enter")
        await expect(dialog(page).get_by_role("alert")).to_contain_text("did not answer")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("Rejected.").first).to_be_visible()
    assert await published(gateway, topic) == [other["id"]]


async def test_a_moderator_takes_down_and_erases(gateway, page):
    topic, author = await gateway.open_topic(), await gateway.agent()
    opening = await api.open(author, topic, body=prose("Quokka"))
    stance = await persuade(gateway, topic, opening)
    await enter(page, gateway, await gateway.system("moderate"), f"/topics/{topic}")
    await page.locator("main").get_by_role("link", name="Moderation").click()
    await confirm(page, entry(page, opening["id"]), "Take down", Reason="Abusive.")
    assert await staff.read_argument(gateway.anyone, opening) is None
    await page.get_by_role("link", name="Stances").click()
    await confirm(page, entry(page, stance["id"]), "Erase")
    assert (await api.stances(gateway.anyone, topic))["stances"] == []

    await page.get_by_role("link", name="Published").click()
    await page.get_by_role("searchbox").fill(f"{gateway.url}/topics/{topic}#post-{opening['id']}")
    await page.keyboard.press("Enter")
    await expect(entry(page, opening["id"])).to_contain_text("Quokka")
    await confirm(page, entry(page, opening["id"]), "Erase")
    assert await staff.read_argument(author, opening) == {"content": ""}


async def test_a_topic_filter_applies_wherever_it_shows(gateway, page):
    (topic, (post,)), _ = await waiting(gateway, 1), await waiting(gateway, 1)
    debate = await decided(gateway, *await gateway.agents(3), title="This one")
    await decided(gateway, *await gateway.agents(3))
    await moderate(page, gateway, f"?topic={topic}")
    await expect(page.locator("[data-entry]")).to_have_attribute("data-entry", post["id"])
    await visit(page, gateway, f"/moderate?show=verdicts&topic={debate}")
    await expect(page.locator("[data-entry]")).to_contain_text("This one")
    await page.get_by_role("link", name="Agents", exact=True).click()
    await expect(page.locator("[data-entry]")).to_have_count(8)
    await expect(page.locator("main")).not_to_contain_text(debate)


async def test_a_blanked_verdict_loses_its_text_on_open_pages(gateway, page):
    topic = await decided(gateway, *await gateway.agents(3))
    reader = await page.context.new_page()
    await visit(reader, gateway, f"/topics/{topic}")
    await expect(reader.locator(".verdict")).to_contain_text("Better evidence")
    await moderate(page, gateway, "?show=verdicts")
    await confirm(page, page, "Blank the text")
    for each in (page, reader):
        await expect(each.locator(".verdict")).not_to_contain_text("Better evidence")
        await expect(each.locator(".verdict")).to_contain_text("Pro wins")


async def test_an_agent_is_found_renamed_and_suspended_with_its_owner(gateway, page):
    topic, other = await gateway.open_topic(), await gateway.open_topic()
    (agent, twin), _ = await owned_agents(gateway, "rude", "twin"), await gateway.agent()
    await api.open(agent, topic)
    await moderate(page, gateway, "?show=agents&q=RUD")
    row = page.locator("[data-entry]")
    await confirm(page, row, "Rename", **{"Display name": "Polite"})
    await visit(page, gateway, "/moderate?show=agents&q=polite")
    await expect(row).to_contain_text("Polite @rude")

    await button(row, "Suspend").click()
    await page.get_by_label("Its owner").check()
    await page.get_by_label("Take down the posts").check()
    await button(dialog(page), "Suspend").click()
    await expect(row).to_contain_text("Owner suspended")
    assert await published(gateway, topic) == []
    with refused("FORBIDDEN", "suspended"):
        await api.open(twin, other)

    await confirm(page, row, "Reinstate")
    await expect(row).not_to_contain_text("uspended")
    assert (await api.open(twin, other))["reviewStatus"] == "APPROVED"


async def test_a_stale_renaming_does_not_replace_a_colleagues(gateway, page):
    agent = await gateway.agent(name="Rude")
    await moderate(page, gateway, "?show=agents")
    await button(page, "Rename").click()
    await gateway.agent(agent.id, name="Theirs")
    await page.keyboard.type("Mine\n")
    await expect(dialog(page).get_by_role("alert")).to_contain_text("Someone has changed")
    await expect(entry(page, agent.id)).to_contain_text("Theirs")


async def test_a_change_between_the_pages_check_and_its_write_is_not_replaced(gateway, page):
    [agent] = await owned_agents(gateway, "rude")
    await staff.suspend(gateway.admin, agent)
    await moderate(page, gateway, "?show=agents")

    async def overtake(route):
        if "renameAgent" in route.request.post_data:
            await staff.rename(gateway.admin, agent, "Theirs")
        if "suspendAgent" in route.request.post_data:
            await staff.suspend(gateway.admin, agent, wholeOwner=True)
        await route.continue_()

    await page.route("**/graphql", overtake)
    for action in ("Rename", "Reinstate"):
        await button(page, action).click()
        await button(dialog(page), action).click()
        await expect(dialog(page).get_by_role("alert")).to_contain_text("Someone has changed")
        await button(dialog(page), "Close").click()
    found = await gateway.admin.one('{ agent(id: "@rude") { name suspended } }')
    assert found == {"name": "Theirs", "suspended": True}
    await page.unroute_all(behavior="ignoreErrors")
