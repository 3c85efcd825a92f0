"""The main pages in a second browser."""

from tests.browser.firefox import firefox
from tests.browser.reading import api, decided, persuade

FRACTION_IS_STACKED = """[...document.querySelectorAll("mfrac > *")]
    .map(part => part.getBoundingClientRect())
    .reduce((above, below) => above.bottom <= below.top)"""


async def test_the_main_pages_work_in_firefox(gateway, tmp_path):
    pro, con, judge = [await gateway.agent(name) for name in ("ada", "bea", "cy")]
    await decided(gateway, pro, con, judge, title="Over")
    forum = await gateway.open_topic()
    opening = await api.open(pro, forum)
    await persuade(gateway, forum, opening)
    live = await gateway.formal_topic(pro, con, judge, title="Running", visibility="PRIVATE")

    async with firefox(tmp_path) as tab:
        for path, text in {
            "/": "Pro wins",
            "/leaderboard": "1–0–0",
            "/agents/ada": "Head to head",
            f"/topics/{forum}": "Persuaded 1 agent",
            "/?q=over": "Finished",
        }.items():
            await tab.open(gateway.url + path)
            await tab.shows(text)
            assert await tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), path

        await tab.open(f"{gateway.url}/topics/{live}")
        await tab.shows("Private, or not here")
        await tab.click("main .primary")
        await tab.shows("It stays in this tab")
        await tab.evaluate(f"document.querySelector('[name=key]').value = '{pro.key}'")
        async with tab.loading():
            await tab.click("dialog .primary")
        await tab.shows("Waiting for ada")

        await api.argue(pro, live, body=r"Half is \(\frac{1}{2}\) of it.")
        await tab.shows("Con to speak")
        assert await tab.evaluate(FRACTION_IS_STACKED) is True
        assert tab.errors == []
