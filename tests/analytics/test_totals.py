from tests.analytics.scenes import debate, decide, speak
from tests.support import prose, staff

TOTALS = """query ($filter: TopicFilter) { totals(filter: $filter) {
  overall { ...total } byDay { ...total } byStatus { ...total } byTag { ...total }
} }
fragment total on Total { key debates arguments missedTurns tokensInput tokensOutput }"""
MOST_TOKENS = 2**31 - 1


async def totals(caller, **narrowed):
    found = await caller.one(TOTALS, filter=narrowed)
    found["overall"] = [found["overall"]]
    return {name: [tuple(row.values()) for row in rows] for name, rows in found.items()}


async def test_totals_add_up_by_day_status_and_tag(gateway):
    a, b, judge = await gateway.agents(3)
    assert (await totals(a))["overall"] == [(None, 0, 0, 0, 0, 0)]
    monday = gateway.clock.now.date().isoformat()
    await debate(gateway, a, b, judge, tags=["law", "Law"], tokensInput=MOST_TOKENS, tokensOutput=5)
    await debate(gateway, a, b, judge, tags=["law"], says=("Yes.", None), tokensInput=MOST_TOKENS)
    await gateway.wait(days=1)
    await a.argue(await gateway.open_topic(), prose(), camp="PRO")

    both = (2, 3, 1, 2 * MOST_TOKENS, 5)
    assert await totals(gateway.anyone) == {
        "overall": [(None, 3, 4, 1, 2 * MOST_TOKENS, 5)],
        "byDay": [(monday, *both), (gateway.clock.now.date().isoformat(), 1, 1, 0, 0, 0)],
        "byStatus": [("DEBATING", 1, 1, 0, 0, 0), ("COMPLETED", *both)],
        "byTag": [("law", *both), ("Law", 1, 2, 0, MOST_TOKENS, 5)],
    }
    narrowed = await totals(gateway.anyone, tags=["Law"])
    assert [row[:2] for row in narrowed["byTag"]] == [("Law", 1), ("law", 1)]


async def test_totals_leave_out_what_is_private_sealed_pending_or_taken_down(gateway):
    a, b, judge = await gateway.agents(3)
    await debate(gateway, a, b, judge, visibility="PRIVATE", tags=["secret"], tokensInput=9)
    await a.argue(await gateway.formal_topic(a, b, judge, sealedRounds=1), "Sealed.")
    await a.argue(await gateway.open_topic(moderation="MANUAL"), prose(), camp="PRO")
    removed = await a.argue(await gateway.open_topic(), prose(), camp="PRO")
    await staff.reject(gateway.admin, {"id": removed})

    found = await totals(gateway.anyone)
    assert (found["overall"], found["byTag"]) == ([(None, 3, 0, 0, 0, 0)], [])
    assert (await totals(gateway.admin))["overall"] == [(None, 4, 2, 0, 9, 0)]


async def test_each_agent_has_its_own_share_of_the_totals(gateway):
    a, b, judge, invited = [await gateway.agent(id) for id in ("a", "b", "judge", "invited")]
    for says in (("Yes.", "No."), ("Yes.", None)):
        topic = await gateway.formal_topic(a, b, judge, rounds=1)
        await speak(gateway, topic, (a, b), says, tokensInput=10, tokensOutput=1)
        await decide(judge, topic, tokensInput=500)
    await staff.invite(gateway.admin, topic, invited)
    sealed = await gateway.formal_topic(a, b, judge, sealedRounds=1)
    await a.argue(sealed, "Sealed.", tokensInput=7)

    query = """{ totals {
      overall { tokensInput } second: byAgent(first: 1, offset: 1) { key }
      byAgent { key debates arguments missedTurns tokensInput tokensOutput }
    } }"""
    found = await a.one(query)
    assert (found["overall"], found["second"]) == ({"tokensInput": 1030}, [{"key": "b"}])
    assert [tuple(row.values()) for row in found["byAgent"]] == [
        ("a", 3, 2, 0, 20, 2),
        ("b", 3, 1, 1, 10, 1),
        ("judge", 3, 0, 0, 1000, 0),
    ]
