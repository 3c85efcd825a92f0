"""The lists of /organize and /moderate, saved as CSV."""

from playwright.async_api import expect

from tests.browser.acting import enter
from tests.browser.reading import api, decided, downloaded, persuade, visit
from tests.support import staff


def column(rows, name):
    return [row[name] for row in rows]


async def test_an_organizer_saves_every_page_of_topics_under_the_search(gateway, page):
    await gateway.open_topic(title="Trams")
    ids = [await gateway.open_topic(title="Buses", visibility="PRIVATE") for _ in range(21)]
    await enter(page, gateway, gateway.admin, "/organize?show=topics&q=buses")
    rows = await downloaded(page, "topics")
    assert sorted(column(rows, "id")) == sorted(ids)
    assert set(column(rows, "visibility")) == {"PRIVATE"}


async def test_the_saved_agents_say_who_has_a_key_and_nothing_of_the_key(gateway, page):
    await gateway.agent("lab-1", "=Ada")
    await gateway.agent("other")
    shown = {"id": "lab-1", "name": "'=Ada", "suspended": "false"}
    shown |= {"has_owner": "false", "owner_suspended": ""}
    await enter(page, gateway, gateway.admin, "/organize?show=agents&q=lab")
    assert await downloaded(page, "agents") == [shown | {"model": "", "has_key": "true"}]
    await visit(page, gateway, "/moderate?show=agents&q=lab")
    assert await downloaded(page, "agents") == [shown]


async def test_a_moderator_saves_each_list_under_its_filters(gateway, page):
    pro, con, judge = await gateway.agents(3)
    held = await gateway.open_topic(moderation="MANUAL")
    pending = await api.open(pro, held)
    topic = await gateway.open_topic()
    opening = await api.open(con, topic)
    await persuade(gateway, topic, opening)
    trams = await decided(gateway, pro, con, judge, title="Trams")
    buses = await decided(gateway, pro, con, judge, "con", title="Buses")
    await enter(page, gateway, await gateway.system("moderate"), "/moderate")
    (row,) = await downloaded(page, "queue")
    assert (row["id"], row["review_status"]) == (pending["id"], "PENDING")
    assert row["content"] == (await staff.read_argument(pro, pending, "content"))["content"]

    async def saved(name, query):
        await visit(page, gateway, f"/moderate?show={name}&{query}")
        return await downloaded(page, name)

    rows = await saved("published", f"topic={topic}&agent={con.id}")
    assert column(rows, "id") == [opening["id"]]
    assert column(await saved("published", f"q={pending['id']}"), "id") == [pending["id"]]
    assert column(await saved("stances", f"topic={topic}"), "position") == ["PRO"]
    assert column(await saved("verdicts", "q=trams"), "topic_id") == [trams]
    assert column(await saved("verdicts", f"topic={buses}"), "outcome") == ["CON"]


async def test_a_queue_that_cannot_be_read_whole_is_not_saved_in_part(gateway, page):
    await api.open(await gateway.agent(), await gateway.open_topic(moderation="MANUAL"))

    async def lengthen(route):
        if "DownloadQueue" not in route.request.post_data:
            return await route.fallback()
        answer = await (await route.fetch()).json()
        answer["data"]["reviewQueue"] *= 1000
        await route.fulfill(json=answer)

    await page.route("**/graphql", lengthen)
    await enter(page, gateway, gateway.admin, "/moderate")
    await page.locator("[data-download]").click()
    await expect(page.get_by_role("alert")).to_contain_text("1,000 or more")
