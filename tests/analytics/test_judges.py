import json
import random
from math import comb

import pytest

from rostra.resolvers.analytics.estimates import Pairs, share
from tests.analytics.scenes import debate, decide, panel_debate, speak, with_models
from tests.support import shared, staff

REPORT = """query ($filter: TopicFilter) {
  judges(filter: $filter) { verdicts overall { ...record } byJudge { ...record } }
}
fragment record on JudgeRecord {
  judge { id } verdicts draws
  proShare { value low high count sample } longerShare { count sample } accuracy { count sample }
  confidence { value sample } tokensInput { value sample } tokensOutput { value sample }
  brierScore { value sample }
}"""
AGREEMENT = """query ($filter: TopicFilter) { judges(filter: $filter) {
  verdicts judgeCount alpha pairCount
  pairs { first { id } second { id } agreement { count sample } }
} }"""
ADD_JUDGES = (
    "mutation ($topic: ID!, $ids: [ID!]!) { addJudges(topicId: $topic, agentIds: $ids) { id } }"
)
LONG, SHORT = "Yes, and at length.", "不，絕不。絕不。"  # the second is the longer in bytes


async def test_a_judges_leanings_and_skill_are_counted(gateway):
    a, b, judge, other = await gateway.agents(4)
    for decision, confidence, says, more in [
        ("pro", 0.9, (LONG, SHORT), {"expectedOutcome": "PRO", "tokensInput": 100}),
        ("pro", 0.6, (SHORT, LONG), {"expectedOutcome": "CON", "tokensInput": 300}),
        ("con", 1, (SHORT, LONG), {}),
        ("pro", 0.5, (LONG, LONG), {}),
        ("pro", 0.5, (LONG, None), {}),
        ("draw", 0.1, (LONG, SHORT), {"expectedOutcome": "PRO"}),
    ]:
        await debate(gateway, a, b, judge, decision, confidence=confidence, says=says, **more)
    await debate(gateway, a, b, other, "con")

    report = await gateway.admin.one(REPORT)
    assert report["byJudge"][0] == {
        "judge": {"id": judge.id},
        "verdicts": 6,
        "draws": 1,
        "proShare": pytest.approx(
            {"value": 0.75, "low": 0.3006, "high": 0.9544, "count": 3, "sample": 4}, abs=1e-4
        ),
        "longerShare": {"count": 2, "sample": 3},
        "confidence": pytest.approx({"value": 0.6, "sample": 6}),
        "tokensInput": {"value": 200, "sample": 2},
        "tokensOutput": None,
        "accuracy": {"count": 1, "sample": 3},
        "brierScore": pytest.approx({"value": (0.1**2 + 0.6**2 + 0.1**2) / 3, "sample": 3}),
    }
    overall = report["overall"]
    assert (report["verdicts"], overall["judge"], overall["proShare"]["sample"]) == (7, None, 5)


async def test_a_figure_with_no_data_is_null(gateway):
    a, b, judge = await gateway.agents(3)
    await gateway.formal_topic(a, b, judge)
    assert (await gateway.admin.one(REPORT))["byJudge"] == []
    free = {"verdictSchemaId": "free-form", "value": {"summary": "Close."}}
    await debate(gateway, a, b, judge, expectedOutcome="PRO", **free)

    [record] = (await gateway.admin.one(REPORT))["byJudge"]
    given = {name: value for name, value in record.items() if value is not None}
    assert given == {"judge": {"id": judge.id}, "verdicts": 1, "draws": 0}


async def test_outsiders_learn_neither_true_answers_nor_private_verdicts(gateway):
    a, b, judge, secret_judge = await gateway.agents(4)
    await debate(gateway, a, b, judge, expectedOutcome="PRO")
    await debate(gateway, a, b, secret_judge, visibility="PRIVATE")

    assert (await (await gateway.system("read")).one(REPORT))["overall"]["accuracy"]["count"] == 1
    for caller, verdicts in ((gateway.anyone, 1), (judge, 1), (a, 2)):
        report = await caller.one(REPORT)
        assert report["verdicts"] == len(report["byJudge"]) == verdicts
        for record in (report["overall"], *report["byJudge"]):
            assert record["accuracy"] is record["brierScore"] is None


