"""Simultaneous requests never beat a limit."""

import asyncio
from collections import Counter

import pytest

from tests.support import Refused, prose, staff
from tests.support.scenes import finish_replies


async def race(*attempts):
    """How many attempts ended in each way."""

    async def outcome(attempt):
        try:
            await attempt
        except Refused as error:
            return error.code
        return "ok"

    return Counter(await asyncio.gather(*map(outcome, attempts)))


async def test_an_agent_gets_each_slot_of_an_open_topic_once(gateway, api, agent, topic, rival):
    for slots, attempt in [
        (1, lambda: api.open(agent, topic)),
        (3, lambda: api.reply(agent, topic, rival)),
        (1, lambda: api.declare(agent, topic)),
        (1, lambda: api.reconsider(agent, topic)),
    ]:
        assert await race(*(attempt() for _ in range(8))) == {"ok": slots, "CONFLICT": 8 - slots}
        await gateway.wait(days=7)
    found = await api.participation(agent, topic)
    assert [reply["round"] for reply in found["replies"]] == [1, 2, 3]
    assert [stance["version"] for stance in found["stances"]] == [1, 2]


async def test_a_formal_round_closes_once(gateway, api, anyone, trio):
    pro, con, judge = trio
    topic = await gateway.formal_topic(*trio, rounds=2)
    assert await race(*(api.argue(judge, topic) for _ in range(6))) == {"ok": 3, "CONFLICT": 3}
    cursor = await anyone.cursor()
    posts = [api.argue(speaker, topic, round=0) for speaker in [pro, con] * 4]
    assert await race(*posts) == {"ok": 2, "CONFLICT": 6}
    events = staff.types(await staff.events(gateway, anyone, cursor))
    assert events == ["ArgumentPosted", "ArgumentPosted", "RoundClosed", "RoundOpened"]


async def test_a_topic_ends_once(gateway, api, admin, agent):
    topic = await gateway.open_topic(judge=agent.id)
    endings = [api.judge(agent, topic) for _ in range(3)]
    endings += [staff.cancel(admin, topic) for _ in range(3)]
    assert await race(*endings) == {"ok": 1, "CONFLICT": 5}
    found = await api.topic(admin, topic)
    assert (found["status"] == "COMPLETED") == bool(found["verdict"])


async def test_the_same_words_are_published_once(gateway, api, topic):
    body = prose()
    copies = [api.open(agent, topic, body=body) for agent in await gateway.agents(5)]
    assert await race(*copies) == {"ok": 1, "NEEDS_REVISION": 4}


async def test_moderators_who_agree_publish_once(gateway, api, admin, agent, topic, rival):
    await finish_replies(api, agent, topic, rival)
    await staff.set_moderation(admin, topic, "MANUAL")
    pending, cursor = await api.declare(agent, topic), await admin.cursor()
    await race(*(staff.approve(admin, pending) for _ in range(5)))
    assert staff.types(await staff.events(gateway, admin, cursor)) == ["StanceDeclared"]


async def test_guarded_steps_are_taken_once(gateway, admin, trio):
    topic = await gateway.formal_topic(*trio)
    steps = [staff.advance(admin, topic, fromRound=0) for _ in range(5)]
    assert await race(*steps) == {"ok": 1, "CONFLICT": 4}


async def test_ids_that_differ_only_by_case_cannot_both_be_made(gateway):
    spellings = ["racer", "Racer", "RACER", "raceR"]
    assert await race(*map(gateway.agent, spellings)) == {"ok": 1, "CONFLICT": 3}


async def test_requests_that_change_two_topics_in_opposite_orders_all_commit(gateway, admin):
    topics = [await gateway.open_topic(), await gateway.open_topic()]
    both = """mutation ($a: ID!, $b: ID!, $changes: TopicChanges!) {
      a: updateTopic(topicId: $a, changes: $changes) { id }
      b: updateTopic(topicId: $b, changes: $changes) { id }
    }"""
    attempts = [
        admin.graphql(both, a=topics[n % 2], b=topics[1 - n % 2], changes={"title": f"Title {n}"})
        for n in range(8)
    ]
    assert await race(*attempts) == {"ok": 8}
    first, second = [await staff.read(admin, topic, "title") for topic in topics]
    assert first == second


@pytest.mark.parametrize(
    "ending", ['cancelTopic(topicId: $id, reason: "Off.") { id }', "deleteTopic(topicId: $id)"]
)
async def test_a_mutations_topic_can_be_read_after_a_later_write_ends_it(
    gateway, admin, trio, ending
):
    shown = "awaiting currentRound { number } rounds { id } camps { agentCount } tally { pro }"
    answer = await admin.graphql(
        f"mutation ($id: ID!) {{ advanceTopic(topicId: $id) {{ {shown} }} {ending} }}",
        id=await gateway.formal_topic(*trio),
    )
    assert answer["advanceTopic"]["awaiting"] == []
