"""The table that ends a tournament."""

from itertools import pairwise

from rich.console import Console

from rostra.client.graphql import Client, Json
from rostra.client.terminal import counted, say
from rostra.runner import tables
from rostra.runner.run import Run
from rostra.runner.spending import money

FEWEST_MOTIONS = 5  # for intervals that are clustered by motion

FIGURES = """
query ($filter: TopicFilter) {
  leaderboard(filter: $filter) {
    debates motions groups
    standings {
      agent { id model } rank group rating ratingLow ratingHigh debates wins losses draws
      nextBelow { toldApart }
    }
  }
  judges(filter: $filter) {
    alpha
    pairs { first { id } second { id } agreement { ...share } }
    byJudge {
      judge { id model } verdicts draws
      proShare { ...share } longerShare { ...share } lastShare { ...share } accuracy { ...share }
      selfPreference { value low high sample }
    }
  }
}
fragment share on Share { value low high sample }
"""
LEANS = {"proShare": "Pro", "longerShare": "Longer", "lastShare": "Last"}


async def collect(client: Client, key: str, run: Run) -> Json:
    """What `--json` prints."""
    figures = await client.request(key, FIGURES, {"filter": {"tags": [run.plan.name]}})
    board, judges = figures["leaderboard"], figures["judges"]

    def ours(rows: list[Json], role: str) -> list[Json]:
        """Other topics may bear the run's tag."""
        found = []
        for row in rows:
            agent = row.pop(role)
            if agent["id"].startswith(f"{run.plan.name}/"):
                named = {"agent": agent["id"], "model": agent["model"]}
                found.append(named | row | run.ledger.entry(agent["id"]))
        return found

    for row in board["standings"]:
        below = row.pop("nextBelow")
        row["aheadOfNext"] = below and below["toldApart"]
    return {
        "name": run.plan.name,
        "planned": run.total,
        "finished": run.finished,
        "rated": board["debates"],
        "motions": board["motions"],
        "groups": board["groups"],
        "tokens": run.ledger.tokens,
        "cost": run.ledger.cost,
        "budgetSpent": run.ledger.share_of_budget >= 1,
        "standings": ours(board["standings"], "agent"),
        "judges": ours(judges["byJudge"], "judge"),
        "alpha": judges["alpha"],
        "agreement": [
            {"first": pair["first"]["id"], "second": pair["second"]["id"], **pair["agreement"]}
            for pair in judges["pairs"]
        ],
        "failures": [
            {"title": debate.motion.title, "pro": debate.pro, "con": debate.con, "cause": cause}
            for cause, debates in run.failures.items()
            for debate in debates
        ],
    }


def show(console: Console, results: Json) -> None:
    if results["standings"]:
        _show_standings(console, results)
    if results["judges"]:
        _show_judges(console, results)


def _show_standings(console: Console, results: Json) -> None:
    standings = results["standings"]
    headings = "Debater", "Rank", "Rating", "95% interval", "W-L-D", "Tokens", "Cost"
    rows = [
        (
            row["agent"],
            str(row["rank"]),
            f"{row['rating']:.0f}",
            f"{row['ratingLow']:.0f} to {row['ratingHigh']:.0f}",
            f"{row['wins']}-{row['losses']}-{row['draws']}",
            *_spending(row),
        )
        for row in standings
    ]
    tables.show(console, headings, rows)
    for above, below in pairwise(standings):
        if above["group"] != below["group"]:
            say(console, f"No debates link {above['agent']} to {below['agent']}: do not compare.")
        elif not above["aheadOfNext"]:
            say(console, f"{above['agent']} and {below['agent']} cannot be told apart.")
    if results["motions"] < FEWEST_MOTIONS:
        say(
            console,
            f"These ratings speak only of the {counted(results['motions'], 'motion')} debated.",
        )


def _show_judges(console: Console, results: Json) -> None:
    judges = results["judges"]
    columns = LEANS | {"selfPreference": "Own", "accuracy": "Right"}
    shown = [name for name in columns if any(row[name] for row in judges)]
    rows = [
        (
            row["agent"],
            f"{row['verdicts']:,}",
            *(_share(name, row[name]) for name in shown),
            *_spending(row),
        )
        for row in judges
    ]
    tables.show(console, ("Judge", "Ballots", *(columns[n] for n in shown), "Tokens", "Cost"), rows)
    if shown:
        say(
            console,
            "Shares of ballots for pro, the longer side and the last speaker. * marks a lean.",
        )
    if "selfPreference" in shown:
        say(console, "Own: how much more than the other judges it favours its own model.")
    if results["alpha"] is not None:
        say(console, f"Agreement: Krippendorff's alpha is {results['alpha']:.2f} (0 is chance).")
    for pair in results["agreement"]:
        share = f"{pair['value']:.0%} of {counted(pair['sample'], 'debate')}"
        say(console, f"{pair['first']} and {pair['second']} agree on {share}.")


def _share(name: str, figure: Json | None) -> str:
    if figure is None:
        return "- "
    if name == "accuracy":
        return f"{figure['value']:.0%} "
    neutral, sign = (0.5, "") if name in LEANS else (0, "+")
    mark = " " if figure["low"] <= neutral <= figure["high"] else "*"
    return f"{figure['value']:{sign}.0%}{mark}"


def _spending(row: Json) -> tuple[str, str]:
    return f"{row['tokensInput'] + row['tokensOutput']:,}", money(row["cost"])
