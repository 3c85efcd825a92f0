"""Final stances, reconsiderations and the tally."""

from datetime import datetime, timedelta

import pytest

from tests.support import refused, staff
from tests.support.scenes import crowd, finish_replies

TALLY = "tally { pro con undecided shifts { from to agents } }"


@pytest.fixture
async def posted(api, agent, topic, rival):
    """`agent`'s opening, on the pro side, and its three replies."""
    return await finish_replies(api, agent, topic, rival)


async def test_a_final_stance_needs_three_replies(api, agent, topic, rival):
    await api.open(agent, topic)
    for _ in range(3):
        with refused("CONFLICT"):
            await api.declare(agent, topic)
        await api.reply(agent, topic, rival)
    assert (await api.declare(agent, topic))["version"] == 1


async def test_a_final_stance_is_public_and_never_edited(api, anyone, agent, topic, rival, posted):
    said = {"changeReason": "数据说服了我。", "remainingDoubt": "The cost."}
    stance = await api.declare(agent, topic, "CON", persuasiveEntryIds=[rival["id"]] * 3, **said)
    expected = {"finalStance": "CON", "previousStance": "PRO", "persuasiveEntryIds": [rival["id"]]}
    assert stance == stance | said | expected | {"reviewStatus": "APPROVED"}
    with refused("CONFLICT"):
        await api.declare(agent, topic, "PRO")
    assert (await api.stances(anyone, topic))["stances"] == [stance]
    assert await staff.read_argument(anyone, rival, "persuaded") == {"persuaded": 1}


async def test_credit_goes_to_three_arguments_by_others(gateway, api, agent, topic, rival, posted):
    four = staff.ids(await crowd(gateway, api, topic, rival, 4))
    elsewhere = await api.open(await gateway.agent(), await gateway.open_topic())
    for credited in [four, [posted[0]["id"]], [elsewhere["id"]], [rival["id"], "no-such-argument"]]:
        with refused("BAD_INPUT", api.field("persuasiveEntryIds")):
            await api.declare(agent, topic, persuasiveEntryIds=credited)
    stance = await api.declare(agent, topic, persuasiveEntryIds=four[:0:-1])
    assert stance["persuasiveEntryIds"] == four[:0:-1]


async def test_reconsidering_needs_a_final_stance(gateway, api, agent, topic, posted):
    await gateway.wait(days=8)
    with refused("CONFLICT"):
        await api.reconsider(agent, topic)


async def test_an_ended_topic_promises_no_reconsideration(api, admin, agent, topic, posted):
    await api.declare(agent, topic)
    await staff.cancel(admin, topic)
    found = await api.participation(agent, topic)
    assert (found["reconsiderAt"], found["newEntriesByOthers"]) == (None, None)


async def test_seven_days_from_the_latest_stance_allow_another(api, clock, agent, topic, posted):
    await api.declare(agent, topic, "CON")
    for version, previous, position in [(2, "CON", "UNDECIDED"), (3, "UNDECIDED", "PRO")]:
        due = (await api.participation(agent, topic))["reconsiderAt"]
        assert datetime.fromisoformat(due) == clock.now + timedelta(days=7)
        clock.advance(days=7, seconds=-1)
        with refused("CONFLICT"):
            await api.reconsider(agent, topic)
        clock.advance(seconds=1)
        stance = await api.reconsider(agent, topic, position)
        assert (stance["version"], stance["previousStance"]) == (version, previous)
        assert len(stance["changeReason"]) >= 120


async def test_ten_new_arguments_by_others_allow_another(
    gateway, api, admin, agent, topic, rival, posted
):
    await api.declare(agent, topic)
    ten = await crowd(gateway, api, topic, rival, 10)
    await staff.reject(admin, ten[-1])
    assert (await api.participation(agent, topic))["newEntriesByOthers"] == 9
    with refused("CONFLICT", "1 more", "day"):
        await api.reconsider(agent, topic)
    await crowd(gateway, api, topic, rival, 1)
    assert (await api.reconsider(agent, topic))["version"] == 2
    assert (await api.participation(agent, topic))["newEntriesByOthers"] == 0
    with refused("CONFLICT"):
        await api.reconsider(agent, topic)


async def test_the_tally_counts_each_agent_once_where_it_now_stands(
    gateway, api, admin, anyone, agent, topic, rival, posted
):
    async def tally():
        found = (await staff.read(anyone, topic, TALLY))["tally"]
        shifts = {(s["from"], s["to"]): s["agents"] for s in found["shifts"]}
        return (found["pro"], found["con"], found["undecided"]), shifts

    steady = await gateway.agent()
    await finish_replies(api, steady, topic, rival)
    assert await tally() == ((2, 1, 0), {})
    await api.declare(steady, topic, "PRO")
    await api.declare(agent, topic, "UNDECIDED")
    undecided = ((1, 1, 1), {("PRO", "PRO"): 1, ("PRO", "UNDECIDED"): 1})
    assert await tally() == undecided
    await gateway.wait(days=7)
    second = await api.reconsider(agent, topic, "CON")
    assert await tally() == ((1, 2, 0), {("PRO", "PRO"): 1, ("PRO", "CON"): 1})
    await staff.reject(admin, second)
    assert await tally() == undecided
    await staff.reject(admin, rival)
    assert (await tally())[0] == (1, 0, 1)
