"""Reading a plan and its motions, and what is known of a run before it starts."""

import json
import re
import subprocess
import sys
from collections import Counter

import pytest
import typer

from rostra.cli import cli
from rostra.client import limits
from rostra.client.errors import Stopped
from rostra.errors import BadInput
from rostra.resolvers.core import inputs
from rostra.resolvers.formats import panels
from rostra.resolvers.topics import contexts, creating
from rostra.runner import motions, plans, schedule
from rostra.runner.model_settings import ModelSettings
from tests.runner.conftest import finish
from tests.support import ROOT

CSV = 'title,summary,expected\nBan cars,"Noise, and ""fumes""",pro\n公車, ,\n'
MOTIONS = [("Ban cars", 'Noise, and "fumes"', "pro"), ("公車", None, None)]


def read(tmp_path, name, data):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return motions.read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("m.csv", CSV),
        ("m.csv", f"```csv\n{CSV}```\n"),
        ("m.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("m.csv", CSV.replace("\n", "\r")),
        ("m.csv", f"Our motions,,\n,,\n{CSV},,\n\n"),
        (
            "m.csv",
            'sep=;\n Title ;Notes;SUMMARY;Expected\nBan  cars;x;Noise, and "fumes";PRO\n公車',
        ),
        (
            "m.txt",
            'motion\tsummary\texpected\nBan cars\tNoise, and "fumes"\tpro\n公車'.encode("utf-16"),
        ),
        (
            "m.jsonl",
            '{"title": "Ban cars", "summary": "Noise, and \\"fumes\\"", "expected": "pro"}\n\n'
            '{"title": "公車", "summary": NaN}',
        ),
    ],
    ids=range(8),
)
def test_motions_read_the_same_however_they_were_saved(tmp_path, name, data):
    assert [(m.title, m.summary, m.expected) for m in read(tmp_path, name, data)] == MOTIONS


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("m.txt", "\ufeffCars, or buses?\r\n\r\n Trams; or not \r\n"),
        ("m.csv", 'title\n"Cars, or buses?"\nTrams; or not\n'),
        ("m.csv", 'title\nCars, or buses?\n"Trams; or not"\n'),
    ],
)
def test_a_lone_column_keeps_its_punctuation(tmp_path, name, data):
    assert [m.title for m in read(tmp_path, name, data)] == ["Cars, or buses?", "Trams; or not"]


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("m.csv", "title\nCafé".encode("cp1252"), "line 2: not UTF-8 text"),
        ("m.txt", "Tea\nCafé".encode("cp1252"), "line 2: not UTF-8 text"),
        ("m.csv", "Ban cars\nFree buses", "line 1: no header was found; it must name a title"),
        ("m.csv", "title,sumary\nA,B", "'sumary' is not a column. Rename it 'summary'"),
        ("m.csv", "title,summary\nA,B,C", "line 2: more cells than columns"),
        ("m.csv", 'title,summary\nA,"B\nC,D', "line 2: a quote is not closed"),
        ("m.csv", 'title,summary\nA,"two\nlines"\n,B', "line 4: title: is missing"),
        ("m.csv", "title,expected\nA,yes", "line 2: expected: Input should be 'pro', 'con'"),
        ("m.txt", "A\nB\nA ", "line 3: the same title as line 1"),
        ("m.txt", "x" * 256, "at most 255 characters. Move the rest to the summary"),
        ("m.jsonl", '{"title": "A"}\n{"title": ', "line 2: Expecting value"),
        ("m.csv", "title\n", "holds no motions"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_mistake_in_the_motions_is_named_by_its_line(tmp_path, name, data, said):
    with pytest.raises(Stopped) as stopped:
        read(tmp_path, name, data)
    assert said in str(stopped.value)


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        ({"round": 3}, "unknown key 'round'. Did you mean 'rounds'?"),
        ({"each": {"keyenv": "K"}}, "models.weak-1: unknown key 'keyenv'. Did you mean 'key_env'?"),
        ({"each": {"budget_tokens": 5}}, "'budget_tokens' belongs at the top of the file"),
        ({"rounds": "3"}, "rounds: Input should be a valid integer, with no quotes around it"),
        ({"rounds": 21}, "rounds: Input should be less than or equal to 20"),
        ({"sealed_rounds": 2}, "sealed_rounds: must be at most rounds"),
        ({"debaters": ["a"]}, "debaters: give at least 2"),
        ({"debaters": ["a", "A"]}, "debaters: 'A' is listed twice"),
        ({"name": "n" * 60}, "name: the agent id"),
        ({"repeats": 10**9}, "a run holds at most 100,000"),
        ({"motions": "gone.csv"}, "Cannot read the motions in"),
        ({"motions": ["A", " "]}, "motions, item 2: title: is missing"),
        ({"budget_cost": 5}, "budget_cost: give models.weak-1 a price_input"),
        ({"each": {"price_input": 1}}, "give both price_input and price_output"),
        ({"each": {"url": "localhost:11434"}}, "models.weak-1.url: give an address like"),
        ({"each": {"key_env": "sk-hunter2"}}, "key_env: give the name of an environment variable"),
        ({"each": {"params": {"stream": True}}}, "params: remove stream"),
        ({"each": {"params": {"stop": ["END"]}}}, "remove stop, which could end an answer inside"),
        ({"each": {"params": {"config": {"stopSequences": ["END"]}}}}, "remove stopSequences"),
        ({"prompts": {"judge": "Judge $motion"}}, "prompts.judge: $motion is not one of $title"),
        ({"prompts": {"debater": "Argue {side}"}}, "write $side in place of {side}"),
    ],
)
async def test_a_mistake_in_the_plan_is_named_by_its_key(plan, mistake, said):
    with pytest.raises(Stopped) as stopped:
        plans.read(plan(**mistake))
    assert said in str(stopped.value)
    assert "hunter2" not in str(stopped.value)


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ('["referee"]', '["refree"]', "no [models.refree] table. Did you mean 'referee'?"),
        ('["referee"]', '"referee"', "judges: give a list"),
        ('"winter"', "winter", "at line 1"),
        ('name = "winter"', "", "name: is missing"),
    ],
)
async def test_so_is_a_slip_of_the_pen(plan, right, wrong, said):
    path = plan()
    path.write_text(path.read_text().replace(right, wrong))
    with pytest.raises(Stopped) as stopped:
        plans.read(path)
    assert said in str(stopped.value)