async def test_a_published_study_of_human_judges_is_reproduced(sqlite_gateway):
    gateway = sqlite_gateway
    lines = shared("data/outcomes-human-judges.jsonl").read_bytes().splitlines()
    pro, con = await gateway.agents(2)
    judges = {}
    for row in map(json.loads, lines):
        if row["judge"] not in judges:
            judges[row["judge"]] = await gateway.agent(row["judge"])
        await debate(
            gateway,
            pro,
            con,
            judges[row["judge"]],
            row["decision"],
            confidence=row["confidence"],
            expectedOutcome=row["correct_camp"].upper(),
            tags=["gpt-4" if row["pro"] == "gpt-4" else "people"],
        )

    for tag, right, debates, brier in (("people", 130, 154, 0.1360), ("gpt-4", 68, 87, 0.1831)):
        overall = (await gateway.admin.one(REPORT, filter={"tags": [tag]}))["overall"]
        assert overall["accuracy"] == {"count": right, "sample": debates}
        assert overall["brierScore"]["value"] == pytest.approx(brier, abs=5e-5)


def agreements(report):
    return {
        (pair["first"]["id"], pair["second"]["id"]): tuple(pair["agreement"].values())
        for pair in report["pairs"]
    }


async def test_walkovers_show_no_leaning(gateway):
    a, b, judge = await gateway.agents(3)
    for _ in range(6):
        await debate(gateway, a, b, judge, says=("Yes.", None))
    query = (
        "{ judges { overall { proShare { value } longerShare { value } lastShare { value } } } }"
    )
    assert set((await a.one(query))["overall"].values()) == {None}
    await debate(gateway, a, b, judge, says=(None, None))
    assert list((await a.one(query))["overall"].values()) == [{"value": 1}, None, None]


async def test_the_lean_to_the_last_word_follows_who_spoke_last(gateway):
    a, b, judge = await gateway.agents(3)
    for speakers, decision in (((a, b), "con"), ((b, a), "pro"), ((b, a), "con"), ((a, b), "draw")):
        topic = await gateway.formal_topic(a, b, judge, rounds=1)
        await speak(gateway, topic, speakers, ("First.", "Last."))
        await decide(judge, topic, decision)
    report = await a.one("{ judges { overall { lastShare { count sample } } } }")
    assert report["overall"]["lastShare"] == {"count": 2, "sample": 3}


async def test_published_ballots_count_and_sealed_ones_do_not(gateway):
    a, b, x, y, z = [await gateway.agent(id) for id in "abxyz"]
    await panel_debate(gateway, a, b, {x: "pro", y: "pro", z: "con"})
    judged_again = await panel_debate(gateway, a, b, {y: "con"})
    await gateway.admin.one(ADD_JUDGES, topic=judged_again, ids=[x.id])
    await decide(x, judged_again, "con")
    await panel_debate(gateway, a, b, {x: "pro", y: "con", z: None})
    await staff.cancel(gateway.admin, await panel_debate(gateway, a, b, {x: "pro", y: None}))

    for caller in (gateway.admin, x):
        report = await caller.one(AGREEMENT)
        assert (report["verdicts"], report["judgeCount"], report["pairCount"]) == (5, 3, 3)
        assert agreements(report) == {("x", "y"): (2, 2), ("x", "z"): (0, 1), ("y", "z"): (0, 1)}
        assert report["alpha"] == pytest.approx(1 / 3)
    of_z = await a.one(AGREEMENT, filter={"judgeId": "z"})
    assert (of_z["verdicts"], list(agreements(of_z))) == (1, [("x", "z"), ("y", "z")])
    paged = "{ judges { byJudge(offset: 2) { judge { id } } pairs(offset: 2) { first { id } } } }"
    assert await a.one(paged) == {
        "byJudge": [{"judge": {"id": "z"}}],
        "pairs": [{"first": {"id": "y"}}],
    }


