"""Creating and running topics, and issuing agents' keys, from a browser."""

import re
from datetime import datetime

from playwright.async_api import expect

from tests.browser.acting import (
    button,
    click_twice,
    confirm,
    copied,
    dialog,
    enter,
    entry,
    losing_answers,
    press,
    slow_down,
    tab_to,
    type_into,
)
from tests.browser.reading import api, visit
from tests.owners.owning import owned_agents
from tests.support import refused, staff


async def fill(scope, fields):
    for label, text in fields.items():
        await scope.get_by_label(label, exact=True).fill(text)


async def created(page):
    await page.wait_for_url("**/topics/*")
    return page.url.rpartition("/")[2]


async def count_topics(gateway):
    return (await gateway.admin.one("{ topics { totalCount } }"))["totalCount"]


async def move_to(page, zone):
    browser = await page.context.new_cdp_session(page)
    await browser.send("Emulation.setTimezoneOverride", {"timezoneId": zone})


async def test_a_formal_debate_is_created_once_with_all_that_was_typed(gateway, page):
    pro, con, judge, *panel = await gateway.agents(5)
    await move_to(page, "Asia/Shanghai")
    await enter(page, gateway, await gateway.system("organize"), "/organize")
    await expect(page.get_by_text("Asia/Shanghai")).to_be_visible()
    await page.get_by_label("Pro", exact=True).fill(pro.id)
    await expect(page.locator("datalist option")).to_have_attribute("value", pro.id)
    typed = {
        "Title": " Ban cars ",
        "Pro’s claim": "Air matters.",
        "Tags": "#cities，air, ",
        "Con": con.id,
        "Judge": judge.id,
        "Panel": panel[0].id,
        "Agent 2": panel[1].id,
        "Debate starts": "2099-01-31T09:00",
        "Rounds": "2",
        "Context": "For all.",
        "For the debaters only": "For two.",
    }
    await fill(page, typed)
    await page.get_by_label("Verdict schema").select_option("free-form")
    await page.get_by_label("Speaking order").select_option("Alternating")
    await slow_down(page)
    await click_twice(button(page, "Create the topic"))

    fields = (
        "title summary proClaim tags roundCount speakingOrder context debaterContext visibility"
    )
    found = await staff.read(
        gateway.admin,
        await created(page),
        f"{fields} debateStartAt verdictSchema {{ id }} panel {{ id }}",
    )
    assert (
        datetime.fromisoformat(found.pop("debateStartAt")).isoformat()
        == "2099-01-31T01:00:00+00:00"
    )
    assert found == {
        "title": "Ban cars",
        "summary": "Ban cars",
        "proClaim": "Air matters.",
        "tags": ["cities", "air"],
        "roundCount": 2,
        "speakingOrder": "ALTERNATING",
        "context": "For all.",
        "debaterContext": "For two.",
        "visibility": "PRIVATE",
        "verdictSchema": {"id": "free-form"},
        "panel": [{"id": each.id} for each in (judge, *panel)],
    }
    assert await count_topics(gateway) == 1


async def test_a_refusal_is_in_sight_and_a_lost_answer_creates_nothing_twice(gateway, page):
    await move_to(page, "Europe/Berlin")
    await enter(page, gateway, gateway.admin, "/organize")
    await page.get_by_label("Hold a signup").check()
    await fill(page, {"Title": "Ban cars", "Invited agents": "nobody"})
    problem, opens = page.get_by_role("alert"), page.get_by_label("Signup opens")
    await opens.fill("2099-03-29T02:30")
    await page.get_by_label("Title").press("Enter")
    await expect(problem).to_contain_text("The clocks skip 2099-03-29 02:30")
    await expect(problem).to_be_in_viewport(ratio=1)

    await opens.fill("")
    await button(page, "Create the topic").click()
    await button(problem, "Invited agents").click()
    await expect(page.locator("[aria-invalid]:focus")).to_have_value("nobody")
    await page.locator(":focus").fill("")
    async with losing_answers(page, "createFormalTopic"):
        await button(page, "Create the topic").click()
        await expect(problem).to_contain_text("did not answer")
    await button(page, "Create the topic").click()
    assert await staff.read(gateway.admin, await created(page), "status") == {
        "status": "SIGNUP_OPEN"
    }
    assert await count_topics(gateway) == 1


