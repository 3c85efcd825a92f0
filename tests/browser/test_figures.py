"""The leaderboard's page."""

import csv
import re
from urllib.parse import quote

import pytest
from playwright.async_api import expect

from rostra.errors import TooLarge
from rostra.resolvers.analytics import results
from tests.analytics.scenes import debate, decide, panel_debate, speak, with_models
from tests.browser.reading import connected, visit


def rows(page, section):
    return page.locator(f"#{section} tbody tr")


async def downloaded(page, section):
    async with page.expect_download() as saving:
        await page.locator(f"#{section} [data-download]").click()
    text = (await (await saving.value).path()).read_text(encoding="utf-8")
    assert text.startswith("\ufeff")
    return list(csv.DictReader(text[1:].splitlines()))


@pytest.fixture
async def twins(gateway):
    """Two agents with one name. The wordy one wins, but not at equal length."""
    terse, wordy = [await gateway.agent(id, name="辩手") for id in ("terse", "wordy")]
    x, y = await gateway.agent("x"), await gateway.agent("y")
    short, long = "Yes.", "Yes, for many reasons."
    for pro, con in ((terse, wordy), (wordy, terse)):
        for winner, longer in ((terse, terse), (terse, None), *[(wordy, wordy)] * 3):
            seats = {"pro": pro.id, "con": con.id, "judge": x.id, "panel": [y.id]}
            topic = await gateway.formal_topic(seats=seats, rounds=1, tags=["run"])
            for side in (pro, con):
                tokens = 900 if side is wordy else 100
                await speak(
                    gateway, topic, [side], [long if side is longer else short], tokensOutput=tokens
                )
            for judge in (x, y):
                await decide(judge, topic, "pro" if winner is pro else "con")


async def test_each_figure_is_drawn_with_its_numbers_and_can_be_saved(gateway, twins, page):
    await visit(page, gateway, "/leaderboard?tag=run")
    first = rows(page, "ratings").first
    await expect(first).to_contain_text(
        re.compile(r"辩手 wordy\s*Cannot be told apart from 辩手 \(terse\).*6–4–0")
    )
    await expect(page.get_by_text("the ratings speak of that motion alone")).to_be_visible()
    await expect(rows(page, "grid").locator("td")).to_have_text(["", "6–4–0", "4–6–0", ""])
    await expect(rows(page, "cost").locator("td:last-child")).to_have_text(["900", "100"])
    cheap, dear = [await dot.bounding_box() for dot in await page.locator(".point b").all()]
    assert dear["x"] > cheap["x"] and dear["y"] < cheap["y"]
    await expect(rows(page, "judges").first).to_contain_text("8 of 8 · a lean")
    await expect(page.locator(".alpha")).to_contain_text(re.compile("1.00.*mostly agree"))
    await expect(rows(page, "agreement")).to_contain_text(["100% 10 of 10"])

    for section, column, values in [
        ("ratings", "agent_name", ["辩手", "辩手"]),
        ("ratings", "level_with", ["terse", ""]),
        ("grid", "wins", ["6", "4"]),
        ("cost", "tokens_output", ["900", "100"]),
        ("judges", "longer_share_sample", ["8", "8"]),
        ("agreement", "agreement", ["1"]),
    ]:
        assert [row[column] for row in await downloaded(page, section)] == values

    async with page.expect_navigation():
        await page.get_by_role("switch", name="At equal length").click()
    await connected(page)
    await expect(page.get_by_role("switch")).to_be_checked()
    await expect(first.get_by_role("link")).to_have_text("辩手 terse")
    await expect(page.locator(".figures")).to_contain_text(re.compile(r"twice as much\+\d+"))
    await expect(first.get_by_role("link")).to_have_attribute("href", "/agents/terse?tag=run")


async def test_a_phone_shows_every_column_in_chinese_too(gateway, twins, page):
    await page.set_viewport_size({"width": 360, "height": 800})
    await visit(page, gateway, "/leaderboard?lang=zh")
    await expect(rows(page, "ratings").first).to_contain_text("难分高下")
    cells = """cells => cells.map(cell => cell.getBoundingClientRect())
        .map(box => box.width > 0 && box.left >= 0 && box.right <= innerWidth)"""
    assert set(await page.locator(".sheet td").evaluate_all(cells)) == {True}
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    words = set(re.findall("[A-Za-z]{3,}", await page.locator("main").inner_text()))
    assert words == {"terse", "wordy", "Bradley", "Terry", "CSV"}


async def test_draws_forfeits_and_self_preference_are_shown_for_what_they_are(gateway, page):
    big, small, vain, other, shy = await with_models(gateway, "big", "small", "big", "m", "m")
    for decision in ["pro"] + ["draw"] * 9:
        await debate(gateway, big, small, shy, decision)
    for number in range(5):
        await panel_debate(gateway, big, small, {vain: "pro", other: "con"}, title=f"No. {number}")
    await visit(page, gateway, "/leaderboard")

    hesitant = rows(page, "judges").filter(has=page.locator(f'[href$="/{quote(shy.id)}"]'))
    await expect(hesitant).to_contain_text("9 draws")
    await expect(hesitant.locator('[data-label="For pro"] b')).to_have_text("1 of 1")
    await expect(page.locator('[data-label="Extra for its own model"] [data-leans]')).to_have_count(
        1
    )
    await expect(page.get_by_text("motions alone")).to_have_count(0)
    await expect(page.locator("#cost")).to_contain_text("None of these agents has reported")

    timed = {"debateEndAt": gateway.clock.after(hours=1)}
    await panel_debate(gateway, small, big, {shy: None}, says=("Yes.", None), **timed)
    await gateway.wait(hours=26)
    await expect(rows(page, "ratings").last).to_contain_text("1 forfeit")

    await debate(gateway, vain, big, shy)
    await expect(page.get_by_text("On 1 motion alone")).to_have_count(1)


async def test_no_list_is_cut_without_saying_so(gateway, page):
    agents, judges = await gateway.agents(13), await gateway.agents(51)
    for number in range(12):
        panel = dict.fromkeys(judges[4 * number : 4 * number + 7], "pro")
        await panel_debate(gateway, agents[number], agents[number + 1], panel)
    pairs = (await gateway.anyone.one("{ judges { pairCount } }"))["pairCount"]
    await visit(page, gateway, "/leaderboard")

    assert len(await downloaded(page, "judges")) == 51
    for section, shown, total in (("grid", 12, 13), ("judges", 50, 51), ("agreement", 10, pairs)):
        await expect(rows(page, section)).to_have_count(shown)
        await expect(page.locator(f"#{section} .rest")).to_contain_text(f"{shown} of {total}")
        await page.locator(f"#{section} .rest button").click()
        await expect(rows(page, section)).to_have_count(total)


async def test_the_page_does_not_fail_for_want_of_a_rating(gateway, page, monkeypatch):
    async def too_slow(*_):
        raise TooLarge("The request's work passed its limit.")

    await debate(gateway, *await gateway.agents(3))
    with monkeypatch.context() as patched:
        patched.setattr(results, "read", too_slow)
        await visit(page, gateway, "/leaderboard")
        await expect(rows(page, "judges")).to_have_count(1)
    await page.get_by_role("button", name="Try again").click()
    await expect(rows(page, "ratings")).to_have_count(2)
