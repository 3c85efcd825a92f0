"""After any disconnection a page ends up as a fresh load would."""

import re
import shutil

from playwright.async_api import expect

from tests.browser.reading import api, connected, equals_a_fresh_load, shows_exactly, visit
from tests.support import ROOT, staff


async def test_a_killed_gateway_is_resumed_from_the_last_cursor(sqlite, spawn, gateway, page):
    watched = await spawn(sqlite)
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, rounds=2)
    posts = [await api.argue(pro, topic)]
    await visit(page, watched, f"/topics/{topic}")
    posts.append(await api.argue(con, topic))
    await shows_exactly(page, *posts)
    requests = []
    page.on("request", lambda request: requests.append(request.post_data or ""))

    await watched.kill()
    await expect(page.get_by_role("status")).to_have_text("Reconnecting")
    posts.append(await api.argue(judge, topic))
    posts.append(await api.argue(con, topic))
    await staff.reject(gateway.admin, posts.pop(0))
    await watched.start()
    await connected(page)
    posts.append(await api.argue(pro, topic))
    await api.judge(judge, topic)

    await expect(page.locator(".verdict")).to_be_visible()
    await shows_exactly(page, *posts)
    assert "query Debate" not in "".join(requests), "it should resume, and not read it all again"
    await equals_a_fresh_load(page)


async def test_a_restored_backup_makes_the_page_start_over(sqlite, gateway, page, tmp_path):
    topic = await gateway.open_topic()
    first, second = await gateway.agents(2)
    kept = await api.open(first, topic)
    await gateway.stop()
    shutil.copytree(sqlite["data_dir"], tmp_path / "backup")
    await gateway.start()
    await visit(page, gateway, f"/topics/{topic}")
    await shows_exactly(page, kept, await api.open(second, topic))

    await gateway.stop()
    shutil.rmtree(sqlite["data_dir"])
    shutil.copytree(tmp_path / "backup", sqlite["data_dir"])
    await gateway.start()
    await shows_exactly(page, kept)
    await shows_exactly(page, kept, await api.open(second, topic))


async def test_a_connection_that_goes_silent_is_replaced(gateway, page):
    topic = await gateway.open_topic()
    sockets = []

    def first_goes_deaf(socket):
        sockets.append(socket)
        server = socket.connect_to_server()
        if len(sockets) == 1:
            server.on_message(lambda text: "connection_ack" in text and socket.send(text))

    await page.route_web_socket("**/graphql", first_goes_deaf)
    await page.clock.install()
    await visit(page, gateway, f"/topics/{topic}")
    missed = await api.open(await gateway.agent(), topic)
    await page.clock.run_for(20_100)
    await shows_exactly(page, missed)
    assert len(sockets) == 2


async def test_a_page_that_cannot_reach_the_api_says_so_and_keeps_trying(gateway, page):
    await gateway.open_topic(title="Worth the wait")
    await page.route("**/graphql", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    await page.goto(gateway.url)
    await expect(page.get_by_text("The gateway is not answering")).to_be_visible()
    await page.unroute("**/graphql")
    await expect(page.get_by_role("link", name="Worth the wait")).to_be_visible()


async def test_the_example_in_the_docs_follows_new_topics(gateway, page):
    example = re.search("```js\n(.*?)```", (ROOT / "docs/dashboard.md").read_text(), re.DOTALL)[1]
    await gateway.open_topic(title="Old")
    await page.goto(f"{gateway.url}/healthz")
    async with page.expect_console_message(lambda message: message.text == "live"):
        await page.add_script_tag(content=example, type="module")
    async with page.expect_console_message(lambda message: "New" in message.text) as logged:
        await gateway.open_topic(title="New")
    assert (await logged.value).text == "New, Old"
