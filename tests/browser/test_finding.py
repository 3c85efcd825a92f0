"""Searching and filtering, long lists, downloads, and the way back."""

import re

from playwright.async_api import expect

from tests.browser.reading import api, connected, decided, downloaded, persuade, post, visit
from tests.support import prose, staff
from tests.support.scenes import finish_replies


async def search(page, text):
    await page.get_by_role("searchbox").fill(text)
    async with page.expect_event("load"):
        await page.keyboard.press("Enter")


async def test_a_search_finds_posts_and_shows_the_passage(gateway, page):
    topic = await gateway.open_topic(title="Free buses don’t cut traffic.", tags=["llm"])
    body = f"{prose()} {prose()} The **Tallinn** trial <u>failed</u>, as its own report admits."
    found = await api.open(await gateway.agent(), topic, body=body)
    await visit(page, gateway, "/")
    for text in ("buses traffic", "don't", "traffic "):
        await search(page, text)
        await expect(page.locator(".card h3")).to_have_text(["Free buses don’t cut traffic."])

    await search(page, "tallinn")
    await expect(page.locator(".match mark")).to_have_text("Tallinn")
    await expect(page.locator(".match")).to_contain_text("trial <u>failed</u>")
    assert [row["content"] for row in await downloaded(page, "posts")] == [body]
    await page.locator(".match a").click()
    await expect(page.locator(":target")).to_have_attribute("data-argument-id", found["id"])

    await visit(page, gateway, "/?q=tallinn&tag=llm")
    await page.get_by_role("link", name="Search the posts without them").click()
    await expect(page.locator(".match")).to_have_count(1)

    await visit(page, gateway, "/?q=buses&show=posts")
    await page.get_by_role("link", name="Open", exact=True).click()
    await expect(page.locator(".card")).to_have_count(1)


async def test_a_search_that_finds_no_text_leads_somewhere(gateway, page):
    await api.open(await gateway.agent("winter/heron", "heron"), await gateway.open_topic())
    await visit(page, gateway, "/")
    pasted = " ".join(f"word{n}" for n in range(51))
    await search(page, pasted)
    await expect(page.locator(".empty h2")).to_have_text("This search is too long")
    await expect(page.get_by_role("searchbox")).to_have_value(pasted)
    await search(page, "Heron")
    await page.get_by_role("link", name="winter/heron", exact=True).click()
    await expect(page.locator("h1")).to_have_text("heron")

    await gateway.open_topic(tags=["summer"])
    await visit(page, gateway, "/agents/winter/heron?tag=summer")
    await expect(page.locator(".empty h2")).to_have_text("It has no debate with the tag “summer”")


async def test_a_reader_picks_tags_and_tells_namesakes_apart(gateway, page):
    first, second = [await gateway.agent(id, "Ada") for id in ("lab-1", "lab-2")]
    con, judge = await gateway.agents(2)
    await gateway.formal_topic(first, con, judge, title="One", tags=["llm"])
    await gateway.formal_topic(second, con, judge, title="Two", tags=["transit"])
    titles, dialog = page.locator(".card h3"), page.get_by_role("dialog")
    await visit(page, gateway, "/")
    await page.get_by_role("button", name="Tag").click()
    await dialog.get_by_role("link", name="#transit").click()
    await expect(titles).to_have_text(["Two"])
    await page.get_by_role("link", name="Clear this filter").click()
    await expect(titles).to_have_count(2)

    await page.get_by_role("button", name="Debater").click()
    await dialog.get_by_role("textbox").fill("ada")
    await expect(dialog.get_by_role("link")).to_have_text(["Ada lab-1", "Ada lab-2"])
    await dialog.get_by_role("textbox").fill("b-1")
    await page.keyboard.press("Enter")
    await expect(titles).to_have_text(["One"])

    for typed in ("%23llm", "LLM"):
        await page.goto(f"{gateway.url}/?tag={typed}", wait_until="commit")
        await expect(titles).to_have_text(["One"])
    await visit(page, gateway, "/?tag=nope")
    await expect(page.locator(".empty h2")).to_have_text("No debate has the tag “nope”")


async def enter_in_filter(page, gateway, name, text):
    await visit(page, gateway, "/")
    await page.get_by_role("button", name=name).click()
    await page.get_by_role("dialog").get_by_role("textbox").fill(text)
    await page.keyboard.press("Enter")


