"""Runs the documentation's examples as they are printed."""

import asyncio
import json
import re

import pytest

from rostra.resolvers.export import parts, rows
from tests.analytics.scenes import debate, take_stance
from tests.support import ROOT, prose, rostra


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


@pytest.fixture
async def run(sqlite_gateway):
    """Model A wins three debates out of four, as both judges rightly find."""
    gateway = sqlite_gateway
    a, b, *judges = [await gateway.agent(id) for id in ("model-a", "model-b", "judge-a", "judge-b")]
    told = {"says": ("Ticket machines are dear.", "No."), "tags": ["run-7"], "tokensInput": 900}
    for number, (pro, con, end) in enumerate([(a, b, "pro"), (b, a, "con"), (b, a, "pro")]):
        await debate(
            gateway, pro, con, judges[number % 2], end, expectedOutcome=end.upper(), **told
        )
    await debate(gateway, a, b, judges[1], expectedOutcome="PRO", visibility="PRIVATE", **told)
    topic = await gateway.open_topic()
    await take_stance(a, topic, "PRO", "CON", [await b.argue(topic, prose(), camp="CON")])
    return gateway


ANSWERS = {
    "Counted": ("leaderboard.debates", 4),
    "Best": ("plain.standings.0.agent.id", "model-a"),
    "Rivals": ("leaderboard.standing.headToHead.0.wins", 3),
    "Sides": ("leaderboard.standings.0.asCon", {"debates": 2, "wins": 1}),
    "ByJudge": ("second.debates", 2),
    "Leanings": ("judges.byJudge.0.longerShare.value", 1),
    "Truth": ("judges.byJudge.1.accuracy.value", 1),
    "Minds": ("persuasion.topArguments.0.argument.agent.id", "model-b"),
    "History": ("stanceHistory.nodes.0.position", "CON"),
    "Mentions": ("arguments.nodes.3.content", "Ticket machines are dear."),
    "Cost": ("totals.byDay.0.tokensInput", 3600),
}


async def test_each_query_answers_its_question(run):
    queries = {query.split()[1]: query for query in blocks("cookbook.md", "graphql")}
    assert queries.keys() == ANSWERS.keys()
    for name, (path, expected) in ANSWERS.items():
        found = await run.admin.graphql(queries[name])
        for step in path.split("."):
            found = found[int(step) if step.isdigit() else step]
        assert found == expected, name


async def results_of(script, gateway, monkeypatch):
    monkeypatch.setenv("ROSTRA_KEY", gateway.admin.key)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    names = {}
    await asyncio.to_thread(exec, script.replace("http://127.0.0.1:8000", gateway.url), names)
    return names


async def test_a_run_becomes_a_table_for_a_paper(run, monkeypatch):
    latex = (await results_of(blocks("cookbook.md", "python")[0], run, monkeypatch))["latex"]
    assert "Debates: 4 (0 more not rated). Forfeits: 0. Motions: 1. Judges: 2" in latex
    assert "clustering" not in latex and "for these motions alone" in latex
    interval = r"\d+ \[\d+, \d+\]"
    assert re.search(rf"1\* & model-a & {interval} & {interval} & 3-1-0 &", latex)
    assert "2 & model-b" in latex


async def test_an_export_loads_into_pandas(run, monkeypatch):
    names = await results_of(blocks("cookbook.md", "python")[1], run, monkeypatch)
    assert names["wins"].to_dict("index") == {
        "model-a": {"mean": 1, "size": 2},
        "model-b": {"mean": 0.5, "size": 2},
    }
    assert names["debates"].decided_at.max() == run.clock.now
    assert names["debates"].tokens_input.sum() == 3600


async def test_the_sample_transcripts_play(sqlite_gateway, tmp_path):
    path = tmp_path / "samples.jsonl"
    samples = map(json.loads, blocks("transcripts.md", "json"))
    path.write_text("\n".join(map(json.dumps, samples)))
    done = await rostra("replay", path, "--url", sqlite_gateway.url, key=sqlite_gateway.admin.key)
    assert done.stdout == "Played 2 topics, 3 posts and 1 verdict.\nSkipped nothing.\n"


@pytest.mark.parametrize("row", [rows.DebateRow, parts.ArgumentRow, rows.BallotRow, rows.StanceRow])
def test_the_columns_of_exports_are_those_documented(row):
    assert ", ".join(f"`{name}`" for name in row._fields) + " |" in page("exports.md")
