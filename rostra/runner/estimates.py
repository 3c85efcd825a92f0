"""`rostra tournament --dry-run`."""

import json

from rich.console import Console

from rostra.client.errors import Stopped
from rostra.client.terminal import counted, say
from rostra.runner import spending, tables
from rostra.runner.plans import Plan


def show(plan: Plan, *, as_json: bool) -> None:
    ledger = spending.estimate(plan)
    speeches = 2 * plan.debate_count * plan.rounds // len(plan.debaters)
    calls = dict.fromkeys(map(plan.debater_id, plan.debaters), speeches)
    calls |= dict.fromkeys(map(plan.judge_id, plan.judges), plan.debate_count)
    try:
        plan.require_keys()
    except Stopped as missing:
        say(Console(stderr=True), f"Before a real run: {missing}")
    if as_json:
        totals = {"debates": plan.debate_count, "calls": sum(calls.values())}
        agents = [{"agent": id, "calls": calls[id], **ledger.entry(id)} for id in calls]
        report = totals | {"tokens": ledger.tokens, "cost": ledger.cost, "agents": agents}
        return print(json.dumps({"name": plan.name} | report, indent=2))

    console = Console()
    say(
        console,
        f"{plan.name}: {counted(plan.debate_count, 'debate')} of {counted(plan.rounds, 'round')} "
        f"on {counted(len(plan.motions), 'motion')}, and {counted(sum(calls.values()), 'call')}.",
    )
    rows = [
        (id, f"{number:,}", f"{ledger.by_agent[id].total:,}", spending.money(ledger.cost_of(id)))
        for id, number in calls.items()
    ]
    tables.show(console, ("Agent", "Calls", "Tokens", "Cost"), rows)
    say(console)
    say(console, f"Estimated for the whole plan: {ledger}.")
    say(
        console,
        f"That takes a speech to be {spending.SPEECH_TOKENS} tokens. "
        "A model that reasons first may use many times more.",
    )
    if ledger.share_of_budget > 1:
        affordable = int(plan.debate_count / ledger.share_of_budget)
        say(console, f"The budget would be spent after about {counted(affordable, 'debate')}.")