@pytest.mark.parametrize("number", [2, 3, 6, 7])
async def test_a_run_that_stops_at_any_point_is_balanced(plan, number):
    names = [f"m{n}" for n in range(number)]
    debates = list(
        schedule.debates(plans.read(plan(debaters=names, motions=["A", "B"], repeats=2)))
    )
    assert len({debate.key for debate in debates}) == len(debates) == number * (number - 1) * 4
    for stop in range(len(debates)):
        sides = Counter((debate.pro, debate.con) for debate in debates[:stop])
        assert (
            sum(abs(n - sides[con, pro]) for (pro, con), n in sides.items() if n > sides[con, pro])
            <= 1
        )
        played = [sum(name in (d.pro, d.con) for d in debates[:stop]) for name in names]
        assert max(played) - min(played) <= 4


async def test_a_dry_run_counts_and_prices_and_touches_nothing(tmp_path, endpoint, plan, start):
    each = {"price_input": 1, "price_output": 4, "key_env": "UNSET_KEY"}
    path = plan(each, debaters=["a", "b", "c"], motions=["A", "B"], rounds=3, budget_cost=0.01)
    folder = tmp_path / "data"

    async def tournament(*options):
        return await finish(await start("tournament", path, *options, data_dir=folder))

    told, estimate = await tournament("--dry-run"), await tournament("--dry-run", "--json")
    assert "winter: 12 debates of 3 rounds on 2 motions, and 84 calls." in told.out
    assert "The budget would be spent after about" in told.out
    agents = json.loads(estimate.out)["agents"]
    cost = sum(agent["tokensInput"] + 4 * agent["tokensOutput"] for agent in agents) / 1e6
    assert json.loads(estimate.out)["cost"] == pytest.approx(cost)
    assert f"costing {cost:.2f}" in told.out
    refused = await tournament()
    assert (refused.status, "Set the environment variable UNSET_KEY" in refused.err) == (1, True)
    assert (endpoint.requests, folder.exists()) == ([], False)


def test_only_these_commands_import_the_openai_package():
    script = "import sys, rostra.cli, rostra.app, rostra.replay.run; print('openai' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_the_pages_plan_is_valid_and_every_key_and_option_is_on_it(tmp_path):
    page = (ROOT / "docs" / "models.md").read_text()
    (tmp_path / "plan.toml").write_text("".join(re.findall(r"```toml\n(.*?)```", page, re.S)))
    assert plans.read(tmp_path / "plan.toml").debate_count == 6
    commands = typer.main.get_command(cli).commands
    params = (p for name in ("agent", "debate", "tournament") for p in commands[name].params)
    options = [option for param in params for option in param.opts if option.startswith("--")]
    keys = [
        *plans.Plan.model_fields,
        *ModelSettings.model_fields,
        *motions.Motion.model_fields,
    ]
    assert [name for name in options + keys if name not in page] == []


def test_the_clients_limits_are_the_gateways():
    assert (panels.MAX_JUDGES, creating.MAX_ROUNDS) == (limits.JUDGES, limits.ROUNDS)
    for kind, longest in [
        (inputs.Name, limits.NAME),
        (inputs.Line, limits.LINE),
        (inputs.Prose, limits.PROSE),
        (contexts.Material, limits.CONTEXT),
    ]:
        assert inputs.checked("text", kind, "x" * longest)
        with pytest.raises(BadInput):
            inputs.checked("text", kind, "x" * (longest + 1))
