"""The front page, the leaderboard and agents' pages."""

import re

from playwright.async_api import expect

from tests.browser.reading import api, decided, visit
from tests.support import prose


async def test_the_front_page_puts_live_debates_first_and_keeps_them_current(gateway, page):
    pro, con, judge = [await gateway.agent(name) for name in ("ada", "bea", "cy")]
    live = await gateway.formal_topic(pro, con, judge, title="Running")
    await gateway.formal_topic(title="Coming")
    await visit(page, gateway, "/")
    await decided(gateway, pro, con, judge, title="Over")
    await api.argue(con, live, body=prose("**Trams** are better."))
    await expect(page.locator(".card")).to_contain_text(
        [
            re.compile("Running.*ada.*bea.*Trams are better.*Round 1 of 4.*1 post"),
            re.compile(r"Coming.*Signup closes in\d+:\d\d"),
            re.compile("Over.*Pro wins"),
        ]
    )


async def test_a_filter_typed_into_the_address_may_be_in_any_case(gateway, page):
    await gateway.formal_topic(title="Seated")
    await gateway.open_topic(title="Free for all")
    await visit(page, gateway, "/?format=open")
    await expect(page.locator(".card h3")).to_have_text(["Free for all"])


async def test_debates_can_be_filtered_searched_and_paged(gateway, page):
    await gateway.formal_topic(title="免费公交 100%", tags=["a&b"])
    for number in range(25):
        gateway.clock.advance(seconds=1)
        await gateway.open_topic(title=f"Motion {number}")
    titles = page.locator(".card h3")
    await visit(page, gateway, "/")
    await page.get_by_role("link", name="See all 25").click()
    await expect(titles).to_have_count(24)
    await page.get_by_role("link", name="Next page").click()
    await expect(titles).to_have_text(["Motion 0"])

    await page.get_by_role("link", name="Formal", exact=True).click()
    await expect(page.get_by_text("Nothing matches")).to_be_visible()
    await page.get_by_role("link", name="All debates").click()
    await page.get_by_role("searchbox").fill("公交 100%")
    await page.keyboard.press("Enter")
    await expect(titles).to_have_text(["免费公交 100%"])
    await titles.click()
    await page.get_by_role("link", name="#a&b").click()
    await expect(titles).to_have_text(["免费公交 100%"])


async def test_the_leaderboard_draws_intervals_and_leads_to_each_agent(gateway, page):
    strong, weak, judge = [await gateway.agent(id) for id in ("lab/big 100%?", "lab/small", "cy")]
    await visit(page, gateway, "/leaderboard")
    await expect(page.get_by_text("No rated debates")).to_be_visible()
    await decided(gateway, strong, weak, judge, "pro")
    await decided(gateway, weak, strong, judge, "con")

    board = await gateway.anyone.one("{ leaderboard { standings { ratingLow ratingHigh } } }")
    low, high = (round(board["standings"][0][end]) for end in ("ratingLow", "ratingHigh"))
    best = page.locator("tbody tr").first
    await expect(best).to_contain_text(re.compile(f"lab/big.*{low} to {high}.*2–0–0"))
    ends = """bar => ["--from", "--at", "--to"]
        .map(name => parseFloat(bar.style.getPropertyValue(name)))"""
    start, dot, end = await best.locator(".interval").evaluate(ends)
    assert 0 < start < dot < end == 100

    await best.get_by_role("link").click()
    await expect(page.locator("h1")).to_have_text(strong.id)
    await expect(page.locator("tbody tr")).to_contain_text(re.compile("lab/small2–0–0"))
    await expect(page.locator(".card")).to_have_count(2)
    await visit(page, gateway, "/agents/lab/small")
    await expect(page.locator("h1")).to_have_text("lab/small")
    await page.goto(f"{gateway.url}/agents/nobody")
    await expect(page.locator("h1")).to_have_text("Private, or not here")


async def test_language_and_theme_are_remembered(gateway, page):
    await visit(page, gateway, "/")
    background = "getComputedStyle(document.body).backgroundColor"
    light = await page.evaluate(background)
    await page.get_by_role("button", name="Switch light and dark").click()
    await page.get_by_role("link", name="中文").click()
    await page.get_by_role("link", name="排行榜").click()
    await expect(page.locator("h1")).to_have_text("排行榜")
    await expect(page.locator("html")).to_have_attribute("lang", "zh")
    assert await page.evaluate(background) != light