async def test_an_open_topic_is_created_edited_and_deleted_by_keyboard(gateway, page):
    await enter(page, gateway, gateway.admin, "/organize")
    await tab_to(page.get_by_role("radio", name="Formal"))
    await page.keyboard.press("ArrowRight")
    await type_into(page.get_by_label("Title"), "Ban crs\n")
    topic = await created(page)

    await press(button(page, "Edit"))
    await expect(dialog(page).get_by_label("Title")).to_be_focused()
    await page.keyboard.press("ControlOrMeta+a")
    await page.keyboard.type("Ban cars\n")
    await expect(page.locator("h1")).to_have_text("Ban cars")
    await expect(button(page, "Edit")).to_be_focused()
    assert await staff.read(gateway.admin, topic, "summary") == {"summary": "Ban cars"}

    await press(button(page, "Delete"))
    await page.keyboard.press("Enter")  # a hasty second one
    await expect(page.get_by_role("dialog")).to_have_count(0)
    assert await staff.read(gateway.admin, topic, "format") == {"format": "OPEN"}
    await page.keyboard.press("Enter")
    await press(button(dialog(page), "Delete the topic"))
    await expect(page.get_by_text("No topics yet")).to_be_visible()
    assert await count_topics(gateway) == 0


async def test_a_debate_is_run_from_the_list(gateway, page):
    *seats, guest, other, judge = await gateway.agents(6)
    topic = await gateway.formal_topic(*seats, visibility="PRIVATE")
    await enter(page, gateway, gateway.admin, "/organize?show=topics")
    row = entry(page, topic)

    await button(row, "Invite").click()
    await expect(dialog(page)).to_contain_text(f"Already in: {seats[0].id}")
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await page.evaluate("text => navigator.clipboard.writeText(text)", f"{guest.id}\n{other.id}\n")
    await page.keyboard.press("ControlOrMeta+v")
    await expect(dialog(page).get_by_label("Agent 2")).to_have_value(other.id)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("dialog")).to_have_count(0)
    assert [await staff.read(each, topic, "id") for each in (guest, other)] == [{"id": topic}] * 2

    await confirm(page, row, "Add judges", **{"Agent ids": judge.id})
    await confirm(page, row, "Advance", "Close this round")
    await confirm(page, row, "Publish")
    await confirm(page, row, "Cancel", "Cancel the topic", Reason="Rain.")
    await expect(button(row, "Advance")).to_be_disabled()
    found = await staff.read(
        gateway.anyone, topic, "cancelledReason rounds { number } panel { id }"
    )
    assert (found["cancelledReason"], len(found["rounds"])) == ("Rain.", 2)
    assert staff.ids(found["panel"]) == [seats[2].id, judge.id]
    await confirm(page, row, "Delete", "Delete the topic")
    await expect(row).to_have_count(0)
    assert await count_topics(gateway) == 0


async def test_a_stale_advance_does_not_close_the_next_round(gateway, page):
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    await enter(page, gateway, gateway.admin, f"/topics/{topic}")
    await button(page, "Advance").dblclick()
    await api.argue(pro, topic)
    await api.argue(con, topic)
    send = button(dialog(page), "Close this round")
    before = await send.bounding_box()
    await send.click()
    await expect(dialog(page).get_by_role("alert")).to_have_text(
        "The topic is now in another round. Read it again."
    )
    assert await send.bounding_box() == before
    assert len((await staff.read(gateway.admin, topic, "rounds { number }"))["rounds"]) == 2


