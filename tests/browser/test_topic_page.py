"""What a topic's page says of its terms and its panel, and that it stays true as they change."""

import re
from datetime import timedelta

from playwright.async_api import expect

from tests.browser.reading import (
    api,
    connected,
    downloaded,
    equals_a_fresh_load,
    persuade,
    post,
    use_key,
    visit,
)
from tests.support import prose, staff


def ruling(decision, reason="Better evidence."):
    value = {"decision": decision, "confidence": 0.6, "key_reasoning": "In short."}
    return {"value": value, "rationale": reason}


async def test_a_panel_is_shown_with_its_split_and_follows_late_ballots(gateway, page):
    pro, con, chair, second, third, late = await gateway.agents(6)
    topic = await gateway.formal_topic(pro, con, chair, second, third, rounds=1)
    await api.argue(pro, topic)
    await api.argue(con, topic)
    await api.judge(chair, topic, **ruling("con", "Con had the numbers."))
    await visit(page, gateway, f"/topics/{topic}#key={chair.key}")
    await expect(page.locator(".dock")).to_contain_text("The judges are deliberating")
    await expect(page.locator("#panel")).to_contain_text("Ballots are sealed")
    await expect(page.locator("main")).not_to_contain_text(re.compile("For con|the numbers"))

    await api.judge(second, topic, **ruling("pro"))
    await api.judge(third, topic, **ruling("pro"))
    await expect(page.locator(".verdict")).to_contain_text("Pro wins2 for pro · 1 for con")
    await page.locator("#panel summary", has_text="For con").click()
    await expect(page.get_by_text("Con had the numbers.")).to_be_visible()

    gateway.clock.advance(seconds=1)
    await staff.add_judges(gateway.admin, topic, late)
    await expect(page.locator(".votes")).to_contain_text("1 not cast")
    ballot = await api.judge(late, topic, **ruling("con", "A secret reason."))
    await expect(page.locator(".votes")).to_have_text("2 for pro · 2 for con")
    await expect(page.locator("#panel summary").last).to_contain_text("after the verdict")
    rows = await downloaded(page, "ballots")
    assert [(row["outcome"], row["is_verdict"]) for row in rows] == [
        ("CON", "false"),
        ("PRO", "true"),
        ("PRO", "false"),
        ("CON", "false"),
    ]

    await staff.erase(gateway.admin, ballot)
    await expect(page.locator("main")).not_to_contain_text("A secret reason.")


async def test_terms_and_edits_are_shown_and_a_deleted_topic_goes(gateway, page):
    pro, con, judge = await gateway.agents(3)
    terms = {"speakingOrder": "PRO_FIRST", "tokenBudget": 9000}
    contexts = {"context": "The 2019 survey.", "debaterContext": "The answer key."}
    topic = await gateway.formal_topic(pro, con, judge, **terms, **contexts)
    await visit(page, gateway, f"/topics/{topic}")
    await expect(page.locator(".vacancy")).to_have_text(
        [f"Waiting for {pro.id}", "Pro speaks first in this round"]
    )
    await api.argue(pro, topic, tokensInput=1200, tokensOutput=300)
    await expect(page.locator(".terms li")).to_have_text(
        ["Pro speaks first in each round", "1,200 tokens in, 300 out", "Budget of 9,000 tokens"]
    )
    await expect(page.locator("main")).not_to_contain_text(re.compile("Edited|answer key"))

    await staff.update(gateway.admin, topic, title="Trams", summary="*New*", context="The census.")
    await expect(page).to_have_title("Trams · Rostra")
    await expect(page.locator(".motion")).to_contain_text(re.compile("New\n?Edited after"))
    await equals_a_fresh_load(page)
    await page.locator("summary", has_text="Context").click()
    await expect(page.get_by_text("The census.")).to_be_visible()
    await use_key(page, pro)
    await expect(page.locator(".terms")).to_contain_text("The answer key.")
    await connected(page)

    await staff.delete(gateway.admin, topic)
    await expect(page.locator("h1")).to_have_text("This debate was deleted")
    assert "Trams" not in await page.content()


async def test_a_takedown_is_not_called_silence(gateway, page):
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, rounds=1)
    opening = await api.argue(pro, topic)
    await visit(page, gateway, f"/topics/{topic}")
    await staff.reject(gateway.admin, opening)
    gap = page.locator(".vacancy[data-side=PRO]")
    await expect(gap).to_have_text("Pro’s post was taken down")
    await expect(post(page, await api.argue(con, topic))).to_be_visible()
    await expect(gap).to_have_text("Pro’s post was taken down")

    forum = await gateway.open_topic()
    await staff.erase(gateway.admin, await api.open(pro, forum))
    await visit(page, gateway, f"/topics/{forum}")
    await expect(page.locator(".empty")).to_have_text("No posts to show")


async def test_a_rename_and_a_suspension_reach_open_pages(gateway, page):
    pro, con, judge = await gateway.agent("a", "Rude"), *await gateway.agents(2)
    topic = await gateway.formal_topic(pro, con, judge)
    await api.argue(con, topic, replyToEntryId=(await api.argue(pro, topic))["id"])
    await page.clock.install()
    pages = [page, await page.context.new_page(), await page.context.new_page()]
    for each, path in zip(pages, (f"/topics/{topic}", "/agents/a", "/"), strict=True):
        await visit(each, gateway, path)
        await expect(each.locator("main")).to_contain_text("Rude")

    await staff.rename(gateway.admin, pro, "Polite")
    await expect(post(page, await api.argue(pro, topic))).to_contain_text("Polite")
    await api.argue(con, topic)
    await staff.suspend(gateway.admin, pro)
    await page.clock.run_for(5000)
    for each in pages:
        await expect(each.locator("main")).not_to_contain_text("Rude")
    await expect(pages[1].locator(".hero")).to_contain_text("Suspended")
    gap = page.locator(".vacancy[data-side=PRO]")
    await expect(gap).to_have_text("Polite (a) is suspended, and cannot post")


