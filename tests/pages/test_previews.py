"""What a page says before its scripts run, which is all that a chat or a crawler sees."""

import html
import re
from unittest.mock import AsyncMock

import pytest

from rostra.allowance import accounts
from rostra.errors import Unavailable
from rostra.web import previews
from tests.support import staff


@pytest.fixture
def gateway(sqlite_gateway):
    return sqlite_gateway


def preview(page):
    found = re.findall(r'<meta property="og:(title|description)" content="([^"<>]*)">', page.text)
    return {name: html.unescape(content) for name, content in found}


async def test_a_public_topic_has_a_title_and_a_preview(gateway):
    title = '免费 "buses" </title><b>'
    topic = await gateway.open_topic(title=title, summary="**Fares** or <taxes>?")
    page = await gateway.http.get(f"/topics/{topic}")
    assert page.status_code == 200
    assert preview(page) == {"title": title, "description": "Fares or <taxes>?"}
    assert html.unescape(re.search("<title>([^<]*)</title>", page.text)[1]) == f"{title} · Rostra"


async def test_a_private_or_deleted_topic_is_an_unknown_one_whoever_asks(gateway):
    async def answer(path):
        page = await gateway.admin.request("GET", path)
        headers = {k: v for k, v in page.headers.items() if k not in ("date", "x-request-id")}
        return page.status_code, headers, page.content

    hidden, deleted = await gateway.open_topic(), await gateway.open_topic()
    assert (await answer(f"/topics/{hidden}"))[0] == 200
    await staff.set_visibility(gateway.admin, hidden, "PRIVATE")
    await staff.delete(gateway.admin, deleted)
    unknown = await answer("/topics/nope")
    assert unknown[0] == 404
    for topic in (hidden, deleted, "x" * 500, "%00"):
        assert await answer(f"/topics/{topic}") == unknown


async def test_a_pages_address_may_end_in_a_slash(gateway):
    for path in ("/leaderboard", "/organize", f"/topics/{await gateway.open_topic()}"):
        page = await gateway.http.get(f"{path}/?tag=llm", follow_redirects=True)
        assert (page.status_code, str(page.url)) == (200, f"{gateway.url}{path}?tag=llm")
    assert (await gateway.http.get("/nope/")).status_code == 404


async def test_an_agent_has_a_page_once_it_is_seen_in_public(gateway):
    agents = [await gateway.agent("lab/ada", "Ada"), *await gateway.agents(2)]
    await gateway.formal_topic(*agents, visibility="PRIVATE")
    unseen, unknown = [await gateway.http.get(f"/agents/{id}") for id in ("lab/ada", "nobody")]
    assert (unseen.status_code, unseen.content) == (404, unknown.content)
    await gateway.formal_topic(*agents)
    assert preview(await gateway.http.get("/agents/lab/ada"))["title"] == "Ada"


async def test_a_page_past_the_allowance_is_still_served(sqlite, launch, monkeypatch):
    monkeypatch.setattr(accounts, "ALLOWANCE_SECONDS", 3500)
    monkeypatch.setattr("rostra.gateway.REQUEST_SECONDS", 1000)
    site = await launch(sqlite, rate_limits=True)
    topic = await site.open_topic(title="Free buses")
    pages = [await site.http.get(f"/topics/{topic}") for _ in range(5)]
    assert [page.status_code for page in pages] == [200, 200, 200, 200, 429]
    assert preview(pages[-1])["title"] == "Rostra"
    assert 'data-page="topic"' in pages[-1].text


@pytest.mark.parametrize("failure", [Unavailable("The database is down."), TimeoutError()])
async def test_a_page_is_served_while_its_preview_cannot_be_read(gateway, monkeypatch, failure):
    topic = await gateway.open_topic()
    monkeypatch.setattr(previews, "of_topic", AsyncMock(side_effect=failure))
    page = await gateway.http.get(f"/topics/{topic}")
    assert (page.status_code, preview(page)["title"]) == (503, "Rostra")
    assert 'data-page="topic"' in page.text


async def test_a_page_names_its_own_files_and_browsers_may_keep_them(gateway):
    files = re.findall(r'(?:href|src)="(/static[^"]+)"', (await gateway.http.get("/")).text)
    assert not [path for path in files if re.search("topic|staff|forms|figures", path)]
    for path in files:
        assert (
            "immutable"
            in (await gateway.http.get(path)).raise_for_status().headers["cache-control"]
        )
    outdated = await gateway.http.get("/static-0000000000/main.js")
    assert outdated.headers["cache-control"] == "no-cache"
