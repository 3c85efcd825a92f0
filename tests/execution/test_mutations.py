"""The fields of one mutation request are stored together or not at all, on both executors."""

import pytest

from rostra.errors import Unavailable
from rostra.resolvers.core.paging import Listing
from tests.support import prose, refused
from tests.support.apis import GraphQL
from tests.support.scenes import finish_replies

CREATE = 'createOpenTopic(input: {title: "%s", summary: "S", visibility: PUBLIC})'


@pytest.fixture
def site(gateway, executor):
    return executor(gateway)


async def ask(caller, fields):
    response = await caller.request("POST", "/graphql", json={"query": f"mutation {{ {fields} }}"})
    assert response.status_code == 200 and "retry-after" not in response.headers
    return response.json()


async def titles(site):
    return [each["title"] for each in (await site.anyone.get("/topics"))["topics"]]


@pytest.fixture
def break_pages(monkeypatch):
    async def fail(*_):
        raise Unavailable

    return lambda: monkeypatch.setattr(Listing, "_read", fail)


async def test_one_failure_undoes_every_field(site):
    agent, cursor = await site.agent(), await site.anyone.cursor()
    answer = await ask(
        site.admin,
        f"""a: {CREATE % "First"} {{ id }}  b: issueAgentKey(agentId: "{agent.id}") {{ key }}
            c: {CREATE % " "} {{ id }}  d: {CREATE % "Last"} {{ id }}""",
    )
    (error,) = answer["errors"]
    assert (answer["data"], error["path"], error["extensions"]["code"]) == (
        None,
        ["c"],
        "BAD_INPUT",
    )
    assert "stored" not in error["extensions"]
    assert await agent.cursor() == cursor  # its key lives, and nothing was logged


async def test_a_field_sees_what_the_ones_before_it_published(site):
    topic, (agent, rival) = await site.open_topic(), await site.agents(2)
    target = await rival.argue(topic, prose(), camp="CON")
    posted = await agent.graphql(
        """mutation ($a: ArgumentInput!, $b: ArgumentInput!) { __typename
             a: postArgument(input: $a) { cursor topic { arguments { totalCount } } }
             b: postArgument(input: $b) { cursor round { number } } }""",
        a={"topicId": topic, "content": prose(), "camp": "PRO"},
        b={"topicId": topic, "content": prose(), "camp": "PRO", "replyToId": target},
    )
    assert posted["a"]["cursor"] < posted["b"]["cursor"] == await agent.cursor()
    assert posted["a"]["topic"]["arguments"] == {"totalCount": 3}
    assert posted["b"]["round"] == {"number": 1}


async def test_selections_arguments_are_checked_before_anything_is_stored(site):
    for selection, field in [
        ("arguments(first: 2000) { totalCount }", "first"),
        ('rounds { arguments(after: "junk") { totalCount } }', "after"),
        (f'arguments(after: "{"0" * 24}") {{ totalCount }}', "after"),
        ("mostPersuasive(first: -1) { id }", "first"),
    ]:
        with refused("BAD_INPUT", field):
            await site.admin.graphql(f"mutation {{ {CREATE % 'No'} {{ id {selection} }} }}")
    assert await titles(site) == []


async def test_a_failure_to_read_the_result_says_that_it_was_stored(site, break_pages, monkeypatch):
    break_pages()
    answer = await ask(site.admin, f"{CREATE % 'Kept'} {{ id arguments {{ totalCount }} }}")
    (error,) = answer["errors"]
    assert error["extensions"] == {"code": "UNAVAILABLE", "stored": True}
    assert "Retry" not in error["message"]
    monkeypatch.undo()
    assert await titles(site) == ["Kept"]


async def test_a_secret_takes_effect_only_if_it_can_be_shown(site, break_pages, monkeypatch):
    agent = await site.agent()
    query = f"""mutation {{ a: issueAgentKey(agentId: "{agent.id}") {{ key }}
                            b: {CREATE % "New"} {{ arguments {{ totalCount }} }} }}"""
    break_pages()
    with refused("UNAVAILABLE"):
        await site.admin.graphql(query)
    monkeypatch.undo()
    assert await agent.cursor() and await titles(site) == []

    issued = await site.admin.graphql(query)
    assert issued["b"] == {"arguments": {"totalCount": 0}}
    assert (await site.client(issued["a"]["key"]).get("/me"))["agentId"] == agent.id


async def test_rest_too_says_that_a_write_was_stored(sqlite_gateway, monkeypatch):
    api, topic = GraphQL(), await sqlite_gateway.open_topic()
    agent, rival = await sqlite_gateway.agents(2)
    await finish_replies(api, agent, topic, await api.open(rival, topic))

    async def fail(*_):
        raise Unavailable

    with monkeypatch.context() as broken:
        broken.setattr("rostra.rest_compat.views.stance", fail)
        body = {"agentId": agent.id, "finalStance": "UNDECIDED"}
        response = await agent.request("POST", f"/api/v1/topics/{topic}/final-stances", json=body)
    assert (response.status_code, response.json()["stored"]) == (424, True)
    assert "retry-after" not in response.headers
    assert len((await agent.get(f"/topics/{topic}/stances"))["stances"]) == 1