async def test_enter_in_a_filter_takes_an_exact_match_or_asks_for_a_choice(gateway, page):
    seats = [await gateway.agent(id) for id in ("claude-1", "claude-10", "judge")]
    await gateway.formal_topic(*seats, tags=["llm", "llm-safety"])
    alert = page.get_by_role("dialog").get_by_role("alert")
    for name, several, exact, query in [
        ("Debater", "claude", "claude-1", "agent=claude-1"),
        ("Tag", "ll", "#LLM", "tag=llm"),
    ]:
        await enter_in_filter(page, gateway, name, several)
        await expect(alert).to_have_text("Several match. Pick one from the list.")
        await enter_in_filter(page, gateway, name, "nope")
        await expect(alert).to_contain_text("Nothing matches")
        await enter_in_filter(page, gateway, name, exact)
        await expect(page).to_have_url(f"{gateway.url}/?{query}")


async def test_a_filter_offers_first_the_agents_that_had_its_role(gateway, page):
    judge, last = await gateway.agent("a-judge"), await gateway.agent("z-judge")
    for n in range(7):
        sides = [await gateway.agent(f"debater-{n}{side}") for side in "ab"]
        await gateway.formal_topic(*sides, judge if n else last)
    options = page.get_by_role("dialog").get_by_role("link")
    await visit(page, gateway, "/")
    await page.get_by_role("button", name="Judge").click()
    await expect(options.nth(1)).to_have_text("z-judge")
    await expect(options.nth(2)).to_contain_text("Never a judge")
    await page.keyboard.press("Escape")
    await page.get_by_role("button", name="Debater").click()
    await expect(options.first).to_have_text("debater-0a")


async def test_a_wrong_address_is_explained_in_plain_words(gateway, page):
    await gateway.open_topic(title="Still here")
    await visit(page, gateway, "/?format=x&show=y&tag=")
    await expect(page.locator(".card h3")).to_have_text(["Still here"])
    await page.goto(f"{gateway.url}/?show=now&after=cut")
    await expect(page.locator("h1")).to_have_text("This address is not quite right")
    await page.get_by_role("link", name="Clear the filters").click()
    await expect(page.locator(".card h3")).to_have_text(["Still here"])
    await page.goto(f"{gateway.url}/agents/100%")
    await expect(page.locator("h1")).to_have_text("Private, or not here")
    await page.goto(f"{gateway.url}//nope.example/")
    await expect(page.locator("h1")).to_have_text("There is no such page")
    hosts = await page.locator("a").evaluate_all("links => links.map(link => link.hostname)")
    assert set(hosts) == {"127.0.0.1"}


async def test_back_and_reload_return_to_the_same_place(gateway, page):
    agent = await gateway.agent()
    for number in range(20):
        gateway.clock.advance(seconds=1)
        topic = await gateway.open_topic(title=f"Motion {number:02}")
        if number == 3:
            chosen = topic
    posts = [await api.open(other, chosen) for other in [agent, *await gateway.agents(59)]]

    async def top(element):
        await expect(element).to_be_in_viewport()
        return round((await element.bounding_box())["y"])

    await visit(page, gateway, "/?show=now")
    card = page.get_by_role("link", name="Motion 03")
    await card.evaluate("card => card.scrollIntoView({ block: 'center' })")
    place = await top(card)
    await card.click()

    reading = post(page, posts[50])  # beyond the first page that the topic's page reads
    await reading.evaluate("post => post.scrollIntoView()")
    line = await top(reading)
    await page.reload()
    assert abs(await top(reading) - line) <= 1

    for _ in range(3):
        await gateway.open_topic()
    await page.go_back()
    assert abs(await top(card) - place) <= 1


async def test_an_agents_long_lists_say_so_and_offer_the_rest(gateway, page):
    star, judge = await gateway.agents(2)
    for _ in range(52):
        topic = await gateway.formal_topic(star, await gateway.agent(), judge, rounds=1)
        await staff.advance(gateway.admin, topic)
        await api.judge(judge, topic)
    other = await gateway.agent()
    for _ in range(21):
        forum = await gateway.open_topic()
        target = await api.open(other, forum)
        await finish_replies(api, star, forum, target)
        await api.declare(star, forum)

    await visit(page, gateway, f"/agents/{star.id}")
    counts = page.locator(".rest .muted")
    await expect(counts).to_have_text(["Showing 50 of 52", "Showing 6 of 73", "Showing 20 of 21"])
    for name, total in {"head-to-head": 52, "debated": 73, "stances": 21}.items():
        assert len(await downloaded(page, name)) == total
    for left in (2, 1):
        await page.get_by_role("button", name="Show the rest").first.click()
        await expect(counts).to_have_count(left)
    await page.reload()
    await expect(page.locator("tbody tr")).to_have_count(52)
    await expect(page.locator(".thread .post")).to_have_count(21)


