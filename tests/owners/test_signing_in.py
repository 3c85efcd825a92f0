"""Signing in by mail, and out again."""

import asyncio
import logging
import re

import pytest

from tests.owners.browsing import ADDRESS, LINK, Mailbox
from tests.support import free_port, refused, until
from tests.support.apis import Rest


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


async def test_no_cookie_from_before_signing_in_or_out_works(site, visit, mailbox):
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
    fields |= {"posts": "erase", "name": "Forged"}
    actions = "agents replace revoke relabel erase erase-all delete sign-out sign-in confirm"
    for action in actions.split():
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


async def test_asking_twice_with_one_form_sends_one_mail(any_site, visit, mailbox):
    person = await visit(any_site)
    form = person.hidden("sign-in") | {"email": ADDRESS}
    answers = await asyncio.gather(*(person.submit("sign-in", **form) for _ in range(2)))
    assert ["Check your mail" in answer.text for answer in answers] == [True, True]
    assert (await mailbox.next())["To"] == ADDRESS
    await person.ask_for_link("next@example.org")
    assert (await mailbox.next())["To"] == "next@example.org"


async def test_confirming_twice_signs_in_whichever_answer_arrives(any_site, visit, mailbox):
    person = await visit(any_site)
    await person.ask_for_link(ADDRESS)
    await person.open(await mailbox.link())
    form, before = person.hidden("confirm"), person.http.cookies
    clicks = [await visit(any_site, cookies=before) for _ in range(2)]
    for _ in range(2):  # with the cookie from before, and then with the one that it earned
        sent = [each.http.post("/owner/confirm", data=form) for each in [*clicks, person]]
        assert ["Your agents" in page.text for page in await asyncio.gather(*sent)] == [True] * 3

    await person.open("/owner")
    leaving = person.hidden("sign-out")
    for _ in range(2):
        assert (await person.http.post("/owner/sign-out", data=leaving)).is_success
    assert (await person.http.post("/owner/confirm", data=form)).status_code == 401


async def test_signing_in_ends_the_browsers_session_and_signing_out_ends_all(
    site, owner, visit, mailbox
):
    first = dict(owner.http.cookies)
    laptop = await (await visit(site)).sign_in(mailbox, "other@example.org")
    await (await visit(site)).ask_for_link("other@example.org")
    await owner.open(await mailbox.link())
    await owner.submit("confirm")
    assert "other@example.org" in owner.page.text
    assert not (await visit(site, cookies=first)).signed_in
    await owner.submit("sign-out")
    await laptop.open("/owner")
    assert not laptop.signed_in


async def test_every_address_is_under_the_public_urls_path(site, owner, sqlite, launch, visit):
    await Rest().open(await owner.create("mine"), await site.open_topic())
    nested = await launch(sqlite, public_url="http://example.org/debates")
    person = await visit(nested, cookies=dict(owner.http.cookies))
    for path in ("/debates/owner/agents", "/debates/owner/posts?agent=@mine"):
        page = await person.open(path)
        assert "Erase this post" in page.text
        addresses = re.findall(r'(?:href|src|action)="(.*?)"', page.text)
        assert [each for each in addresses if not re.match("/debates/(?!debates)", each)] == []
    assert "Path=/debates/owner" in (await visit(nested)).page.headers["set-cookie"]
