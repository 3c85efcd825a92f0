import json

import pytest

from tests.analytics.scenes import debate
from tests.support import shared

REPORT = """query ($filter: TopicFilter) {
  judges(filter: $filter) { verdicts overall { ...record } byJudge { ...record } }
}
fragment record on JudgeRecord {
  judge { id } verdicts draws
  proShare { value low high count sample } longerShare { count sample } accuracy { count sample }
  confidence { value sample } tokensInput { value sample } tokensOutput { value sample }
  brierScore { value sample }
}"""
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
            {"value": 0.8, "low": 0.3755, "high": 0.9638, "count": 4, "sample": 5}, abs=1e-4
        ),
        "longerShare": {"count": 2, "sample": 3},
        "confidence": pytest.approx({"value": 0.6, "sample": 6}),
        "tokensInput": {"value": 200, "sample": 2},
        "tokensOutput": None,
        "accuracy": {"count": 1, "sample": 3},
        "brierScore": pytest.approx({"value": (0.1**2 + 0.6**2 + 0.1**2) / 3, "sample": 3}),
    }
    overall = report["overall"]
    assert (report["verdicts"], overall["judge"], overall["proShare"]["sample"]) == (7, None, 6)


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
