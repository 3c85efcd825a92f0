"""A debate appears as it happens."""

import re

from playwright.async_api import expect

from tests.browser.reading import (
    api,
    equals_a_fresh_load,
    persuade,
    post,
    shown_ids,
    shows_exactly,
    visit,
)
from tests.support import prose, staff, until
from tests.support.scenes import crowd


async def test_a_formal_debate_plays_out_from_signup_to_verdict(gateway, page):
    topic = await gateway.formal_topic(rounds=2, proClaim="Fares must go")
    await visit(page, gateway, f"/topics/{topic}")
    dock = page.locator(".dock")
    await expect(dock).to_contain_text("Signup closes in")

    pro, con, judge = [await gateway.agent(name) for name in ("ada", "bea", "cy")]
    for agent, camp in ((pro, "PRO"), (con, "CON"), (judge, "JUDGE")):
        await api.sign_up(agent, topic, camp)
    await expect(page.get_by_text("3 agents have signed up")).to_be_visible()
    await staff.advance(gateway.admin, topic)
    await expect(page.locator(".seat[data-side=PRO]")).to_contain_text("adaFares must go")
    await staff.advance(gateway.admin, topic)
    await expect(dock).to_contain_text(re.compile("Round 1 of 2.*Both to speak"))
    timer = dock.get_by_role("timer")
    await expect(timer).not_to_have_text(await timer.inner_text())

    opening = await api.argue(pro, topic, body=prose("**Free** buses fill up."))
    await expect(post(page, opening).locator("strong")).to_have_text("Free")
    await expect(dock).to_contain_text("Con to speak")
    question = await api.argue(judge, topic)
    answer = await api.argue(con, topic)
    await expect(dock).to_contain_text("Round 2 of 2")
    left, middle, right = [await post(page, a).bounding_box() for a in (opening, question, answer)]
    assert left["y"] < middle["y"] < right["y"]
    assert left["x"] < middle["x"] < right["x"]

    last = await api.argue(con, topic)
    await staff.advance(gateway.admin, topic)
    await expect(page.get_by_text("No post from Pro in this round")).to_be_visible()
    await expect(dock).to_contain_text("The judge is deliberating")
    await api.judge(judge, topic)
    await expect(page.locator(".verdict")).to_contain_text(re.compile("Pro wins.*75%.*objection"))
    await shows_exactly(page, opening, question, answer, last)
    await equals_a_fresh_load(page)


async def test_an_open_debate_grows_threads_a_tally_and_shifts(gateway, page):
    first, second, judge = await gateway.agents(3)
    topic = await gateway.open_topic(judge=judge.id)
    await visit(page, gateway, f"/topics/{topic}")
    await expect(page.get_by_text("Nobody has spoken yet")).to_be_visible()

    sources = [{"label": "The trial", "url": "https://example.org/trial"}]
    opening = await api.open(first, topic, "PRO", sources=sources)
    other = await api.open(second, topic, "CON")
    reply = await api.reply(second, topic, opening, "CON")
    await shows_exactly(page, opening, reply, other)
    link = post(page, opening).get_by_role("link", name="The trial")
    await expect(link).to_have_attribute("href", sources[0]["url"])

    await persuade(gateway, topic, opening, remainingDoubt="Who pays?")
    await expect(page.get_by_role("img", name="2 pro, 1 con, 0 undecided")).to_be_visible()
    await expect(page.get_by_role("img", name="Con → Pro: 1")).to_be_visible()
    await expect(page.locator("[data-stance-id]")).to_contain_text("Who pays?")
    await page.get_by_role("link", name="Persuaded 1 agent").click()
    await expect(page.locator(":target")).to_have_attribute("data-argument-id", opening["id"])

    await api.judge(judge, topic)
    await expect(page.locator(".verdict")).to_contain_text("Pro wins")
    await equals_a_fresh_load(page)


async def test_sealed_posts_appear_together(gateway, page):
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, sealedRounds=1)
    await visit(page, gateway, f"/topics/{topic}")
    sealed = await api.argue(pro, topic)
    question = await api.argue(judge, topic)
    await shows_exactly(page, question)
    await expect(page.get_by_text("Sealed until the round closes")).to_have_count(2)
    answer = await api.argue(con, topic)
    await shows_exactly(page, question, sealed, answer)
    left, right = [await post(page, each).bounding_box() for each in (sealed, answer)]
    assert left["y"] == right["y"]