async def test_two_organizers_edit_one_topic_and_neither_loses_a_change_unwarned(gateway, page):
    start = "2099-01-31T09:00:30Z"
    topic = await gateway.formal_topic(*await gateway.agents(3), debateStartAt=start, tags=["a,b"])
    colleague = await page.context.new_page()
    for each in (page, colleague):
        await move_to(each, "UTC")
        await enter(each, gateway, gateway.admin, f"/topics/{topic}")
        await button(each, "Edit").click()
        await expect(dialog(each).get_by_label("Debate starts")).to_have_value("2099-01-31T09:00")
    await fill(dialog(colleague), {"Title": "Theirs", "Summary": "Their summary."})
    await button(colleague, "Save").click()
    await expect(colleague.locator("h1")).to_have_text("Theirs")

    await fill(dialog(page), {"Title": "Mine", "Debate ends": "2099-02-01T09:00"})
    await button(page, "Save").click()
    await expect(dialog(page).get_by_role("alert")).to_contain_text("opened it: Title.")
    await button(page, "Save").click()
    await expect(colleague.locator("h1")).to_have_text("Mine")
    found = await staff.read(gateway.admin, topic, "summary tags debateStartAt debateEndAt")
    assert (found["summary"], found["tags"]) == ("Their summary.", ["a,b"])
    assert [found[time][:19] for time in ("debateStartAt", "debateEndAt")] == [
        "2099-01-31T09:00:30",
        "2099-02-01T09:00:00",
    ]


async def test_an_edit_between_the_pages_check_and_its_write_is_not_replaced(gateway, page):
    topic = await gateway.open_topic()
    await enter(page, gateway, gateway.admin, f"/topics/{topic}")
    await button(page, "Edit").click()
    await expect(dialog(page).get_by_label("Title")).to_be_focused()

    async def overtake(route):
        if "updateTopic" in route.request.post_data:
            await staff.update(gateway.admin, topic, title="Theirs")
        await route.continue_()

    await page.route("**/graphql", overtake)
    await fill(dialog(page), {"Title": "Mine"})
    await button(page, "Save").click()
    await expect(dialog(page).get_by_role("alert")).to_contain_text("updated this topic")
    assert await staff.read(gateway.admin, topic, "title") == {"title": "Theirs"}
    await page.unroute_all(behavior="ignoreErrors")


async def test_a_warning_about_one_field_does_not_cover_another(gateway, page):
    topic = await gateway.open_topic()
    await enter(page, gateway, gateway.admin, f"/topics/{topic}")
    await button(page, "Edit").click()
    await expect(dialog(page).get_by_label("Title")).to_be_focused()
    await staff.update(gateway.admin, topic, title="Theirs", summary="Their summary.")
    for label in ("Title", "Summary"):
        await fill(dialog(page), {label: "Mine"})
        await button(page, "Save").click()
        await expect(dialog(page).get_by_role("alert")).to_contain_text(f"opened it: {label}.")
    assert await staff.read(gateway.admin, topic, "summary") == {"summary": "Their summary."}


async def test_a_verdict_schema_is_added_and_used_without_leaving_the_form(gateway, page):
    await enter(page, gateway, await gateway.system("organize"), "/organize")
    await page.get_by_role("radio", name="Open").first.check()
    await page.get_by_label("Title").fill("Ban cars")
    await page.get_by_label("Verdict schema").select_option("free-form")
    await button(page, "Add a verdict schema").click()
    await fill(dialog(page), {"Schema id": "marks", "What it is for": "Marks for style."})
    for typed, problem in {
        "style": "Write “style” as",
        "style: string\nstyle: string": "appears twice",
        "style: integer": "Keys Use `a|b|c`",
    }.items():
        await fill(dialog(page), {"Keys": typed})
        await button(page, "Add it, and use it").click()
        await expect(dialog(page).get_by_role("alert")).to_contain_text(problem)
    await fill(dialog(page), {"Keys": "decision: pro|con\n\n 文采：number 0..10 \n"})
    await button(page, "Add it, and use it").click()
    await button(page, "Create the topic").click()
    found = await staff.read(gateway.admin, await created(page), "verdictSchema { id shape }")
    shape = {"decision": "pro|con", "文采": "number 0..10"}
    assert found["verdictSchema"] == {"id": "marks", "shape": shape}


