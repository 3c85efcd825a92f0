"""The whole product at an https address with a path, behind our nginx file."""

import json
import re
from types import SimpleNamespace

import httpx
import pytest
from playwright.async_api import expect
from websockets.asyncio.client import connect

from tests.network.nginx import Nginx
from tests.owners.browsing import Mailbox
from tests.support import Client, Subscription, free_port, prose, until
from tests.support.streams import POSTS, Interrupted, subscribe

PATIENCE = {"timeout": 60_000}


@pytest.fixture
def deploy(launch, stack, tmp_path, certificates, assets_dir):
    async def deploy(storage, count, *, strips=False, **settings):
        port, mailbox = free_port(), await stack.enter_async_context(Mailbox())
        url = f"https://127.0.0.1:{port}/debates"
        settings |= {"public_url": url, "smtp_url": mailbox.url, "assets_dir": assets_dir}
        settings |= {"trusted_proxies": "127.0.0.1", "cors_origins": "https://other.example"}
        gateways = [await launch(storage, **settings) for _ in range(count)]
        ports = [gateway.port for gateway in gateways]
        nginx = Nginx(
            tmp_path, port, ports, certificates=certificates, strips=strips and "/debates"
        )
        await stack.enter_async_context(nginx)
        http = httpx.AsyncClient(
            base_url=url, verify=certificates.trusting(), trust_env=False, timeout=30
        )
        await stack.enter_async_context(http)
        return SimpleNamespace(url=url, http=http, gateways=gateways, nginx=nginx, mailbox=mailbox)

    return deploy


@pytest.fixture
async def page(browser):
    async with await browser.new_context(
        ignore_https_errors=True, reduced_motion="reduce"
    ) as context:
        context.set_default_timeout(PATIENCE["timeout"])
        yield await context.new_page()


async def test_signing_in_and_resuming_on_mysql_with_redis(
    mysql, redis_server, deploy, page, certificates
):
    site = await deploy(mysql, 2, redis_url=redis_server.url)
    await page.goto(f"{site.url}/owner")
    await page.get_by_label("Email address").fill("ada@example.org")
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    link = await site.mailbox.link()
    assert link.startswith(f"{site.url}/owner/confirm?")
    await page.goto(link)
    await page.locator("form[action$='/confirm'] button").click()
    await expect(page.locator("form[action='/debates/owner/sign-out']")).to_be_visible(**PATIENCE)
    (cookie,) = (each for each in await page.context.cookies() if each["name"] == "rostra_owner")
    assert (cookie["path"], cookie["secure"]) == ("/debates/owner", True)

    first, second = site.gateways
    pro, con, judge = await second.agents(3)
    topic = await second.formal_topic(pro, con, judge, visibility="PRIVATE", sealedRounds=0)
    reader, start = Client(site.http, judge.key), await judge.cursor()
    await second.stop()  # so that the stream is surely the first's
    async with subscribe(reader, POSTS, "sse", after=start) as stream:
        await second.start()
        opening = await pro.argue(topic, prose())
        heard = await stream.next()
        assert heard["id"] == opening
        await first.stop()
        with pytest.raises(Interrupted):
            await stream.next()
    answer = await con.argue(topic, prose())

    async def has_recovered():
        return (await site.http.get("/readyz")).is_success

    await until(has_recovered)
    async with connect(
        f"{site.url}/graphql".replace("https", "wss"),
        subprotocols=["graphql-transport-ws"],
        origin=site.url.removesuffix("/debates"),
        ssl=certificates.trusting(),
        proxy=None,
    ) as socket:
        await socket.send(json.dumps({"type": "connection_init", "payload": judge.headers}))
        await socket.recv()
        payload = {"query": POSTS, "variables": {"after": heard["cursor"]}}
        await socket.send(json.dumps({"type": "subscribe", "id": "1", "payload": payload}))
        assert (await Subscription(socket).next())["id"] == answer


