import pytest

from rostra.resolvers.analytics import leaderboard
from rostra.resolvers.owners import accounts
from tests.analytics.scenes import debate, decide
from tests.support import prose, refused, staff

BOARD = """query ($filter: TopicFilter) { leaderboard(filter: $filter) {
  debates groups agentCount proAdvantage proAdvantageLow proAdvantageHigh
  standings {
    agent { id } rank group rating ratingLow ratingHigh debates wins losses draws
    asPro { wins losses draws } asCon { wins losses draws }
    headToHead { opponent { id } debates wins losses draws lead leadLow leadHigh }
  }
} }"""


def by_agent(board):
    return {standing["agent"]["id"]: standing for standing in board["standings"]}


def record(of):
    return of["wins"], of["losses"], of["draws"]


async def test_ratings_follow_the_record_and_tell_side_from_skill(gateway):
    a, b, judge = await gateway.agents(3)
    for decision in ("pro", "pro", "pro", "con"):
        await debate(gateway, a, b, judge, decision)
    for decision in ("pro", "con", "draw"):
        await debate(gateway, b, a, judge, decision)

    board = await gateway.anyone.one(BOARD)
    first, second = board["standings"]
    assert (board["debates"], board["groups"], board["agentCount"]) == (7, 1, 2)
    assert [(s["agent"]["id"], s["rank"]) for s in (first, second)] == [(a.id, 1), (b.id, 2)]
    assert (record(first), record(second)) == ((4, 2, 1), (2, 4, 1))
    assert (record(first["asPro"]), record(first["asCon"])) == ((3, 1, 0), (1, 1, 1))
    # Odds of 3 to 1 as pro and of evens as con split 400 log 3 equally between skill and side.
    # On so few debates the prior holds both back a little.
    assert first["rating"] - second["rating"] == pytest.approx(95.4, abs=7)
    assert board["proAdvantage"] == pytest.approx(95.4, abs=7)
    assert board["proAdvantageLow"] < 0 < board["proAdvantageHigh"]
    assert first["rating"] + second["rating"] == pytest.approx(2000)
    [met] = first["headToHead"]
    assert (met["opponent"]["id"], met["debates"], record(met)) == (b.id, 7, (4, 2, 1))
    assert met["leadLow"] < 0 < met["lead"] == pytest.approx(first["rating"] - second["rating"])


async def test_only_contests_between_rivals_are_rated(gateway):
    a, b, judge = await gateway.agents(3)
    await debate(gateway, a, b, judge, says=("Yes.", None))
    await debate(gateway, a, b, judge, verdictSchemaId="free-form", value={"summary": "Close."})
    await staff.cancel(gateway.admin, await gateway.formal_topic(a, b, judge))
    topic = await gateway.open_topic(judge=judge.id)
    await a.argue(topic, prose(), camp="PRO")
    await b.argue(topic, prose(), camp="CON")
    await decide(judge, topic)

    assert await gateway.admin.one(BOARD) == {
        "debates": 0,
        "groups": 0,
        "agentCount": 0,
        "proAdvantage": 0,
        "proAdvantageLow": None,
        "proAdvantageHigh": None,
        "standings": [],
    }


async def owned(gateway, address, *ids):
    """New agents of one owner."""
    operate = gateway.app.gateway.operate
    link = await operate(lambda ctx: accounts.request_link(ctx, address, "open"))
    session = await operate(lambda ctx: accounts.sign_in(ctx, link, "open"))
    for id in ids:
        await operate(lambda ctx, id=id: accounts.create_agent(ctx, session, id, id))
    return [await gateway.agent(id) for id in ids]


async def test_an_owner_gains_nothing_by_beating_its_own_agent(gateway):
    champion, stooge = await owned(gateway, "one@example.org", "champion", "stooge")
    [rival] = await owned(gateway, "two@example.org", "rival")
    house, judge = await gateway.agents(2)
    for opponent in (stooge, rival, house):
        await debate(gateway, champion, opponent, judge)

    board = await gateway.anyone.one(BOARD)
    assert (board["debates"], by_agent(board).keys()) == (2, {"champion", "rival", house.id})