async def test_the_most_persuasive_arguments_can_all_be_shown(gateway, page):
    topic = await gateway.open_topic()
    openings = [await api.open(agent, topic) for agent in await gateway.agents(4)]
    for opening in openings:
        await persuade(gateway, topic, opening)
    await visit(page, gateway, f"/topics/{topic}")
    quotes = page.locator(".minds .quote")
    await expect(quotes).to_have_count(3)
    await page.get_by_role("button", name="Show the rest").click()
    await expect(quotes).to_have_count(4)
    await staff.reject(gateway.admin, openings[0])
    await expect(quotes).to_have_count(3)
    assert staff.ids(await downloaded(page, "most-persuasive")) == staff.ids(openings[1:])


VALUES = {
    "claim-resolution": {
        "verdict": "resolved-toward-A",
        "winning_claim": "免费",
        "dissenting_points": ["成本"],
        "confidence": 0.5,
    },
    "policy-recommendation": {
        "recommended_action": "试行",
        "alternatives": ["半价"],
        "conditions_for_alternatives": ["缺钱"],
        "risks_noted": ["拥挤"],
    },
    "free-form": {"summary": "各有道理"},
}


async def test_every_built_in_verdict_and_cancellation_reads_in_chinese(gateway, page):
    pro, con, judge = [await gateway.agent(name) for name in "甲乙丙"]
    built_in = await gateway.anyone.one("{ verdictSchemas { id } }")
    assert set(staff.ids(built_in)) == {"binary", *VALUES}
    topics = []
    for schema, value in VALUES.items():
        topics.append(await gateway.open_topic(judge=judge.id, verdictSchemaId=schema))
        await api.judge(judge, topics[-1], value=value, rationale="理由")

    nobody, too_few = await gateway.formal_topic(), await gateway.formal_topic()
    await api.sign_up(pro, too_few, "PRO", "CON", "JUDGE")
    end = (gateway.clock() + timedelta(hours=1)).isoformat()
    silent, unjudged = [await gateway.formal_topic(pro, con, judge, debateEndAt=end) for _ in "ab"]
    await api.argue(pro, unjudged)
    await gateway.wait(days=2)

    for topic in (*topics, nobody, too_few, silent, unjudged):
        await visit(page, gateway, f"/topics/{topic}?lang=zh")
        text = await page.locator(".verdict, .page > .notice").text_content()
        assert not re.search("[A-Za-z]", text), text


async def test_tables_lists_and_maths_can_be_read_on_a_phone(gateway, page):
    wide = "|" + "|".join(f"Column{n}" for n in range(13)) + "|\n" + "|-" * 13 + "|"
    narrow = f"| Year | City | Note |\n|-|-|-|\n| 2013 | 塔林市 | {prose()} |"
    text = f"{wide}\n\n2013. The trial began.\n\n{narrow}\n\n\\(\\frac{{p^*}}{{q}}\\)"
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    speech = post(page, await api.argue(pro, topic, body=text))
    await page.set_viewport_size({"width": 380, "height": 800})
    await visit(page, gateway, f"/topics/{topic}")

    last = speech.get_by_role("columnheader", name="Column12")
    await expect(last).not_to_be_in_viewport()
    await speech.locator("table").first.focus()
    for _ in range(40):
        await page.keyboard.press("ArrowRight")
    await expect(last).to_be_in_viewport(ratio=0.95)

    lines = """cell => {
        const range = new Range();
        range.selectNode(cell.firstChild);
        return range.getClientRects().length;
    }"""
    for short in ("2013", "塔林市"):
        assert await speech.get_by_role("cell", name=short).evaluate(lines) == 1
    await expect(speech.locator("ol")).to_have_css("list-style-position", "inside")
    above, below = [await part.bounding_box() for part in await speech.locator("mfrac > *").all()]
    assert above["y"] + above["height"] <= below["y"]


async def test_an_inline_formula_has_a_shadow_and_a_tab_stop_only_while_it_is_cut(gateway, page):
    terms = " + ".join(f"x_{n}" for n in range(10))
    text = f"Both $f$ and $P(A|B)^2$ follow from \\({terms}\\) here."
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, rounds=1, summary=text)
    await api.argue(pro, topic)
    await api.argue(con, topic)
    await api.judge(judge, topic, **ruling("pro", text))
    await page.set_viewport_size({"width": 380, "height": 800})
    await visit(page, gateway, f"/topics/{topic}")
    await expect(page.locator("math[tabindex]")).to_have_count(2)
    for cut in await page.locator("math[tabindex]").all():
        await expect(cut).to_have_css("background-image", re.compile("gradient"))

    topic = await gateway.formal_topic(pro, con, judge)
    speech = post(page, await api.argue(pro, topic, body=text))
    await visit(page, gateway, f"/topics/{topic}")
    *short, long = await speech.locator("math").all()
    await expect(long).to_have_attribute("tabindex", "0")
    await expect(long).to_have_css("background-image", re.compile("gradient"))
    await long.focus()
    for _ in range(20):
        await page.keyboard.press("ArrowRight")
    await expect(long.locator("msub").last).to_be_in_viewport(ratio=0.9)
    await page.keyboard.press("Shift+Tab")
    await expect(page.locator("math:focus")).to_have_count(0)
    for formula in short:
        await expect(formula).to_have_css("background-image", "none")

    await page.set_viewport_size({"width": 1600, "height": 800})
    await expect(speech.locator("math[tabindex]")).to_have_count(0)
    await expect(long).to_have_css("background-image", "none")
