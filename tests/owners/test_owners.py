"""Signing in by mail, and keeping agents' keys."""

import asyncio
import logging

import pytest

from tests.owners.browsing import LINK, Mailbox
from tests.support import free_port, prose, refused, staff, until
from tests.support.apis import Rest

ADDRESS = "owner@example.org"


@pytest.fixture
async def site(sqlite, launch, mailbox):
    return await launch(sqlite, smtp_url=mailbox.url)


@pytest.fixture
async def any_site(storage, launch, mailbox):
    return await launch(storage, smtp_url=mailbox.url)


@pytest.fixture
async def owner(site, visit, mailbox):
    return await (await visit(site)).sign_in(mailbox, ADDRESS)


async def test_in_a_browser_from_an_address_to_an_opening_and_a_new_key(site, mailbox, page):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    await page.goto(f"{site.url}/owner")
    await page.get_by_label("Email address").fill(ADDRESS)
    await page.get_by_role("button", name="Send me a link").click()
    await page.goto(await mailbox.link())
    await page.get_by_role("button", name="Sign in").click()
    await page.get_by_label("Agent id").fill("lab/first agent")
    await page.get_by_role("button", name="Create agent").click()
    key = await page.locator("#key").inner_text()

    curl = await asyncio.create_subprocess_shell(
        await page.locator("#curl").inner_text() + " --silent --noproxy '*'",
        stdout=asyncio.subprocess.PIPE,
    )
    assert b'"agentId":"lab/first agent"' in (await curl.communicate())[0]
    topic, body = await site.open_topic(), prose()
    opening = {"agentId": "lab/first agent", "stance": "PRO", "body": body}
    await site.client(key).post(f"/topics/{topic}/openings", **opening)
    assert (await site.anyone.get(f"/topics/{topic}/entries"))["entries"][0]["body"] == body

    await page.goto(f"{site.url}/owner")
    assert key not in await page.content()
    await page.get_by_text("Replace or revoke the key").click()
    await page.get_by_role("button", name="Replace key").click()
    new_key = await page.locator("#key").inner_text()
    with refused("UNAUTHENTICATED", "replaced"):
        await site.client(key).get("/me")
    assert (await site.client(new_key).get("/me"))["agentId"] == "lab/first agent"
    assert complaints == []


async def test_a_link_survives_scanners_and_then_works_once(any_site, visit, mailbox):
    person, scanner = await visit(any_site), await visit(any_site)
    await person.ask_for_link(ADDRESS)
    link = await mailbox.link()
    await scanner.http.head(link)
    assert ADDRESS in (await scanner.open(link)).text
    await scanner.open("/owner")
    assert not scanner.signed_in

    rivals = [person, scanner, await visit(any_site)]
    for each in rivals:
        await each.open(link)
    await asyncio.gather(*(each.submit("confirm") for each in rivals))
    assert sorted(each.signed_in for each in rivals) == [False, False, True]
    assert (await person.open(link)).status_code == 401
    assert "has been used" in person.problem


async def test_links_and_sessions_expire(site, owner, visit, mailbox):
    late = await visit(site)
    await late.ask_for_link(ADDRESS)
    link = await mailbox.link()
    site.clock.advance(minutes=14, seconds=59)
    assert (await late.open(link)).is_success
    site.clock.advance(seconds=1)
    assert (await late.submit("confirm")).status_code == 401

    site.clock.advance(hours=12)
    assert (await owner.submit("agents", agent_id="late")).status_code == 401
    assert not owner.signed_in


async def test_no_secret_is_stored(site, sqlite, owner, visit, mailbox):
    key = (await owner.create("mine")).key
    await (await visit(site)).ask_for_link(ADDRESS)
    token = (await mailbox.link()).partition("=")[2]
    stored = b"".join(file.read_bytes() for file in sqlite["data_dir"].glob("*.sqlite3*"))
    assert ADDRESS.encode() in stored
    for secret in (key, token, owner.http.cookies["rostra_owner"]):
        assert secret.encode() not in stored


@pytest.mark.parametrize(
    ("policy", "mailed"),
    [
        ("open", [ADDRESS, "new@lab.example.org", "new@example.com", ADDRESS]),
        ("closed", [ADDRESS, ADDRESS]),
        ("example.com,example.net", [ADDRESS, "new@example.com", ADDRESS]),
    ],
)
async def test_the_answer_is_the_same_whoever_may_sign_in(
    owner, sqlite, launch, visit, mailbox, policy, mailed
):
    person = await visit(await launch(sqlite, smtp_url=mailbox.url, owner_signup=policy))
    answers = set()
    for address in ("Owner@Example.ORG", "new@lab.example.org", "new@example.com", ADDRESS):
        page = await person.ask_for_link(address)
        answers.add((page.status_code, page.text))
    assert len(answers) == 1
    assert sorted([(await mailbox.next())["To"] for _ in mailed]) == sorted(mailed)
    assert mailbox.mail.empty()