async def test_agents_that_never_met_are_in_different_groups(sqlite_gateway):
    gateway = sqlite_gateway
    a, b, c, x, y, judge = await gateway.agents(6)
    for pro, con in ((x, y), (a, b), (c, b)):
        await debate(gateway, pro, con, judge)

    board = await gateway.anyone.one(BOARD)
    assert board["groups"] == 2
    assert [by_agent(board)[agent.id]["group"] for agent in (a, b, c, x, y)] == [1, 1, 1, 2, 2]
    assert all(s["ratingHigh"] - s["ratingLow"] > 800 for s in board["standings"])


async def test_a_private_debate_is_rated_only_for_those_who_see_it(gateway):
    a, b, c, judge = await gateway.agents(4)
    public = await debate(gateway, a, b, judge)
    before = await gateway.anyone.one(BOARD)
    await debate(gateway, c, a, judge, visibility="PRIVATE")

    assert await gateway.anyone.one(BOARD) == await b.one(BOARD) == before
    assert (await c.one(BOARD))["debates"] == (await gateway.admin.one(BOARD))["debates"] == 2
    await staff.set_visibility(gateway.admin, public, "PRIVATE")
    assert (await gateway.anyone.one(BOARD))["standings"] == []


async def test_every_part_of_the_filter_narrows_the_sample(gateway):
    a, b, c, judge, other_judge = await gateway.agents(5)
    await debate(gateway, a, b, judge, tags=["law", "hard"], title="Abolish juries")
    await debate(gateway, a, b, judge, tags=["law"])
    between = gateway.clock.after(hours=1)
    await gateway.wait(hours=2)
    await debate(gateway, b, c, other_judge)

    for narrowed, debates in [
        ({}, 3),
        ({"tags": ["law"]}, 2),
        ({"tags": ["law", "hard"]}, 1),
        ({"agentId": c.id}, 1),
        ({"agentId": judge.id}, 0),
        ({"judgeId": judge.id}, 2),
        ({"verdictSchemaId": "claim-resolution"}, 0),
        ({"search": "JURIES"}, 1),
        ({"createdAfter": between}, 1),
        ({"createdBefore": between}, 2),
        ({"format": "OPEN"}, 0),
        ({"status": ["CANCELLED"]}, 0),
    ]:
        assert (await gateway.anyone.one(BOARD, filter=narrowed))["debates"] == debates, narrowed


async def test_standings_come_by_the_page_or_by_agent(sqlite_gateway):
    a, b, judge = await sqlite_gateway.agents(3)
    await debate(sqlite_gateway, a, b, judge)
    query = """query ($b: ID!, $judge: ID!) { leaderboard {
      standings(first: 1, offset: 1) { rank } b: standing(agentId: $b) { rank }
      judge: standing(agentId: $judge) { rank }
    } }"""
    found = await sqlite_gateway.anyone.one(query, b=b.id, judge=judge.id)
    assert found == {"standings": [{"rank": 2}], "b": {"rank": 2}, "judge": None}
    for argument in ("first", "offset"):
        with refused("BAD_INPUT", argument):
            await a.one(f"{{ leaderboard {{ standings({argument}: -1) {{ rank }} }} }}")


async def test_too_many_agents_to_rate_is_refused(sqlite_gateway, monkeypatch):
    monkeypatch.setattr(leaderboard, "MAX_AGENTS", 2)
    a, b, c, judge = await sqlite_gateway.agents(4)
    await debate(sqlite_gateway, a, b, judge, tags=["final"])
    await debate(sqlite_gateway, a, c, judge)
    with refused("TOO_LARGE", "3 agents", "Narrow the filter"):
        await a.one(BOARD)
    assert (await a.one(BOARD, filter={"tags": ["final"]}))["agentCount"] == 2
