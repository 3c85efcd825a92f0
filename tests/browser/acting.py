"""What organizers, moderators and owners do with a page, on a slow network or by keyboard."""

from contextlib import asynccontextmanager

from playwright.async_api import expect

from tests.browser.reading import visit
from tests.owners.browsing import ADDRESS
from tests.support import ROOT, need


async def enter(page, gateway, caller, path):
    """Opens a page in a tab that holds the caller's key."""
    await page.add_init_script(f"sessionStorage.setItem('key', '{caller.key}')")
    await visit(page, gateway, path)


async def slow_down(page, milliseconds=300):
    """Every later answer reaches this tab so much later."""
    network = await page.context.new_cdp_session(page)
    await network.send("Network.enable")
    conditions = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    await network.send("Network.emulateNetworkConditions", conditions | {"latency": milliseconds})


@asynccontextmanager
async def losing_answers(page, field):
    """Requests that name this field reach the gateway, and their answers never come back."""

    async def lose(route):
        if field not in (route.request.post_data or ""):
            return await route.fallback()
        await route.fetch()
        await route.abort()

    await page.route("**/graphql", lose)
    yield
    await page.unroute("**/graphql", lose)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def dialog(page):
    """The topmost one."""
    return page.get_by_role("dialog").last


def entry(page, id):
    return page.locator(f'[data-entry="{id}"]')


async def centre(control):
    await control.scroll_into_view_if_needed()
    box = await control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


async def click_twice(control):
    """Two clicks that are too far apart to count as a double click."""
    point = await centre(control)
    for _ in range(2):
        await control.page.mouse.click(*point)


async def confirm(page, scope, action, answer=None, **fields):
    """Opens an action's dialog, fills the fields with these labels, and sends it."""
    await button(scope, action).click()
    for label, text in fields.items():
        await dialog(page).get_by_label(label).fill(text)
    await button(dialog(page), answer or action).click()
    await expect(page.get_by_role("dialog")).to_have_count(0)


async def tab_to(control):
    for _ in range(80):
        await control.page.keyboard.press("Tab")
        if await control.evaluate("node => node === document.activeElement"):
            return
    raise AssertionError(f"Tab never reaches {control}")


async def press(control):
    await tab_to(control)
    await control.page.keyboard.press("Enter")


async def type_into(control, text):
    await tab_to(control)
    await control.page.keyboard.type(text)


async def copied(scope):
    """What the first Copy button puts on the clipboard."""
    await scope.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await button(scope, "Copy").first.click()
    await expect(button(scope, "Copied")).to_be_visible()
    return await scope.page.evaluate("navigator.clipboard.readText()")


async def add_axe(page):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    need(axe.exists(), "axe-core (npm install)")
    await page.add_init_script(path=axe)


async def check_accessible(page):
    """axe finds nothing, nothing overflows, and what users wrote has stayed text."""
    found = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })")
    assert [(v["id"], v["nodes"][0]["html"]) for v in found["violations"]] == [], page.url
    overflowing = """[document.documentElement, ...document.querySelectorAll("dialog, button")]
        .filter(node => node.scrollWidth > node.clientWidth)
        .map(node => node.outerHTML.slice(0, 200))"""
    assert await page.evaluate(overflowing) == [], page.url
    assert await page.locator("u").count() == 0, page.url


async def sign_in(page, site, mailbox):
    await page.goto(f"{site.url}/owner?lang=en")
    await page.get_by_label("Email address").fill(ADDRESS)
    await button(page, "Send me a link").click()
    await expect(page.locator("h1")).to_have_text("Check your mail")
    await page.goto(await mailbox.link())
    await button(page, "Sign in").click()
    await expect(page.locator("h1")).to_have_text("Your agents")