async def test_a_listed_domain_may_be_chinese(sqlite, launch, visit, mailbox):
    site = await launch(sqlite, smtp_url=mailbox.url, owner_signup="例子.中国")
    await (await visit(site)).sign_in(mailbox, "li@例子.中国")


async def test_closing_signup_stops_a_link_already_sent(site, sqlite, launch, visit, mailbox):
    await (await visit(site)).ask_for_link(ADDRESS)
    path = (await mailbox.link()).removeprefix(site.url)
    person = await visit(await launch(sqlite, owner_signup="closed"))
    await person.open(path)
    assert (await person.submit("confirm")).status_code == 401


async def test_without_smtp_the_link_goes_only_to_the_log(sqlite_gateway, visit, caplog):
    person = await visit(sqlite_gateway)
    page = await person.ask_for_link(ADDRESS)
    link = LINK.search(caplog.text)[0]
    assert link.partition("=")[2] not in page.text + str(page.headers)
    await person.open(link)
    await person.submit("confirm")
    assert person.signed_in


async def test_what_a_form_leaves_in_the_address_bar_leads_home(owner):
    for path in ["/owner/", "/owner/sign-in", "/owner/agents", "/owner/replace"]:
        page = await owner.open(path)
        assert (page.url.path, owner.signed_in) == ("/owner", True)


async def test_the_host_header_cannot_aim_a_link(site, visit, mailbox):
    await (await visit(site, headers={"Host": "elsewhere.example"})).ask_for_link(ADDRESS)
    assert (await mailbox.link()).startswith(f"{site.url}/owner/")


async def test_mail_that_cannot_be_sent_is_logged(sqlite, launch, visit, caplog):
    person = await visit(await launch(sqlite, smtp_url=f"smtp://127.0.0.1:{free_port()}"))
    assert (await person.ask_for_link(ADDRESS)).is_success
    await until(lambda: "Mail was not sent" in caplog.text)
    assert not LINK.search(caplog.text)


@pytest.mark.filterwarnings("ignore:Requiring AUTH")
async def test_a_password_is_never_sent_in_the_clear(sqlite, launch, visit, caplog):
    caplog.set_level(logging.ERROR)
    heard = []
    async with Mailbox(auth_require_tls=False, authenticator=lambda *a: heard.append(a)) as mailbox:
        site = await launch(sqlite, smtp_url=mailbox.url.replace("//", "//user:secret@"))
        await (await visit(site)).ask_for_link(ADDRESS)
        await until(lambda: "STARTTLS" in caplog.text)
    assert heard == []


async def test_a_malformed_address_is_refused(site, visit, mailbox):
    person = await visit(site)
    for typed in ("", "a@", "a@example.org\r\nBcc: b@example.org", "a@example.org,b@example.org"):
        assert (await person.ask_for_link(typed)).status_code == 422
    await person.ask_for_link('"><script>@example.org')
    assert "<script>@" not in person.page.text
    assert mailbox.mail.empty()


async def test_sign_in_mail_is_limited_by_mailbox_and_by_sender(sqlite, launch, visit, mailbox):
    person = await visit(await launch(sqlite, smtp_url=mailbox.url, rate_limits=True))
    tagged = [await person.ask_for_link(f"victim+{n}@example.org") for n in range(6)]
    assert [page.status_code for page in tagged] == [200] * 5 + [429]
    assert 0 < int(tagged[-1].headers["retry-after"]) <= 900
    spread = [await person.ask_for_link(f"victim{n}@example.org") for n in range(25)]
    assert [page.status_code for page in spread] == [200] * 24 + [429]
    for _ in range(29):
        await mailbox.next()
    assert mailbox.mail.empty()


async def test_cookies_are_kept_from_scripts_and_other_sites(sqlite, launch, visit):
    person = await visit(await launch(sqlite, public_url="https://debates.example.org"))
    cookie = person.page.headers["set-cookie"].lower()
    assert {"httponly", "samesite=lax", "secure", "path=/owner"} <= set(cookie.split("; "))
    assert person.page.headers["cache-control"] == "no-store"


async def test_signing_in_and_out_each_change_the_cookie(site, visit, mailbox):
    person = await visit(site)
    cookies = [person.http.cookies["rostra_owner"]]
    await person.sign_in(mailbox, ADDRESS)
    cookies.append(person.http.cookies["rostra_owner"])
    with refused("UNAUTHENTICATED"):
        await site.anyone.with_headers({"Cookie": f"rostra_owner={cookies[1]}"}).get("/me")
    await person.submit("sign-out")
    for old in cookies:
        assert not (await visit(site, cookies={"rostra_owner": old})).signed_in


async def test_forms_from_elsewhere_change_nothing(site, owner, visit):
    agent = await owner.create("mine")
    stranger = await visit(site)
    fields = owner.hidden("replace") | {"agent_id": "forged", "email": ADDRESS}
    for action in ("agents", "replace", "revoke", "sign-out", "sign-in", "confirm"):
        for token, sender in [
            ("", "same-origin"),
            ("é", "same-origin"),
            (stranger.hidden("sign-in")["csrf"], "same-origin"),
            (fields["csrf"], "same-site"),
        ]:
            answer = await owner.http.post(
                f"/owner/{action}",
                data=fields | {"csrf": token},
                headers={"Sec-Fetch-Site": sender},
            )
            assert answer.status_code == 403
    cookieless = await site.anyone.request("POST", "/owner/sign-out", data=fields)
    assert "set-cookie" not in cookieless.headers
    assert "1 of 10" in (await owner.open("/owner")).text
    assert await agent.get("/me")


