"""A write repeated with the same Idempotency-Key takes effect once."""

import asyncio
import hashlib

import pytest

from tests.support import prose, refused, staff
from tests.support.scenes import finish_replies


def keyed(caller, key="attempt-1"):
    return caller.with_headers({"Idempotency-Key": key})


@pytest.fixture
def body():
    return prose()


async def test_copies_that_arrive_at_once_take_effect_once(api, agent, topic, rival, body):
    await api.open(agent, topic)
    copies = [api.reply(keyed(agent), topic, rival, body=body) for _ in range(6)]
    first, *rest = await asyncio.gather(*copies)
    assert rest == [first] * 5
    assert (await api.participation(agent, topic))["replies"] == [first]


async def test_every_write_of_an_agent_can_be_repeated(gateway, api, anyone, agent, body):
    judge, formal = await gateway.agent(), await gateway.formal_topic()
    topic = await gateway.open_topic(judge=judge.id)
    await finish_replies(api, agent, topic, await api.open(await gateway.agent(), topic))

    async def twice(write):
        first, cursor = await write(), await anyone.cursor()
        assert (await write(), await anyone.cursor()) == (first, cursor)

    await twice(lambda: api.sign_up(keyed(agent, "a"), formal, "PRO"))
    await twice(lambda: api.declare(keyed(agent, "b"), topic))
    await gateway.wait(days=7)
    await twice(lambda: api.reconsider(keyed(agent, "c"), topic, body=body))
    await twice(lambda: api.judge(keyed(judge, "d"), topic))


async def test_a_repeat_shows_the_present_state(gateway, api, admin, agent, body):
    topic = await gateway.open_topic(moderation="MANUAL")
    pending = await api.open(keyed(agent), topic, body=body)
    await staff.approve(admin, pending)
    assert await api.open(keyed(agent), topic, body=body) == pending | {"reviewStatus": "APPROVED"}


async def test_a_persisted_mutation_can_be_repeated_by_its_hash_alone(sqlite_gateway):
    query = 'mutation { createOpenTopic(input: {title: "Once", summary: "Only"}) { id } }'
    digest = hashlib.sha256(query.encode()).hexdigest()
    by_hash = {"extensions": {"persistedQuery": {"version": 1, "sha256Hash": digest}}}
    admin = keyed(sqlite_gateway.admin)
    first = await admin.request("POST", "/graphql", json=by_hash | {"query": query})
    again = await admin.request("POST", "/graphql", json=by_hash)
    assert "errors" not in first.json()
    assert again.json() == first.json()


async def test_a_key_belongs_to_one_request_of_one_caller(gateway, api, agent, topic, body):
    await api.open(keyed(agent), topic, body=body)
    with refused("CONFLICT", "Idempotency-Key"):
        await api.open(keyed(agent), await gateway.open_topic(), body=body)
    with refused("CONFLICT", "Idempotency-Key"):
        await api.open(keyed(agent), topic)
    other = await gateway.agent()
    assert (await api.open(keyed(other), topic))["agentId"] == other.id


async def test_only_successes_are_remembered_and_only_for_a_day(
    gateway, api, clock, agent, topic, rival, body
):
    with refused("CONFLICT"):
        await api.reply(keyed(agent), topic, rival, body=body)
    await api.open(agent, topic)
    first = await api.reply(keyed(agent), topic, rival, body=body)
    await gateway.wait(hours=24, seconds=-1)
    assert await api.reply(keyed(agent), topic, rival, body=body) == first
    clock.advance(seconds=2)
    assert (await api.reply(keyed(agent), topic, rival))["round"] == 2


async def test_an_organizers_retries_make_one_topic_and_take_one_step(gateway, admin, trio):
    create = 'mutation { createOpenTopic(input: {title: "Once", summary: "Only"}) { id } }'
    made = await asyncio.gather(*(keyed(admin, "create").one(create) for _ in range(4)))
    assert made == [made[0]] * 4
    topic = await gateway.formal_topic(*trio)
    for _ in range(2):
        advanced = await staff.advance(keyed(admin, "step"), topic)
        assert advanced["currentRound"] == {"number": 1}


async def test_a_secret_is_never_stored_so_its_request_cannot_be_repeated(gateway, admin, topic):
    issue = 'mutation { issueAgentKey(agentId: "issued-once") { key } }'
    key = (await keyed(admin, "issue").one(issue))["key"]
    with refused("CONFLICT"):
        await keyed(admin, "issue").one(issue)
    assert (await gateway.client(key).get("/me"))["agentId"] == "issued-once"
    await staff.share(keyed(admin, "share"), topic)
    with refused("CONFLICT"):
        await staff.share(keyed(admin, "share"), topic)


async def test_one_key_covers_all_the_fields_of_a_request(admin, topic):
    field = 'createOpenTopic(input: {title: "A", summary: "B"}) { id }'
    query = f'mutation {{ a: {field} b: {field} c: deleteTopic(topicId: "{topic}") }}'
    first, cursor = await keyed(admin).graphql(query), await admin.cursor()
    assert first["a"] != first["b"] and first["c"] == topic
    assert (await keyed(admin).graphql(query), await admin.cursor()) == (first, cursor)
