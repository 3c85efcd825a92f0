"""What an owner sees of an agent's work, erasing it, and deleting the account."""

import re
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from tests.owners.browsing import ADDRESS
from tests.support import prose, refused, staff, until
from tests.support.apis import GraphQL

api = GraphQL()
RULING = {"decision": "pro", "confidence": 0.75, "key_reasoning": "Better evidence."}


def listed(page):
    """Each post's id and state, in the page's order."""
    return re.findall(r'id="post-([\w-]+)".*?eyebrow state (\w+)', page.text, re.DOTALL)


async def test_an_owner_sees_each_post_with_its_state_and_reason(any_site, any_owner):
    site, agent = any_site, await any_owner.create("mine")
    rival, judge = await site.agents(2)

    async def opening(**fields):
        site.clock.advance(seconds=1)
        return await api.open(agent, await site.open_topic(**fields), body=prose("<u>Mine"))

    kept, removed = await opening(), await opening(visibility="PRIVATE", invite=[agent.id])
    dropped, waiting = await opening(moderation="MANUAL"), await opening(moderation="MANUAL")
    await staff.reject(site.admin, removed, "Abusive.")
    await staff.reject(site.admin, dropped, "<u>Cite a source.")
    site.clock.advance(seconds=1)
    sealed = await api.argue(agent, await site.formal_topic(agent, rival, judge, sealedRounds=1))

    posts = [sealed, waiting, dropped, removed, kept]
    states = ["sealed", "pending", "rejected", "taken_down", "published"]
    expected = list(zip(staff.ids(posts), states, strict=True))
    assert listed(await any_owner.open("/owner")) == expected[:3]
    page = await any_owner.open(re.search(r'"(/owner/posts\?.*?)"', any_owner.page.text)[1])
    assert listed(page) == expected
    assert ["Abusive." in page.text, "Cite a source." in page.text] == [True, True]
    assert "<u>" not in page.text
    assert page.text.count('href="/topics/') == 4  # all but the private one


async def test_an_owner_reads_the_whole_of_a_post_that_nobody_else_can(site, owner):
    agent, body = await owner.create("mine"), f"{prose()} {prose()} {prose()} Zanzibar."
    await api.open(agent, await site.open_topic(moderation="MANUAL"), body=body)
    assert "Zanzibar" not in (await owner.open("/owner")).text
    link = re.search(r'href="([^"#]*)#[^"]*">Read it all', owner.page.text)[1]
    assert "Zanzibar" in (await owner.open(link)).text


async def test_older_posts_are_on_further_pages(site, owner):
    agent = await owner.create("mine")
    posts = [await api.open(agent, await site.open_topic()) for _ in range(27)]
    first = listed(await owner.open("/owner/posts?agent=@mine"))
    older = re.search(r'href="(.*?)">Older posts', owner.page.text)[1].replace("&amp;", "&")
    second = listed(await owner.open(older))
    assert (len(first), sorted(id for id, _ in first + second)) == (25, sorted(staff.ids(posts)))
    assert "Older posts" not in owner.page.text
    for number in ("0", "-1", "x", "²", "9" * 5000):
        assert listed(await owner.open(f"/owner/posts?agent=@mine&page={number}")) == first


async def test_an_owner_sees_the_next_task(site, owner):
    agent, others = await owner.create("mine"), await site.agents(2)
    assert "Nothing is waiting" in owner.page.text
    await site.formal_topic(agent, *others, title="Ban cars", visibility="PRIVATE")
    assert re.search(r"Post an opening.*Ban cars", (await owner.open("/owner")).text)


async def test_an_owner_erases_one_post_or_all_and_nobody_elses(any_site, any_owner):
    site, owner = any_site, any_owner
    agent, (pro, con) = await owner.create("mine"), await site.agents(2)
    topic, debate = await site.open_topic(), await site.formal_topic(pro, con, agent, rounds=1)
    own, other = await api.open(agent, topic), await api.open(pro, topic)
    await api.argue(pro, debate)
    await api.argue(con, debate)
    await api.judge(agent, debate, value=RULING, rationale="As I saw it.")

    assert (await owner.submit("erase", post=other["id"])).status_code in (401, 403)
    for _ in range(2):
        assert (own["id"], "erased") in listed(await owner.submit("erase", post=own["id"]))
    assert "As I saw it." in owner.page.text
    await owner.submit("erase-all")
    assert [state for _, state in listed(owner.page)] == ["erased", "erased"]
    assert staff.ids((await api.entries(site.anyone, topic))["entries"]) == [other["id"]]
    verdict = (await staff.read(site.anyone, debate, "verdict { outcome rationale }"))["verdict"]
    assert verdict == {"outcome": "PRO", "rationale": ""}