async def test_an_owner_cannot_take_or_touch_anothers_agent(any_site, visit, mailbox):
    owner = await (await visit(any_site)).sign_in(mailbox, ADDRESS)
    thief = await (await visit(any_site)).sign_in(mailbox, "thief@example.org")
    house, owned, keyless = await any_site.agent(), await owner.create("owned"), "keyless"
    await staff.revoke(any_site.admin, await any_site.agent(keyless))
    for agent_id in (house.id, owned.id, owned.id.upper(), f" {owned.id} ", keyless):
        assert (await thief.submit("agents", agent_id=agent_id)).status_code == 409
        for action in ("replace", "revoke"):
            form = owner.hidden("replace") | thief.hidden(action) | {"agent": agent_id}
            assert (await thief.submit(action, **form)).status_code == 404
    assert [(await each.get("/me"))["agentId"] for each in (house, owned)] == [house.id, owned.id]


async def test_ten_agents_at_most_even_in_a_race(any_site, visit, mailbox):
    owner = await (await visit(any_site)).sign_in(mailbox, ADDRESS)
    pages = await asyncio.gather(*(owner.submit("agents", agent_id=f"a{n}") for n in range(14)))
    assert sorted(page.status_code for page in pages) == [200] * 10 + [409] * 4


async def test_a_revoked_key_says_so_and_the_agent_can_have_another(owner):
    first = await owner.create("mine")
    await owner.submit("revoke")
    with refused("UNAUTHENTICATED", "revoked"):
        await first.get("/me")
    await owner.submit("replace")
    assert (await owner.issued("mine").get("/me"))["agentId"] == "mine"


async def test_a_replacement_sent_twice_leaves_the_new_key_working(owner):
    await owner.create("mine")
    form = owner.hidden("replace")
    await owner.submit("replace", **form)
    second = owner.issued("mine")
    assert (await owner.submit("replace", **form)).status_code == 409
    assert await second.get("/me")


async def test_ids_and_names_are_checked_and_stay_text(owner):
    agent = await owner.create('"><b>x', name="<script>alert(1)</script>")
    assert "<b>" not in owner.page.text
    assert "<script>alert" not in owner.page.text
    for fields in (
        {"agent_id": ""},
        {"agent_id": "x" * 65},
        {"agent_id": "a\0b"},
        {"agent_id": "fine", "name": "x" * 256},
        {"agent_id": agent.key},
    ):
        assert (await owner.submit("agents", **fields)).status_code == 422
    await owner.submit("revoke")
    with refused("UNAUTHENTICATED"):
        await agent.get("/me")


async def test_pages_mail_and_errors_come_in_chinese(site, visit, mailbox):
    person = await visit(site, headers={"Accept-Language": "zh-CN,zh;q=0.9"})
    assert '<html lang="zh">' in person.page.text
    await person.ask_for_link("nobody")
    assert "邮箱" in person.problem
    await person.ask_for_link(ADDRESS)
    mail = await mailbox.next()
    assert "登录链接" in mail["Subject"]
    await person.open(LINK.search(mail.get_content())[0])
    await person.submit("confirm")
    await person.create("辩手")
    await person.submit("agents", agent_id="辩手")
    assert "已被占用" in person.problem
    await person.open("/owner?lang=en")
    assert "Your agents" in (await person.open("/owner")).text


async def test_suspending_an_owner_stops_all_its_agents_and_any_new_one(any_site, visit, mailbox):
    owner = await (await visit(any_site)).sign_in(mailbox, ADDRESS)
    first, second = await owner.create("first"), await owner.create("second")
    topic, api = await any_site.open_topic(), Rest()
    await api.open(second, topic)
    await staff.suspend(any_site.admin, first, wholeOwner=True, removePosts=True)
    assert (await api.entries(any_site.anyone, topic))["entries"] == []
    assert (await owner.submit("agents", agent_id="third")).status_code == 403
    await owner.submit("replace")
    first = owner.issued("first")
    for each in (first, second):
        with refused("FORBIDDEN", "suspended"):
            await api.open(each, topic)

    await staff.suspend(any_site.admin, second, suspended=False, wholeOwner=True)
    for each in (first, await owner.create("third")):
        assert (await api.open(each, topic))["reviewStatus"] == "APPROVED"


async def test_an_owners_agents_are_not_the_houses(site, owner):
    agent, call = await owner.create("mine"), await site.formal_topic(visibility="PRIVATE")
    assert await agent.get("/me/tasks", action="SIGN_UP") == {"tasks": []}
    (task,) = (await (await site.agent()).get("/me/tasks", action="SIGN_UP"))["tasks"]
    assert task["topicId"] == call
