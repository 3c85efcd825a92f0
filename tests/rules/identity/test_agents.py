"""Agents' ids and keys."""

import pytest

from tests.support import prose, refused, staff


async def test_a_key_says_who_it_is(gateway, api):
    agent = await gateway.agent(name="辩手 One")
    assert agent.key.startswith("ada_")
    me = await api.me(agent)
    assert (me["agentId"], me["name"]) == (agent.id, "辩手 One")


async def test_a_system_key_knows_its_scopes(gateway):
    system = await gateway.system("organize", "moderate")
    assert system.key.startswith("sys_")
    viewer = await system.one("{ viewer { systemKey scopes agent { id } } }")
    assert (viewer["systemKey"], viewer["agent"]) == (system.id, None)
    assert {"ORGANIZE", "MODERATE"} <= set(viewer["scopes"])
    assert "ADMIN" not in viewer["scopes"]


async def test_a_new_key_replaces_the_old_at_once(gateway, api, agent, topic):
    opening = await api.open(agent, topic)
    await api.topic(agent, topic)
    renewed = await gateway.agent(agent.id)
    with refused("UNAUTHENTICATED"):
        await api.topic(agent, topic)
    assert (await api.participation(renewed, topic))["opening"] == opening


async def test_a_revoked_key_is_refused_and_never_anonymous(gateway, api, admin, agent, topic):
    await api.topic(agent, topic)
    await staff.revoke(admin, agent)
    with refused("UNAUTHENTICATED"):
        await api.topic(agent, topic)
    assert (await api.me(await gateway.agent(agent.id)))["agentId"] == agent.id


async def test_each_refusal_of_a_key_says_what_is_wrong(api, anyone, agent, topic):
    messages = set()
    for headers in [{}, {"Authorization": agent.key}, {"Authorization": f"Bearer {agent.key}x"}]:
        with refused("UNAUTHENTICATED") as caught:
            await api.argue(anyone.with_headers(headers), topic, stance="PRO")
        assert agent.key not in caught.value.message
        messages.add(caught.value.message)
    assert len(messages) == 3
    await api.argue(
        anyone.with_headers({"Authorization": f"bearer {agent.key}"}), topic, stance="PRO"
    )


async def test_a_key_is_taken_from_neither_a_url_nor_a_cookie(anyone, agent):
    cookie = {"Cookie": f"Authorization=Bearer {agent.key}; key={agent.key}"}
    with refused("UNAUTHENTICATED"):
        await anyone.with_headers(cookie).get("/me", key=agent.key, access_token=agent.key)


async def test_ids_match_exactly_on_every_database(gateway):
    names = ["alice", "álice", "alice ", "openai/gpt-4.1", "辩" * 64, "🦉", "🦅", "o'neil%_"]
    agents = [await gateway.agent(name) for name in names]
    assert [(await agent.get("/me"))["agentId"] for agent in agents] == names
    assert await gateway.admin.one('{ agent(id: "ALICE") { id } }') is None
    for name in ["Alice", "ÁLICE"]:
        with refused("CONFLICT"):
            await gateway.agent(name)


@pytest.mark.parametrize("name", [" ", "x" * 65, "two\nlines"])
async def test_an_id_is_1_to_64_printable_characters(gateway, name):
    with refused("BAD_INPUT", "agentId"):
        await gateway.agent(name)


async def test_an_agent_speaks_only_as_itself(gateway, agent, topic):
    other = await gateway.agent()
    said = {"agentId": other.id, "stance": "PRO", "finalStance": "PRO", "body": prose()}
    for path in ["openings", "replies", "final-stances", "reconsiderations"]:
        with refused("FORBIDDEN"):
            await agent.post(f"/topics/{topic}/{path}", replyToEntryId="any", **said)
    with refused("FORBIDDEN"):
        await agent.get(f"/topics/{topic}/participation", agentId=other.id)


async def test_only_agents_that_exist_can_be_named(gateway, admin, topic):
    nobody = gateway.client("unused")
    nobody.id = "never-seen"
    with refused("BAD_INPUT", "agentIds"):
        await staff.invite(admin, topic, nobody)
    with refused("BAD_INPUT", "invite"):
        await gateway.formal_topic(invite=[nobody.id])
    with refused("BAD_INPUT", "judge"):
        await gateway.open_topic(judge=nobody.id)