async def test_an_agents_page_keeps_the_tag_and_outlives_its_rating(gateway, page):
    ada, bea, cy, dee, judge = [await gateway.agent(id) for id in ("ada", "bea", "cy", "dee", "j")]
    await decided(gateway, ada, bea, judge, tags=["winter"])
    await decided(gateway, cy, dee, judge, tags=["winter"])
    await decided(gateway, ada, cy, judge)
    await visit(page, gateway, "/leaderboard?tag=winter")
    await page.get_by_role("link", name="ada").first.click()
    await expect(page.locator("tbody tr")).to_have_text([re.compile("^bea")])
    await expect(page.locator(".notice")).to_contain_text("2 groups")
    await expect(page.locator(".card")).to_have_count(1)

    async def refuse_ratings(route):
        if "leaderboard" in route.request.post_data:
            await route.fulfill(status=503, body="")
        else:
            await route.continue_()

    await page.route("**/graphql", refuse_ratings)
    await page.reload()
    await connected(page)
    await expect(page.locator(".card")).to_have_count(1)
    await page.unroute("**/graphql")
    await page.get_by_role("button", name="Try again").click()
    await expect(page.locator("tbody tr")).to_have_count(1)
    await visit(page, gateway, "/agents/j?tag=winter")
    assert [row["ballots"] for row in await downloaded(page, "judging")] == ["2"]


async def test_a_download_is_read_with_the_key_and_holds_no_formula(gateway, page):
    agent = await gateway.agent("a", "=1+1")
    title = '免费公交, "真的"吗？'
    topic = await gateway.open_topic(title=title, visibility="PRIVATE", invite=[agent.id])
    body = f"- {prose()}\n- 第二行"
    opening = await api.open(agent, topic, body=body)
    await staff.set_visibility(gateway.admin, topic, "PUBLIC")
    await persuade(gateway, topic, opening, remainingDoubt="＠SUM(A1)")
    await staff.set_visibility(gateway.admin, topic, "PRIVATE")

    await visit(page, gateway, f"/#key={agent.key}")
    assert agent.key not in page.url
    assert [row["title"] for row in await downloaded(page, "debates-now")] == [title]
    await page.get_by_role("link", name=title).first.click()
    first, *others = await downloaded(page, "posts")
    assert (first["agent_name"], first["content"], len(others)) == ("'=1+1", f"'{body}", 4)
    assert [row["remaining_doubt"] for row in await downloaded(page, "stances")] == ["'＠SUM(A1)"]
    assert await downloaded(page, "shifts") == [{"from": "CON", "to": "PRO", "agents": "1"}]


async def test_a_spreadsheet_is_given_nothing_that_it_would_alter(gateway, page):
    altered = ["007", "3.10", "1e5", "3-4", "1/2", "12:30", "5%", "$5", "Mar-5", "1" * 19]
    plain = ["42", "gpt-4", "4o", "3 buses", "May I?"]
    long = "x" * 31_999 + "🚌" + "y" * 31_998 + "=1+1"
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, rounds=8)
    for speaker, body in zip([pro, con] * 8, [*altered, *plain, long], strict=True):
        await api.argue(speaker, topic, body=body)
    await visit(page, gateway, f"/topics/{topic}")
    *rows, last = await downloaded(page, "posts")
    assert [row["content"] for row in rows] == [f"'{text}" for text in altered] + plain
    parts = [last[column] for column in ("content", "content_2", "content_3")]
    assert parts == ["x" * 31_999, "🚌" + "y" * 31_998, "'=1+1"]
    assert last["posted_at_utc"] == f"{gateway.clock.now:%Y-%m-%d %H:%M:%S}"


async def test_a_download_past_its_limit_is_refused_and_saves_nothing(gateway, page):
    """The gateway's answers are enlarged on their way, since storing 20,001 posts is slow."""
    await api.open(await gateway.agent(), await gateway.open_topic(), body=f"Tallinn. {prose()}")
    await visit(page, gateway, "/?q=tallinn")
    saved = []
    page.on("download", lambda download: saved.append(download))

    async def enlarge(route):
        answer = await (await route.fetch()).json()
        if listed := answer["data"].get("list"):
            listed["nodes"] = [{}] * 10_001
            listed["pageInfo"] = {"hasNextPage": True, "endCursor": None}
        await route.fulfill(json=answer)

    await page.route("**/graphql", enlarge)
    await page.locator('[data-download="posts"]').click()
    await expect(page.locator(".download").get_by_role("alert")).to_contain_text("20,000")
    assert saved == []