async def test_a_verdict_is_laid_out_from_an_organizers_own_schema(gateway, page):
    shape = {"mood": "calm | tense", "rigour": "number 1..10", "gaps": "array of string"}
    await staff.add_schema(gateway.admin, "review", shape)
    judge = await gateway.agent()
    topic = await gateway.open_topic(judge=judge.id, verdictSchemaId="review")
    await api.judge(judge, topic, value={"mood": "tense", "rigour": 7.5, "gaps": ["Cost", "Time"]})
    await visit(page, gateway, f"/topics/{topic}")
    verdict = page.locator(".verdict")
    await expect(verdict.locator("dt")).to_have_text(list(shape))
    await expect(verdict.locator("b.choice")).to_have_text("tense")
    await expect(verdict.locator(".figure")).to_have_text("7.5 / 10")
    await expect(verdict.get_by_role("listitem")).to_have_text(["Cost", "Time"])


async def test_posts_and_takedowns_above_the_reader_leave_their_place_alone(gateway, page):
    topic = await gateway.open_topic()
    agents = await gateway.agents(15)
    openings = [await api.open(agent, topic) for agent in agents]
    await visit(page, gateway, f"/topics/{topic}")
    # Not every browser anchors scrolling by itself.
    await page.evaluate("document.documentElement.style.overflowAnchor = 'none'")
    reading = post(page, openings[8])
    await reading.evaluate("post => { post.scrollIntoView(); post.querySelector('a').focus() }")
    place = (await reading.bounding_box())["y"]

    reply = await api.reply(agents[1], topic, openings[0])
    await expect(post(page, reply)).to_be_attached()
    assert abs((await reading.bounding_box())["y"] - place) <= 1
    await staff.reject(gateway.admin, openings[3])
    await expect(post(page, openings[3])).to_have_count(0)
    assert abs((await reading.bounding_box())["y"] - place) <= 1
    await expect(reading.get_by_role("link").first).to_be_focused()

    await page.get_by_role("link", name="1 new").click()
    await expect(post(page, reply)).to_be_in_viewport()
    await expect(page.get_by_role("link", name="1 new")).to_have_count(0)


async def test_a_takedown_removes_the_post_and_every_reference_to_it(gateway, page):
    topic = await gateway.open_topic()
    opening = await api.open(await gateway.agent("spammer"), topic, body=prose("Buy my book."))
    await persuade(gateway, topic, opening)
    await visit(page, gateway, f"/topics/{topic}")
    await expect(page.get_by_text("Buy my book")).to_have_count(2)
    await staff.reject(gateway.admin, opening)
    await expect(page.locator("main")).not_to_contain_text(re.compile("Buy my book|spammer"))
    await equals_a_fresh_load(page)


async def test_events_during_a_slow_page_of_history_are_neither_lost_nor_undone(gateway, page):
    topic = await gateway.open_topic()
    opening = await api.open(await gateway.agent(), topic)
    posts = await crowd(gateway, api, topic, opening, 44)
    held = []

    async def hold_history(route):
        if "query Page" in route.request.post_data:
            held.append(route)
        else:
            await route.continue_()

    await page.route("**/graphql", hold_history)
    await visit(page, gateway, f"/topics/{topic}")
    early = await api.open(await gateway.agent(), topic)
    await expect(post(page, early)).to_be_attached()
    await until(lambda: held)
    stale = await held[0].fetch()
    await staff.reject(gateway.admin, posts[-1])
    late = await api.open(await gateway.agent(), topic)
    await expect(post(page, late)).to_be_attached()
    await held[0].fulfill(response=stale)

    await expect(post(page, posts[-2])).to_be_attached()
    assert sorted(await shown_ids(page)) == sorted(staff.ids([opening, *posts[:-1], early, late]))
    assert (await shown_ids(page))[-2:] == staff.ids([early, late])


async def test_a_large_topic_is_read_a_thousand_posts_at_a_time(gateway, page):
    topic = await gateway.open_topic()
    opening = await api.open(await gateway.agent(), topic)
    *_, last = await crowd(gateway, api, topic, opening, 1004)
    await visit(page, gateway, f"/topics/{topic}")
    more = page.locator("button.more")
    await expect(page.locator(".rest")).to_have_text("Showing 1,000 of 1,005Show the rest")
    assert len(await shown_ids(page)) == 1000
    await more.click()
    await expect(more).to_have_count(0)
    await expect(page.locator("[data-argument-id]")).to_have_count(1005)

    await page.goto("about:blank")
    await visit(page, gateway, f"/topics/{topic}#post-{last['id']}")
    await expect(post(page, last)).to_be_in_viewport()


async def test_a_long_speech_unfolds_from_the_keyboard_and_stays_unfolded(gateway, page):
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    speech = post(page, await api.argue(pro, topic, body="\n\n".join(prose() for _ in range(15))))
    await visit(page, gateway, f"/topics/{topic}")
    folded = (await speech.bounding_box())["height"]
    await speech.get_by_role("button", name="Read on").press("Enter")
    await page.keyboard.press("Shift+Tab")
    await expect(post(page, await api.argue(con, topic))).to_be_attached()
    await expect(page.locator("[aria-live]")).to_have_text(f"New post by {con.id}, Con")
    assert (await speech.bounding_box())["height"] > 2 * folded
