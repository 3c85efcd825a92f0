"""A query that was seen before reads a topic's parts with it, and its answers stay the same."""

import random

import pytest

from rostra.allowance import meter
from rostra.logs import request_id
from rostra.models.engine.drivers.mysql import MysqlConnection
from rostra.resolvers.core.long_poll import Watchers
from rostra.schema.execution import selecting
from rostra.subscriptions import tail
from tests.execution.test_equivalence import assert_same, plainly
from tests.support import prose, refused, staff

TRANSCRIPT = """query ($id: ID!) { topic(id: $id) {
  title verdictSchema { id } verdict { outcome } panel { name } context camps { side } awaiting
  rounds { number arguments { totalCount nodes { id content agent { name } } } }
  arguments(first: 20, order: NEWEST) { asOf pageInfo { hasNextPage } edges { cursor } }
} }"""


async def played(gateway, agents, posts=3, size=0, **options):
    topic = await gateway.formal_topic(*agents, rounds=12, sealedRounds=0, **options)
    return topic, [await agents[n % 2].argue(topic, prose() + "x" * size) for n in range(posts)]


async def test_every_kind_of_topic_is_read_right_after_every_other(gateway):
    agents, outsider = await gateway.agents(3), await gateway.agent()
    short, _ = await played(gateway, agents)
    paged, posts = await played(gateway, agents, posts=22)
    await staff.reject(gateway.admin, {"id": posts[0]})
    long, _ = await played(gateway, agents, size=50_000)
    private, _ = await played(gateway, agents, visibility="PRIVATE", context="Secret.")
    kinds = [short, paged, long, private, await gateway.open_topic(), "unknown"]
    chance = random.Random(0)
    for number in range(60):
        topic = chance.choice([short, short, *kinds])
        caller = chance.choice([agents[0], outsider, gateway.anyone])
        variables = {"id": topic, "unused": number}
        answer = {"data": await caller.graphql(TRANSCRIPT, **variables)}
        assert_same(answer, await plainly(gateway, caller, TRANSCRIPT, variables))


@pytest.fixture
def sent(monkeypatch):
    """The exchanges with the database that requests have caused."""
    seen, exchange = [], MysqlConnection._exchange

    def noting(self, seconds):
        if request_id.get() and seconds > 2:  # and so is no check of an idle connection
            seen.append(seconds)
        return exchange(self, seconds)

    monkeypatch.setattr(MysqlConnection, "_exchange", noting)
    return seen


async def test_a_transcript_and_a_briefing_take_one_statement(mysql, launch, sent):
    gateway = await launch(mysql)
    agents = await gateway.agents(3)
    topics = [(await played(gateway, agents))[0] for _ in range(5)]
    for read in (
        lambda topic: agents[0].graphql(TRANSCRIPT, id=topic),
        lambda topic: agents[0].get(f"/topics/{topic}/briefing"),
    ):
        for topic in topics:
            sent.clear()
            await read(topic)
        assert len(sent) == 1


async def test_a_key_revoked_elsewhere_gets_no_first_read(mysql, launch, monkeypatch):
    monkeypatch.setattr(tail, "POLL_SECONDS", 60)
    here, there = await launch(mysql), await launch(mysql)
    agents = await there.agents(3)
    topics = [(await played(there, agents))[0] for _ in range(4)]
    reader = here.client(agents[0].key)
    for topic in topics[:3]:
        await reader.graphql(TRANSCRIPT, id=topic)
    await staff.revoke(there.admin, agents[0])
    with refused("UNAUTHENTICATED"):
        await reader.graphql(TRANSCRIPT, id=topics[3])


async def test_a_poller_does_not_load_the_transcript_that_others_read(gateway, monkeypatch):
    topic, _ = await played(gateway, await gateway.agents(3), size=30_000)
    later = """query ($id: ID!, $after: String) {
      topic(id: $id) { arguments(after: $after) { nodes { content } } } }"""
    after = (await gateway.anyone.get(f"/topics/{topic}/entries"))["nextCursor"]
    await gateway.anyone.graphql(later, id=topic)
    monkeypatch.setattr(meter, "MAX_BYTES", 50_000)
    assert (await gateway.anyone.get(f"/topics/{topic}/entries", after=after))["entries"] == []
    assert await gateway.anyone.one(later, id=topic, after=after) == {"arguments": {"nodes": []}}


async def test_a_run_that_starts_again_does_not_wait_again(sqlite_gateway, monkeypatch):
    topic, agent = await sqlite_gateway.open_topic(), await sqlite_gateway.agent()
    sleeps, sleep = [], Watchers.sleep
    monkeypatch.setattr(Watchers, "sleep", lambda *a: sleeps.append(a[-1]) or sleep(*a))
    monkeypatch.setattr(selecting, "_reads", {})
    query = "query ($id: ID!) { tasks(waitSeconds: 1) { action } topic(id: $id) { summaryHtml } }"
    assert (await agent.graphql(query, id=topic))["tasks"] == []
    assert sum(sleeps) < 1.1
