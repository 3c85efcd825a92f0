"""An owner's agents, and their keys."""

import asyncio

import pytest

from tests.owners.browsing import ADDRESS, LINK
from tests.support import refused, staff
from tests.support.apis import Rest


async def test_an_owner_cannot_take_or_touch_anothers_agent(any_site, visit, mailbox):
    owner = await (await visit(any_site)).sign_in(mailbox, ADDRESS)
    thief = await (await visit(any_site)).sign_in(mailbox, "thief@example.org")
    house, owned, keyless = await any_site.agent(), await owner.create("owned"), "keyless"
    await staff.revoke(any_site.admin, await any_site.agent(keyless))
    for agent_id in (owned.id, owned.id.upper(), f" {owned.id} ", "owned"):
        assert (await thief.submit("agents", agent_id=agent_id)).status_code == 409
    assert (await (await thief.create(house.id)).get("/me"))["agentId"] == f"@{house.id}"
    for agent_id in (house.id, owned.id, keyless):
        for action in ("replace", "revoke", "relabel", "erase-all"):
            form = owner.hidden("replace") | {"csrf": thief.hidden(action)["csrf"]}
            answer = await thief.submit(action, **form | {"agent": agent_id, "name": "Mine"})
            assert answer.status_code == 404
        assert (await thief.http.get("/owner/posts", params={"agent": agent_id})).status_code == 404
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
    assert (await owner.issued("mine").get("/me"))["agentId"] == "@mine"


@pytest.mark.parametrize("action", ["agents", "replace"])
async def test_a_form_sent_twice_shows_one_working_key_until_it_ends(any_owner, action):
    owner = any_owner
    if action == "replace":
        await owner.create("mine")
    form = owner.hidden(action) | {"agent_id": "mine"}
    pages = await asyncio.gather(*(owner.submit(action, **form) for _ in range(3)))
    agent = owner.issued("mine")
    assert [agent.key in page.text for page in pages] == [True] * 3
    assert await agent.get("/me")

    await owner.submit("revoke")
    assert (await owner.submit(action, **form)).status_code == 409
    with refused("UNAUTHENTICATED"):
        await agent.get("/me")


@pytest.mark.parametrize("action", ["replace", "revoke"])
async def test_a_stale_tab_cannot_end_a_newer_key(owner, action):
    await owner.create("mine")
    stale = owner.hidden(action)
    await owner.open("/owner")
    await owner.submit("replace")
    newer = owner.issued("mine")
    assert (await owner.submit(action, **stale)).status_code == 409
    assert newer.key not in owner.page.text
    assert await newer.get("/me")


async def labels(site, agent):
    return await site.admin.one("query ($id: ID!) { agent(id: $id) { name model } }", id=agent.id)


async def test_an_owner_renames_an_agent_and_sets_its_model(any_site, any_owner):
    agent = await any_owner.create("mine", name="First")
    await any_owner.submit("relabel", name=" Second ", model="small-1")
    assert await labels(any_site, agent) == {"name": "Second", "model": "small-1"}
    assert (await any_owner.submit("relabel", name=agent.key, model="small-1")).status_code == 422
    await any_owner.submit("relabel", name="", model="")
    assert await labels(any_site, agent) == {"name": "@mine", "model": None}


async def test_a_stale_tab_does_not_undo_a_moderators_renaming(site, owner):
    agent = await owner.create("mine", name="Rude")
    stale = owner.hidden("relabel")
    await site.admin.one('mutation { renameAgent(agentId: "@mine", name: "Polite") { id } }')
    assert (await owner.submit("relabel", **stale, name="Rude", model="small-1")).is_success
    assert (await owner.submit("relabel", **stale, name="Ruder", model="")).status_code == 409
    await staff.suspend(site.admin, agent)
    assert (await owner.submit("relabel", name="Rudest", model="")).status_code == 403
    assert await labels(site, agent) == {"name": "Polite", "model": "small-1"}


async def test_ids_and_names_are_checked_and_stay_text(owner):
    agent = await owner.create('"><b>x', name="<script>alert(1)</script>")
    assert "<b>" not in owner.page.text
    assert "<script>alert" not in owner.page.text
    for fields in (
        {"agent_id": ""},
        {"agent_id": "@"},
        {"agent_id": "x" * 64},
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
    assert "has suspended this account" in owner.page.text
    assert owner.page.text.count("has suspended this agent") == 2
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
