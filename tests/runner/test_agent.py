"""`rostra agent`, and the short example of an agent."""

import pytest

from tests.runner.conftest import finish
from tests.runner.endpoint import ANSWER_TOKENS, PROMPT_TOKENS, completion, out_of_quota
from tests.support import ROOT, until
from tests.support.apis import Rest

api = Rest()


@pytest.fixture
def agent(sqlite_gateway, start):
    async def agent(key, *options):
        where = "--url", sqlite_gateway.url, "--model", "m", "--idle", 1
        return await finish(await start("agent", *where, *options, key=key))

    return agent


async def test_it_signs_up_debates_and_sees_an_open_topic_through(sqlite_gateway, endpoint, agent):
    site = sqlite_gateway
    me, other, judge = await site.agents(3)
    topic, call = await site.open_topic(), await site.formal_topic()
    formal = await site.formal_topic(me, other, judge)
    await api.open(other, topic)
    endpoint.script["m"] = ['{"side": "CON"}', "No. " * 40]
    done = await agent(f"{me.key}\r", "--join", topic, "--sign-up")

    assert done.status == 0, done.err
    assert "mostly repetition" in endpoint.prompts("m")[2]
    mine = await api.participation(me, topic)
    assert (len(mine["replies"]), len(mine["stances"])) == (3, 1)
    assert (await api.participation(me, call))["nextAction"] is None
    assert (await api.participation(me, formal))["opening"]


async def test_a_judge_revises_until_any_schema_fits_and_counts_every_token(
    sqlite_gateway, endpoint, agent
):
    judge = await sqlite_gateway.agent()
    topic = await sqlite_gateway.open_topic(judge=judge.id, verdictSchemaId="claim-resolution")
    endpoint.script["m"] = ["First thoughts.", '{"verdict": "resol', "Second thoughts.", "{}"]
    assert (await agent(judge.key, "--join", topic)).status == 0

    judged = await api.topic(judge, topic)
    form = endpoint.requests[-1]["response_format"]["json_schema"]
    assert form["schema"] == judged["verdictSchema"]["jsonSchema"]
    tokens = judged["verdict"]["tokensInput"], judged["verdict"]["tokensOutput"]
    assert tokens == (6 * PROMPT_TOKENS, 6 * ANSWER_TOKENS)


async def test_one_failed_task_does_not_hold_up_the_others(sqlite_gateway, endpoint, agent):
    me, *others = await sqlite_gateway.agents(3)
    debates = [await sqlite_gateway.formal_topic(me, *others) for _ in range(2)]
    endpoint.script["m"] = [completion(None, "length")]
    done = await agent(me.key)
    assert done.status == 1
    assert "aside for 60 s. m: ran out of tokens" in done.err
    assert sum([bool((await api.participation(me, each))["opening"]) for each in debates]) == 1


async def test_it_stops_and_says_why(sqlite_gateway, endpoint, agent):
    me, *others = await sqlite_gateway.agents(3)
    await sqlite_gateway.formal_topic(me, *others)
    endpoint.always["m"] = out_of_quota
    for key, cause in [
        (me.key, "out of quota"),
        (sqlite_gateway.admin.key, "needs an agent's key"),
        (f"{me.key}\nmore", "not a Rostra key"),
    ]:
        done = await agent(key)
        assert done.status != 0
        assert cause in done.err and me.key not in done.err


async def test_the_example_takes_its_turns(sqlite_gateway, start):
    me, other, judge = await sqlite_gateway.agents(3)
    topic = await sqlite_gateway.formal_topic(me, other, judge, rounds=2)
    await other.argue(topic, "No.")
    await start(sqlite_gateway.url, program=[ROOT / "examples" / "agent.py"], key=me.key)

    async def replies():
        return (await api.participation(me, topic))["replies"]

    [reply] = await until(replies, seconds=60)
    assert reply["body"] == "After 2 speeches, I am still PRO on: Make buses free"