async def test_a_sign_in_token_is_in_no_log_while_the_gateway_is_down(sqlite, deploy, caplog):
    site, token = await deploy(sqlite, 1), "live-sign-in-token"
    link = f"{site.url}/owner/confirm?token={token}"
    await site.http.get(link)
    await site.gateways[0].stop()
    assert (await site.http.get(link)).status_code == 503
    assert (await site.http.get("/static/icon.svg", headers={"Referer": link})).status_code == 503

    await until(lambda: site.nginx.output.count("\n") == 2)
    failures = [json.loads(line)["path"] for line in site.nginx.output.splitlines()]
    assert sorted(failures) == ["/debates/owner/confirm", "/debates/static/icon.svg"]
    ours = [record.getMessage() for record in caplog.records if record.name != "httpx"]
    assert token not in site.nginx.output + str(ours)


@pytest.mark.parametrize("strips", [False, True])
async def test_the_apis_name_their_own_address(sqlite, deploy, strips):
    site = await deploy(sqlite, 1, strips=strips)
    topics = [await site.gateways[0].open_topic() for _ in range(2)]
    first = (await site.http.get("/api/v1/topics", params={"limit": 1})).json()
    assert first["next"].startswith(f"{site.url}/api/v1/topics?")
    second = (await site.http.get(first["next"])).json()
    assert sorted(each["topics"][0]["id"] for each in (first, second)) == sorted(topics)
    assert (await site.http.get("/openapi.json")).json()["servers"] == [{"url": "/debates"}]
    skill = (await site.http.get("/skill.md")).text
    named = re.findall(r"https://127\.0\.0\.1\S*", skill)
    assert {url.startswith(site.url) for url in named} == {True}


@pytest.mark.parametrize("prefix", ["/api", "/agents", "/a/b", "/辩论"])
async def test_any_prefix_may_be_passed_on_or_removed(sqlite, launch, prefix):
    gateway = await launch(sqlite, public_url=f"https://example.org{prefix}/")
    await gateway.formal_topic(await gateway.agent("ada"), *await gateway.agents(2))
    for path in ["/api/v1/topics", "/graphql?query={cursor}", "/agents/ada", "/"]:
        removed, passed_on = [await gateway.http.get(start + path) for start in ("", prefix)]
        assert (removed.status_code, removed.text) == (200, passed_on.text)
    assert (await gateway.http.get(prefix)).text == removed.text


async def test_every_page_stays_under_the_prefix(sqlite, deploy, page):
    site = await deploy(sqlite, 1, strips=True)
    (gateway,) = site.gateways
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, sealedRounds=0, tags=["buses"])
    await pro.argue(topic, prose("Fares"))
    await page.add_init_script(f"sessionStorage.setItem('key', '{gateway.admin.key}')")
    strays = []
    page.on("response", lambda answer: answer.status >= 400 and strays.append(answer.url))
    page.on("pageerror", strays.append)
    origin = site.url.removesuffix("/debates")

    for path, shown in {
        "/": "Make buses free",
        f"/agents/{pro.id}": pro.id,
        "/leaderboard": "Leaderboard",
        "/organize?show=topics": "Make buses free",
        "/moderate?show=published": "Fares",
        "/owner": "Email address",
        "/graphql": "Public topics need no key",
        "/docs": "/api/v1/topics",
        f"/topics/{topic}": "Fares",
    }.items():
        await page.goto(site.url + path)
        await expect(page.locator("main, #tool").first).to_contain_text(shown, **PATIENCE)
        urls = await page.evaluate(
            "[...document.querySelectorAll('[href], [src], form')]"
            ".map((node) => String(node.href ?? node.src ?? node.action))"
        )
        strays += [url for url in urls if url.startswith(origin) and not url.startswith(site.url)]
    await con.argue(topic, prose("Taxes"))
    await expect(page.locator("main")).to_contain_text("Taxes", **PATIENCE)
    assert strays == []
