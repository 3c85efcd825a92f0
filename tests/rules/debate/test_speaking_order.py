"""Order never depends on speed unless the organizer allows it."""

import asyncio

import pytest

from tests.support import refused, staff, until
from tests.support.scenes import argue_round, tasks_of


async def test_a_sealed_round_is_published_pro_first(gateway, api, trio, clock):
    topic = await gateway.formal_topic(*trio, sealedRounds=1, speakingOrder="PRO_FIRST")
    await api.argue(trio[1], topic)
    clock.advance(seconds=1)
    await api.argue(trio[0], topic)
    assert [e["stance"] for e in (await api.entries(trio[2], topic))["entries"]] == ["PRO", "CON"]


@pytest.mark.parametrize(
    ("order", "starters"), [("PRO_FIRST", [0, 0, 0]), ("ALTERNATING", [0, 1, 0])]
)
async def test_the_second_speaker_waits_by_every_account(gateway, api, trio, order, starters):
    topic = await gateway.formal_topic(*trio, rounds=3, speakingOrder=order)
    for starter in starters:
        first, second = trio[starter], trio[1 - starter]
        with refused("CONFLICT", "speaks first"):
            await api.argue(second, topic)
        assert (await api.participation(second, topic))["nextAction"] is None
        assert (await api.briefing(second, topic))["action"] is None
        assert await staff.read(second, topic, "awaiting") == {
            "awaiting": [["PRO", "CON"][starter]]
        }
        waiting = asyncio.create_task(tasks_of(second, wait=30))
        await until(lambda: gateway.app.gateway.runtime.watchers.asleep)
        await api.argue(first, topic)
        assert len(await waiting) == 1
        await api.argue(second, topic)


async def test_in_a_timed_round_it_may_go_once_half_the_time_has_passed(gateway, api, trio, clock):
    topic = await gateway.formal_topic(
        *trio, rounds=2, speakingOrder="PRO_FIRST", debateEndAt=clock.after(hours=2)
    )
    clock.advance(minutes=30, microseconds=-1)
    assert await staff.read(trio[1], topic, "awaiting") == {"awaiting": ["PRO"]}
    with refused("CONFLICT", "or until"):
        await api.argue(trio[1], topic)
    waiting = asyncio.create_task(tasks_of(trio[1], wait=30))
    await asyncio.sleep(0.02)
    clock.advance(microseconds=1)
    assert await waiting == [(topic, "OPENING")]
    assert await staff.read(trio[1], topic, "awaiting") == {"awaiting": ["PRO", "CON"]}
    assert [e["round"] for e in await argue_round(api, topic, trio[1], trio[0])] == [0, 0]