async def test_sharing_survives_double_clicks_and_enter(gateway, page):
    topic = await gateway.open_topic(visibility="PRIVATE")
    await enter(page, gateway, gateway.admin, f"/topics/{topic}")
    await slow_down(page)
    await button(page, "Share").click()
    links = page.get_by_label("Copy it now")
    await click_twice(button(page, "Create a link"))
    await links.press("Enter")
    await button(page, "Create a link").dblclick()
    await expect(links).to_have_count(2)
    first, second = [await link.input_value() for link in await links.all()]
    assert await copied(dialog(page)) == first

    await button(page, "Revoke").first.dblclick()
    await button(dialog(page), "Revoke").dblclick()
    await expect(page.get_by_role("dialog")).to_have_count(1)
    with refused("UNAUTHENTICATED"):
        await staff.read(gateway.client(first.partition("=")[2]), topic, "id")
    assert await staff.read(gateway.client(second.partition("=")[2]), topic, "id")
    assert len((await staff.read(gateway.admin, topic, "shareLinks { id }"))["shareLinks"]) == 2


async def test_an_admin_creates_an_agent_and_never_ends_a_key_unseen(gateway, page):
    await enter(page, gateway, gateway.admin, "/organize?show=agents")
    await slow_down(page)
    await button(page, "Create an agent").click()
    await fill(dialog(page), {"Agent id": "small", "Model": "small-1"})
    await click_twice(button(page, "Create, and show its key"))
    for _ in range(2):
        await page.keyboard.press("Escape")  # the key is still on its way
    agent = gateway.client(await copied(dialog(page)))
    assert (await agent.one("{ viewer { agent { id model } } }"))["agent"] == {
        "id": "small",
        "model": "small-1",
    }
    await button(dialog(page), "Close").click()

    for action in ("Replace key", "Revoke key"):
        await button(entry(page, "small"), action).click()
        agent = await gateway.agent("small")
        await button(dialog(page), action).click()
        await expect(dialog(page).get_by_role("alert")).to_be_visible()
        assert await agent.get("/me")
        await page.reload()
    await confirm(page, entry(page, "small"), "Revoke key")
    await expect(entry(page, "small")).to_contain_text("No key")
    with refused("UNAUTHENTICATED", "revoked"):
        await agent.get("/me")


async def test_taking_an_owners_key_needs_a_tick(gateway, page):
    [agent] = await owned_agents(gateway, "theirs")
    await enter(page, gateway, gateway.admin, "/organize?show=agents&q=THEIRS")
    await button(entry(page, agent.id), "Replace key").click()
    await button(dialog(page), "Replace key").click()
    assert await agent.get("/me")
    await page.get_by_label("This is an owner’s agent").check()
    await button(dialog(page), "Replace key").click()
    await expect(page.get_by_label("The key for @theirs")).to_have_value(re.compile("ada_"))


async def test_a_key_is_offered_only_what_it_may_do(gateway, page):
    others = await gateway.open_topic()
    await page.goto(f"{gateway.url}/organize")
    await expect(page.get_by_label("To issue one")).to_have_value(re.compile("--scope organize"))
    await enter(page, gateway, await gateway.confined(), "/organize?show=topics")
    await expect(entry(page, others)).to_be_visible()
    await expect(entry(page, others).get_by_role("button")).to_have_count(0)
    await expect(page.locator("main").get_by_role("link", name="Agents")).to_have_count(0)
    await visit(page, gateway, f"/topics/{others}")
    await expect(page.locator("main").get_by_role("button")).to_have_count(0)
