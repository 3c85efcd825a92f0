"""What must hold on every page, checked with markup in every field that users write."""

from urllib.parse import quote

import pytest
from playwright.async_api import expect

from tests.browser.reading import api, connected, decided, persuade, use_key, visit
from tests.support import ROOT, need, prose, staff
from tests.support.clock import Clock
from tests.support.gateways import Gateway

AXE_OPTIONS = {
    "resultTypes": ["violations"],
    "preload": False,
    "rules": {"heading-order": {"enabled": False}},  # a post's author picks its headings
}


def marked(field):
    return f"\"'><u id=x>{field}"


@pytest.fixture(scope="module")
async def site(new_sqlite):
    """A gateway, and for each of its pages the fields that should show there."""
    storage = new_sqlite()
    async with Gateway(storage, Clock()) as gateway:
        gateway.admin = gateway.client(storage.admin_key)
        yield gateway, await fill(gateway)


async def fill(gateway):
    pro, con, judge = [await gateway.agent(marked(f"id{n}"), marked("name")) for n in range(3)]
    about = ["title", "summary", "proClaim", "conClaim"]
    fields = {field: marked(field) for field in about} | {"tags": [marked("tag")]}
    await decided(gateway, pro, con, judge, **fields)
    second = await gateway.agent(marked("id3"), marked("panelist"))

    shape = {marked("key"): "string", "list": "array of string", "pick": f"{marked('option')}|b"}
    await staff.add_schema(gateway.admin, "odd", shape)
    terms = {"rounds": 1, "verdictSchemaId": "odd", "context": marked("context")}
    formal = await gateway.formal_topic(pro, con, judge, second, **terms, **fields)
    await api.argue(judge, formal, body=marked("question"))
    await api.argue(pro, formal, body=f"# Heading\n{marked('speech')} " + "A long speech. " * 200)
    await api.argue(con, formal, body=f"| a | b |\n|-|-|\n| {'wide' * 60} | 2 |")
    value = {marked("key"): marked("string"), "list": [marked("item")], "pick": marked("option")}
    await api.judge(judge, formal, value=value, rationale=marked("rationale"))
    await api.judge(second, formal, value=value, rationale=marked("ballot"))

    forum = await gateway.open_topic(**fields)
    sources = [{"label": marked("label"), "url": "https://example.org/?q='onclick='x"}]
    opening = await api.open(pro, forum, body=prose(marked("post")), sources=sources)
    said = {"changeReason": marked("reason"), "remainingDoubt": marked("doubt")}
    convert = (await persuade(gateway, forum, opening, **said))["agentId"]

    cancelled = await gateway.formal_topic(pro, con, judge)
    await staff.cancel(gateway.admin, cancelled, marked("excuse"))
    running = await gateway.formal_topic(pro, con, judge)
    await api.argue(pro, running, body=marked("latest"))
    await api.open(con, await gateway.open_topic(moderation="MANUAL"), body=prose(marked("held")))

    ruling = ["key", "string", "item", "option", "rationale"]
    panel = ["panelist", "ballot", "context"]
    return {
        "/": ["title", "tag", "name", "latest"],
        f"/?tag={quote(marked('tag'))}": ["tag", "title"],
        f"/topics/{formal}": [*about, *ruling, "tag", "name", "question", "speech", *panel],
        f"/topics/{forum}": [*about, "post", "label", "reason", "doubt"],
        f"/topics/{cancelled}": ["excuse"],
        f"/topics/{running}": ["latest"],
        "/?q=post": ["title", "name", "post"],
        "/leaderboard": ["name"],
        f"/agents/{quote(pro.id)}": ["id0", "name", "title"],
        f"/agents/{convert}": ["reason", "doubt"],
        "/moderate": ["held"],
        "/moderate?show=verdicts": ruling,
    }


async def as_admin(page, gateway):
    await visit(page, gateway, "/")
    await use_key(page, gateway.admin)
    await connected(page)


async def test_markup_in_every_field_stays_text(site, page):
    gateway, pages = site
    await as_admin(page, gateway)
    for path, fields in pages.items():
        await visit(page, gateway, path)
        text = await page.locator("main").text_content()
        assert [field for field in fields if marked(field) not in text] == [], path
        assert await page.locator("u, #x, [onclick]").count() == 0, path


@pytest.mark.parametrize(("width", "scheme", "lang"), [(1440, "light", "en"), (380, "dark", "zh")])
async def test_axe_finds_nothing_and_nothing_overflows(site, page, width, scheme, lang):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    need(axe.exists(), "axe-core (npm install)")
    gateway, pages = site

    async def check():
        found = await page.evaluate("options => axe.run(options)", AXE_OPTIONS)
        faults = [(v["id"], v["nodes"][0]["html"]) for v in found["violations"]]
        assert faults == [], page.url
        assert await page.evaluate("document.documentElement.scrollWidth") <= width, page.url

    await as_admin(page, gateway)
    await page.add_init_script(path=axe)
    await page.set_viewport_size({"width": width, "height": 900})
    await page.emulate_media(color_scheme=scheme)
    await visit(page, gateway, f"/?lang={lang}")
    for path in pages:
        await visit(page, gateway, path)
        await check()
    await page.goto(f"{gateway.url}/topics/unknown")
    await page.locator("main .primary").click()
    await expect(page.get_by_role("dialog")).to_be_visible()
    await check()


async def test_the_browser_refuses_markup_from_a_string(site, browser):
    async with await browser.new_page() as page:
        await visit(page, site[0], "/")
        attempt = "try { document.body.innerHTML = '<b>' } catch (error) { error.message }"
        assert "TrustedHTML" in await page.evaluate(attempt)


async def test_pages_and_files_carry_the_policy_and_no_other_file_is_served(site):
    gateway, pages = site
    for path in [*pages, "/static/main.js"]:
        policy = (await gateway.http.get(path)).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self';")
    for path in ("%2e%2e/pages.py", "lib", "missing.js", "%00"):
        assert (await gateway.http.get(f"/static/{path}")).status_code == 404
    etag = (await gateway.http.get("/static/main.js")).headers["etag"]
    again = await gateway.http.get("/static/main.js", headers={"If-None-Match": etag})
    assert again.status_code == 304