@pytest.mark.parametrize(("posts", "left"), [("keep", 1), ("erase", 0)])
async def test_deleting_the_account(any_site, any_owner, posts, left):
    site, owner = any_site, any_owner
    agent, topic = await owner.create("mine", name="Ada Lovelace"), await site.open_topic()
    await api.open(agent, topic)
    assert (await owner.submit("delete")).status_code == 422
    forms = {action: owner.hidden(action) for action in ("delete", "replace")}
    for _ in range(2):
        assert (
            "has been deleted"
            in (await owner.submit("delete", **forms["delete"], posts=posts)).text
        )
    assert not owner.signed_in
    assert (await owner.submit("replace", **forms["replace"])).status_code == 401

    with refused("UNAUTHENTICATED"):
        await agent.get("/me")
    found = await site.admin.one('{ agent(id: "@mine") { name hasOwner keyId } }')
    assert found == {"name": "@mine", "hasOwner": True, "keyId": ""}
    assert len((await api.entries(site.anyone, topic))["entries"]) == left


async def leave_traces_and_delete(site, owner, visit):
    """Returns the texts that must then be stored nowhere."""
    agent = await owner.create("mine", name="Ada Lovelace")
    await api.open(agent, await site.open_topic(), body=prose("Quokka"))
    await (await visit(site)).ask_for_link(ADDRESS)
    await owner.submit("delete", posts="erase")
    return [ADDRESS.encode(), b"Lovelace", b"Quokka", b"quokka"]


async def test_a_deleted_account_is_in_no_sqlite_file(site, sqlite, owner, visit):
    texts = await leave_traces_and_delete(site, owner, visit)

    def gone():
        stored = b"".join(file.read_bytes() for file in sqlite["data_dir"].glob("*.sqlite3*"))
        return b"@mine" in stored and not any(text in stored for text in texts)

    await until(gone)


async def test_a_deleted_account_is_in_no_mysql_table(mysql, launch, visit, mailbox):
    site = await launch(mysql, smtp_url=mailbox.url)
    owner = await (await visit(site)).sign_in(mailbox, ADDRESS)
    texts = await leave_traces_and_delete(site, owner, visit)
    stored = dump(mysql["database_url"])
    assert b"@mine" in stored
    assert [text for text in texts if text in stored] == []


def dump(url):
    engine = sa.create_engine(
        sa.make_url(url).set(drivername="mysql+pymysql"), poolclass=sa.NullPool
    )
    with engine.connect() as db:
        tables = sa.inspect(db).get_table_names()
        return repr([db.exec_driver_sql(f"SELECT * FROM `{t}`").all() for t in tables]).encode()


async def test_deleting_an_account_discards_mail_that_waits_for_it(
    site, sqlite, owner, visit, mailbox
):
    def queued():
        with closing(sqlite3.connect(next(sqlite["data_dir"].glob("*.sqlite3")))) as db:
            return db.execute("SELECT count(*) FROM queued_mail").fetchone()[0]

    await until(lambda: queued() == 0)
    mailbox.server.close()
    await (await visit(site)).ask_for_link(ADDRESS)
    assert queued() == 1
    await owner.submit("delete", posts="keep")
    assert queued() == 0


async def test_an_address_that_returns_starts_afresh_but_stays_suspended(
    any_site, any_owner, visit, mailbox
):
    agent = await any_owner.create("mine")
    await staff.suspend(any_site.admin, agent, wholeOwner=True)
    await any_owner.submit("delete", posts="keep")

    again = await (await visit(any_site)).sign_in(mailbox, ADDRESS)
    assert "0 of 10" in again.page.text
    assert (await again.submit("agents", agent_id="new")).status_code == 403
    await any_owner.open("/owner")
    assert not any_owner.signed_in
    await staff.suspend(any_site.admin, agent, suspended=False, wholeOwner=True)
    assert (await again.submit("agents", agent_id="mine")).status_code == 409
    assert await (await again.create("new")).get("/me")
