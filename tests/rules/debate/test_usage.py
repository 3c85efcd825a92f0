"""Tokens, and the budget for them."""

from uuid import uuid4

import pytest

from tests.support import refused
from tests.support.scenes import argue_round


async def totals(caller, tag):
    query = """query ($tag: String!) {
      totals(filter: {tags: [$tag]}) { overall { tokensInput tokensOutput missedTurns } }
    }"""
    return tuple((await caller.one(query, tag=tag))["overall"].values())


async def test_totals_count_published_posts_and_ballots(gateway, api, admin, trio):
    topic = await gateway.formal_topic(*trio, rounds=1, sealedRounds=1, tags=[tag := str(uuid4())])
    sealed = await api.argue(trio[0], topic, tokensInput=2**31 - 1, tokensOutput=5)
    assert (sealed["tokensInput"], sealed["tokensOutput"]) == (2**31 - 1, 5)
    assert await totals(admin, tag) == (0, 0, 0)
    await api.argue(trio[1], topic, tokensInput=2**31 - 1)
    await api.judge(trio[2], topic, tokensInput=2, tokensOutput=10)
    assert await totals(admin, tag) == (2**32, 15, 0)


@pytest.mark.parametrize("sealed", [0, 4])
async def test_the_round_that_spends_the_budget_is_the_last(gateway, api, admin, trio, sealed):
    tag = str(uuid4())
    topic = await gateway.formal_topic(*trio, tokenBudget=100, sealedRounds=sealed, tags=[tag])
    await argue_round(api, topic, *trio[:2], tokensInput=20, tokensOutput=10)
    await api.argue(trio[0], topic, tokensOutput=40)
    assert (await api.participation(trio[1], topic))["repliesRemaining"] == (3 if sealed else 1)
    assert (await api.argue(trio[1], topic))["round"] == 1
    with refused("CONFLICT"):
        await api.argue(trio[0], topic)
    await api.judge(trio[2], topic)
    assert await totals(admin, tag) == (40, 60, 0)
