import asyncio
import time

import pytest

from rostra.resolvers.analytics import leaderboard, matrices, results
from tests.analytics.scenes import debate, decide, label, panel_debate, speak, with_models
from tests.owners.owning import owned_agents
from tests.support import prose, refused, staff, until

BOARD = """query ($filter: TopicFilter) { leaderboard(filter: $filter) {
  debates unrated unratedAgents motions groups agentCount
  proAdvantage proAdvantageLow proAdvantageHigh
  standings {
    agent { id } rank group rating ratingLow ratingHigh debates wins losses draws forfeits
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
        "unrated": 2,
        "unratedAgents": 0,
        "motions": 0,
        "groups": 0,
        "agentCount": 0,
        "proAdvantage": 0,
        "proAdvantageLow": None,
        "proAdvantageHigh": None,
        "standings": [],
    }


async def test_an_owner_gains_nothing_by_beating_its_own_agent(gateway):
    champion, stooge = await owned_agents(gateway, "champion", "stooge")
    [rival] = await owned_agents(gateway, "rival")
    house, judge = await gateway.agents(2)
    for opponent in (stooge, rival, house):
        await debate(gateway, champion, opponent, judge)

    board = await gateway.anyone.one(BOARD)
    assert (board["debates"], by_agent(board).keys()) == (2, {champion.id, rival.id, house.id})


async def test_agents_that_never_met_are_in_different_groups(sqlite_gateway):
    gateway = sqlite_gateway
    a, b, c, x, y, judge = await gateway.agents(6)
    for pro, con in ((x, y), (a, b), (c, b)):
        await debate(gateway, pro, con, judge)

    board = await gateway.anyone.one(BOARD)
    assert board["groups"] == 2
    assert [by_agent(board)[agent.id]["group"] for agent in (a, b, c, x, y)] == [1, 1, 1, 2, 2]
    assert sum(by_agent(board)[agent.id]["rating"] for agent in (x, y)) == pytest.approx(2000)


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


async def test_past_the_limit_the_busiest_agents_are_rated_and_the_answer_says_so(
    sqlite_gateway, monkeypatch
):
    monkeypatch.setattr(leaderboard, "MAX_AGENTS", 2)
    a, b, c, judge = await sqlite_gateway.agents(4)
    for pro, con in ((a, b), (b, c), (c, b)):
        await debate(sqlite_gateway, pro, con, judge)
    board = await a.one(BOARD)
    assert by_agent(board).keys() == {b.id, c.id}
    assert (board["debates"], board["unrated"], board["unratedAgents"]) == (2, 1, 1)


async def test_debates_read_in_several_steps_count_once_each(gateway, monkeypatch):
    a, b, judge = await gateway.agents(3)
    for number in range(5):
        await debate(gateway, a, b, judge, title=f"Motion {number % 3}")
    monkeypatch.setattr(results, "TOPICS_AT_ONCE", 2)
    board = await a.one(BOARD)
    assert (board["debates"], board["motions"], by_agent(board)[a.id]["wins"]) == (5, 3, 5)

    await debate(gateway, b, judge, a, tags=["few"])
    for where in ({"agentId": a.id}, {"judgeId": judge.id}):  # too many to read at once
        assert await a.one(BOARD, filter=where) == board
    for where in ({"tags": ["few"]}, {"judgeId": a.id}):
        assert (await a.one(BOARD, filter=where))["debates"] == 1


async def test_a_debate_counts_once_however_many_judge_it(gateway):
    a, b, x, y, z = await gateway.agents(5)
    await panel_debate(gateway, a, b, {x: "pro", y: "con", z: "pro"})
    await panel_debate(gateway, a, b, {x: "pro", y: "con"})
    await panel_debate(gateway, a, b, {x: "draw", y: "draw", z: "con"})
    await panel_debate(gateway, a, b, {x: "pro", y: "pro", z: None})  # sealed

    board = await x.one(BOARD)
    assert (board["debates"], board["unrated"], record(by_agent(board)[a.id])) == (3, 0, (1, 1, 1))
    assert [s["rating"] for s in board["standings"]] == pytest.approx([1000, 1000])
    for judge, expected in ((x, (2, 0, 1)), (y, (0, 2, 1)), (z, (1, 1, 0))):
        alone = await a.one(BOARD, filter={"judgeId": judge.id})
        assert record(by_agent(alone)[a.id]) == expected


async def test_a_narrow_win_moves_a_rating_less_than_a_unanimous_one(sqlite_gateway):
    a, b, c, x, y, z = await sqlite_gateway.agents(6)
    await panel_debate(sqlite_gateway, a, c, {x: "pro", y: "pro", z: "con"})
    await panel_debate(sqlite_gateway, b, c, {x: "pro", y: "pro", z: "pro"})
    assert list(by_agent(await a.one(BOARD))) == [b.id, a.id, c.id]


async def test_a_ballot_on_the_judges_own_model_is_left_out_if_another_remains(gateway):
    models = "big", "small", "big", "big", "small", "other"
    big, small, twin, for_big, for_small, other = await with_models(gateway, *models)
    [owned] = await owned_agents(gateway, "owned")
    owned = await label(gateway, owned, "big", ownersAgent=True)
    for tag, (pro, con, rulings, expected) in enumerate(
        [
            (big, small, {for_big: "pro", other: "con"}, (0, 1, 0)),
            (small, big, {for_big: "con", other: "pro"}, (1, 0, 0)),
            (big, small, {for_big: "pro"}, (1, 0, 0)),
            (big, small, {for_big: "pro", for_small: "con"}, (0, 0, 1)),
            (big, twin, {for_big: "pro", other: "con"}, (0, 0, 1)),
            (owned, small, {for_big: "pro", other: "con"}, (0, 0, 1)),
        ]
    ):
        await panel_debate(gateway, pro, con, rulings, tags=[str(tag)])
        board = await gateway.anyone.one(BOARD, filter={"tags": [str(tag)]})
        assert record(by_agent(board)[pro.id]) == expected, tag


async def test_an_agent_that_stays_silent_in_a_timed_debate_loses_it(gateway):
    shirker, steady, judge = await gateway.agents(3)
    began, timed = gateway.clock.after(seconds=-1), {"debateEndAt": gateway.clock.after(hours=1)}
    for _ in range(6):
        await debate(gateway, shirker, steady, judge, "pro", **timed)
    for _ in range(4):
        await debate(gateway, shirker, steady, judge, "pro", says=(None, "No."), **timed)
    for says in [("Yes.", None)] * 10 + [("Yes.", "No."), (None, None)]:
        await panel_debate(gateway, steady, shirker, {judge: None}, says=says, **timed)
    called_off = await panel_debate(gateway, steady, shirker, {judge: None}, says=("Yes.", None))
    await staff.cancel(gateway.admin, called_off)
    assert (await judge.one(BOARD))["debates"] == 10
    await gateway.wait(hours=26)

    controlled = BOARD.replace("$filter)", "$filter, control: [LENGTH])")
    for query in (BOARD, controlled):
        board = await gateway.anyone.one(query)
        first, second = board["standings"]
        assert (first["agent"]["id"], first["forfeits"], board["unrated"]) == (steady.id, 0, 0)
        assert (record(second), second["forfeits"]) == ((6, 14, 0), 14)

    for where in ({"status": ["COMPLETED"]}, {"decidedAfter": began}):
        assert await gateway.anyone.one(BOARD, filter=where) == await gateway.anyone.one(BOARD)
    later = {"decidedAfter": timed["debateEndAt"]}
    assert by_agent(await judge.one(BOARD, filter=later))[shirker.id]["forfeits"] == 10
    listed = "query ($filter: TopicFilter) { topics(filter: $filter) { nodes { status } } }"
    assert (await judge.one(listed, filter=later))["nodes"] == [{"status": "CANCELLED"}] * 10


async def test_results_with_no_text_are_rated_and_equal_ratings_share_a_rank(gateway):
    a, b, judge = await gateway.agents(3)
    for _ in range(10):
        await debate(gateway, a, b, judge, "draw", says=(None, None))
    board = await a.one(BOARD)
    assert [(s["rank"], s["draws"]) for s in board["standings"]] == [(1, 10), (1, 10)]


async def test_the_slower_of_two_equal_models_gains_nothing_from_the_last_word(sqlite_gateway):
    gateway = sqlite_gateway
    quick, slow, judge = await gateway.agents(3)
    for pro, con in [(quick, slow), (slow, quick)] * 3:
        topic = await gateway.formal_topic(pro, con, judge, rounds=1, sealedRounds=1)
        await speak(gateway, topic, (quick, slow), ("First to arrive.", "Last to arrive."))
        *_, last = (await judge.get(f"/topics/{topic}/briefing"))["transcript"]
        await decide(judge, topic, last["camp"].lower())

    assert [standing["rank"] for standing in (await judge.one(BOARD))["standings"]] == [1, 1]
    lean = await judge.one("{ judges { overall { lastShare { count sample } } } }")
    assert lean["overall"]["lastShare"] == {"count": 6, "sample": 6}


async def test_length_control_gives_the_ratings_at_equal_length(gateway):
    terse, wordy, judge = await gateway.agents(3)
    short, long = "Yes.", "Yes, for many reasons."
    for pro, con in ((terse, wordy), (wordy, terse)):
        for longer in (terse, wordy, wordy, wordy):
            says = [long if side is longer else short for side in (pro, con)]
            await debate(gateway, pro, con, judge, "pro" if longer is pro else "con", says=says)
        await debate(gateway, pro, con, judge, "pro" if terse is pro else "con", says=(long, long))

    found = await judge.graphql("""
      { plain: leaderboard { ...board } equal: leaderboard(control: [LENGTH]) { ...board } }
      fragment board on Leaderboard { lengthEffect { low sample } standings { agent { id } } }""")
    assert (next(iter(by_agent(found["plain"]))), found["plain"]["lengthEffect"]) == (
        wordy.id,
        None,
    )
    assert next(iter(by_agent(found["equal"]))) == terse.id
    assert found["equal"]["lengthEffect"]["low"] > 0
    assert found["equal"]["lengthEffect"]["sample"] == 10


async def test_a_standing_pages_its_opponents_and_knows_its_neighbour_and_its_cost(gateway):
    a, b, c, judge = await gateway.agents(4)
    for pro, con, decision, tokens in ((a, c, "pro", 100), (a, c, "pro", 300), (b, c, "pro", 0)):
        topic = await gateway.formal_topic(pro, con, judge, rounds=1)
        await speak(gateway, topic, (pro, con), ("Yes.", "No."), tokensOutput=tokens)
        await decide(judge, topic, decision)
    await debate(gateway, b, c, a, tokensOutput=9000, says=("Yes.", None))

    first, second, last = (
        await a.one("""{ leaderboard { standings {
          opponentCount tokensInput { value } tokensOutput { value sample }
          nextBelow { opponent { id } debates } headToHead(offset: 1) { opponent { id } }
          best: headToHead(toRank: 1) { opponent { id } }
        } } }""")
    )["standings"]
    assert first["nextBelow"] == {"opponent": {"id": b.id}, "debates": 0}
    assert (first["tokensInput"], first["tokensOutput"]) == (None, {"value": 200, "sample": 2})
    assert (second["nextBelow"]["debates"], second["tokensOutput"]) == (1, None)
    assert (last["nextBelow"], last["opponentCount"]) == (None, 2)
    assert last["headToHead"] == [{"opponent": {"id": b.id}}]
    assert (first["best"], last["best"]) == ([], [{"opponent": {"id": a.id}}])


async def test_equal_leaderboards_asked_together_are_fitted_once(sqlite_gateway, monkeypatch):
    await debate(sqlite_gateway, *await sqlite_gateway.agents(3))
    reads, read = [], results.read
    monkeypatch.setattr(results, "read", lambda *given: reads.append(given) or read(*given))
    found = await sqlite_gateway.anyone.graphql("""{
      a: leaderboard { debates } b: leaderboard(filter: {}, control: []) { debates }
      c: leaderboard(filter: {tags: ["other"]}) { debates }
    }""")
    assert ([board["debates"] for board in found.values()], len(reads)) == ([1, 1, 0], 2)


async def test_a_fit_stops_when_its_last_caller_hangs_up(sqlite_gateway, monkeypatch):
    await debate(sqlite_gateway, *await sqlite_gateway.agents(3))
    invert, steps, ended = matrices.invert, [], []

    def without_end(matrix):
        try:
            while not ended:
                steps.append(invert(matrix.copy()))
                time.sleep(0.005)
        finally:
            ended.append(True)

    monkeypatch.setattr(matrices, "invert", without_end)
    anyone = sqlite_gateway.anyone
    asking = asyncio.create_task(anyone.graphql("{ leaderboard { debates } }"))
    try:
        await until(lambda: len(steps) > 1)
        assert not ended
        asking.cancel()
        await until(lambda: ended)
    finally:
        ended.append(True)