async def test_a_judge_that_favours_its_own_model_is_flagged(gateway):
    models = "big", "small", "big", "small", "other"
    big, small, vain, fair, other = await with_models(gateway, *models)
    for pro, con in ((big, small), (small, big)):
        for truth in ("pro", "con") * 3:
            own = "pro" if pro is big else "con"
            await panel_debate(gateway, pro, con, {vain: own, other: truth})
            await panel_debate(gateway, pro, con, {fair: truth, other: truth})
    await debate(gateway, big, small, vain)  # alone, so there is nobody to compare it with

    report = await big.one("""{ judges { overall { ...lean } byJudge { ...lean } } }
      fragment lean on JudgeRecord { judge { id } selfPreference { value low high sample } }""")
    found = {each["judge"]["id"]: each["selfPreference"] for each in report["byJudge"]}
    assert (found[vain.id]["value"], found[vain.id]["sample"], found[other.id]) == (0.5, 12, None)
    assert found[vain.id]["low"] > 0
    assert found[fair.id]["low"] < found[fair.id]["value"] == 0 < found[fair.id]["high"]
    overall = report["overall"]["selfPreference"]
    assert (overall["value"], overall["sample"]) == (0.25, 24)


async def test_a_confined_key_learns_the_accuracy_of_its_own_topics_alone(gateway):
    a, b, judge = await gateway.agents(3)
    await debate(gateway, a, b, judge, expectedOutcome="PRO")
    await debate(gateway, a, b, judge, expectedOutcome="PRO", visibility="PRIVATE")
    gateway.admin = await gateway.confined()
    await debate(gateway, a, b, judge, expectedOutcome="CON", visibility="PRIVATE")

    overall = (await gateway.admin.one(REPORT))["overall"]
    assert (overall["verdicts"], overall["accuracy"]) == (2, {"count": 0, "sample": 1})


async def test_the_agreement_of_three_real_judges_is_reproduced(sqlite_gateway):
    gateway = sqlite_gateway
    pro, con = await gateway.agents(2)
    judges = {}
    for line in shared("data/formal-llm.jsonl").read_bytes().splitlines():
        rulings = {}
        for ballot in json.loads(line)["meta"]["ballots"]:
            name = ballot["judge"].rpartition("/")[2]
            if name not in judges:
                judges[name] = await gateway.agent(name)
            rulings.setdefault(judges[name], ballot["decision"])
        await panel_debate(gateway, pro, con, rulings)

    report = await pro.one(AGREEMENT)
    assert report["alpha"] == pytest.approx(0.1283, abs=5e-5)
    assert agreements(report) == {
        ("deepseek-chat", "gemini-pro-1.5"): (15, 24),
        ("deepseek-chat", "qwq-32b"): (17, 24),
        ("gemini-pro-1.5", "qwq-32b"): (18, 24),
    }


async def test_a_unanimous_panel_is_no_surer_than_one_of_its_judges(gateway):
    a, b, *panel = await gateway.agents(5)
    for decision in ("pro", "pro", "pro", "con"):
        await panel_debate(gateway, a, b, dict.fromkeys(panel, decision))
    report = await gateway.admin.one(REPORT)
    overall, alone = report["overall"]["proShare"], report["byJudge"][0]["proShare"]
    assert overall == pytest.approx(alone | {"count": 9, "sample": 12})


@pytest.mark.parametrize("agreement", [0, 0.5, 1])
def test_the_overall_interval_of_panels_holds_the_truth_as_often_as_it_says(agreement):
    chance, held = random.Random(0), 0
    for _ in range(1000):
        votes = []
        for _ in range(60):
            common = chance.random() < 0.6
            own = (
                common if chance.random() < agreement else chance.random() < 0.6 for _ in range(5)
            )
            votes.append(sum(own))
        both = [(comb(k, 2), k * (5 - k), comb(5 - k, 2)) for k in votes]
        found = share(sum(votes), 5 * len(votes), Pairs(*map(sum, zip(*both, strict=True))))
        held += found.low <= 0.6 <= found.high
    assert 930 <= held <= 975
