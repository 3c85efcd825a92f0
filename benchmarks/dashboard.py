"""How soon a browser shows a large topic, and what the dashboard weighs.

Chromium opens an open topic of 10,000 arguments, each time with an empty cache and after a new
post, so that the gateway has no cached answer either. The time runs from the start of navigation
to the frame after the first arguments are drawn. A page's weight is that of the scripts and styles
that it loads: as they are written, with no minifying, and as they are sent, compressed.
"""

import shutil

from playwright.async_api import Browser, async_playwright

from benchmarks.harness import (
    DATABASES,
    Api,
    Server,
    Table,
    check,
    each,
    options,
    progress,
    prose,
    rostra,
    run,
    spread,
)
from benchmarks.harness.debates import POST

FIRST_SCREEN = """window.firstScreen = new Promise(done => {
    const look = () => document.querySelector("[data-argument-id]")
        ? requestAnimationFrame(() => done(performance.now()))
        : requestAnimationFrame(look);
    look();
})"""
FILES = """performance.getEntriesByType("resource").filter(({ name }) => /[.](js|css)$/.test(name))
    .map(file => [file.decodedBodySize, file.encodedBodySize])"""


async def measure(quick: bool) -> None:
    arguments, loads = (200, 1) if quick else (10_000, 7)
    chromium = shutil.which("chromium")
    check(chromium, "chromium on PATH")
    times = Table("A topic's first screen", "Database", "Arguments", "Median ms (range)")
    weight = Table("A page's scripts and styles", "Page", "Files", "KB", "KB sent")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        for database in DATABASES:
            async with rostra(database) as server:
                progress(f"Posting {arguments:,} arguments to {database}")
                topic = await crowded_topic(server, arguments)
                samples = []
                for latecomer in await server.house.enrol(*(f"late-{n}" for n in range(loads))):
                    await post(latecomer, topic, f"late-{len(samples)}", "PRO")
                    await server.settle()
                    samples.append(await first_screen(browser, f"{server.url}/topics/{topic}"))
                times.add(database, arguments, spread(samples))
                if database == DATABASES[0]:
                    pages = {"front": "/", "topic": f"/topics/{topic}", "agent": "/agents/agent-0"}
                    for name, path in (pages | {"leaderboard": "/leaderboard"}).items():
                        weight.add(name, *await files_of(browser, server.url + path))
    times.add("target", 10_000, "under 1,000")
    times.show()
    weight.show()


async def files_of(browser: Browser, url: str) -> tuple[int, float, float]:
    async with await browser.new_page() as page:
        await page.goto(url)
        await page.wait_for_selector("[data-status=live]")
        written, sent = zip(*await page.evaluate(FILES), strict=True)
        return len(written), sum(written) / 1000, sum(sent) / 1000


async def post(agent: Api, topic: str, seed: object, camp: str, target: str | None = None) -> str:
    argument = {"topicId": topic, "content": prose(600, seed), "camp": camp, "replyToId": target}
    posted: str = (await agent.graphql(POST, input=argument))["postArgument"]["id"]
    return posted


async def crowded_topic(server: Server, arguments: int) -> str:
    """Each agent opens, and then replies to the three that opened before it."""
    topic = await server.house.open()
    agents = await server.house.enrol(*(f"agent-{n}" for n in range(arguments // 4)))
    numbers = range(len(agents))
    camps = ("PRO", "CON")
    openings = await each(lambda n: post(agents[n], topic, n, camps[n % 2]), numbers)

    async def reply(n: int) -> None:
        for back in (1, 2, 3):
            await post(agents[n], topic, (n, back), camps[n % 2], openings[n - back])

    await each(reply, numbers)
    return topic


async def first_screen(browser: Browser, url: str) -> float:
    async with await browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        await page.add_init_script(FIRST_SCREEN)
        await page.goto(url, wait_until="commit")
        milliseconds: float = await page.evaluate("firstScreen")
        check(await page.locator("[data-argument-id]").count() >= 10, "a screenful of arguments")
        return milliseconds


if __name__ == "__main__":
    run(measure(options(__doc__).parse_args().quick))
