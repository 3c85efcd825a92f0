"""`rostra tournament`: a whole run, as the terminal shows it."""

import json
import shlex
from functools import partial
from urllib.parse import urlencode

from rich.console import Console

from rostra.client.errors import Stopped, Unreachable
from rostra.client.terminal import counted, exit_status, say
from rostra.runner import progress, results, schedule
from rostra.runner.gateways import AnyGateway, LocalGateway
from rostra.runner.plans import Plan
from rostra.runner.run import Run

GO_ON = "Run the same command to resume: what is done is kept."
FAILURES_SHOWN = 10


def main(plan: Plan, gateway: AnyGateway, *, as_json: bool) -> int:
    return exit_status(hold(plan, gateway, as_json=as_json), f"Stopped. {GO_ON}")


async def hold(plan: Plan, gateway: AnyGateway, *, as_json: bool) -> bool:
    """False if any debate failed."""
    status = Console(stderr=True)
    notify = partial(say, status)
    debates = list(schedule.debates(plan))
    async with gateway.connect(notify) as client:
        run = Run(client, gateway.key, plan, notify)
        await run.load()
        async with run.seated(debates):
            notify(f"{plan.name}: {counted(run.total, 'debate')}, {run.finished:,} held already.")
            if others := run.records.held.keys() - {debate.key for debate in debates}:
                notify(f"The table also counts {len(others):,} that the plan no longer has.")
            notify(f"Watch them live: {await _link(client.url, plan, gateway)}")
            async with progress.shown(run, status):
                try:
                    await run.hold_all(debates)
                except Unreachable as outage:
                    raise Stopped(f"{outage}. {GO_ON}") from None
            table = await results.collect(client, gateway.key, run)

    console = status if as_json else Console()
    if as_json:
        print(json.dumps(table, indent=2))
    else:
        results.show(console, table)
        say(console)
    _show_ending(console, run)
    if run.finished and not as_json:
        say(console, f"Export the data: {_export(client.url, plan, gateway)}")
    return not run.failures


async def _link(url: str, plan: Plan, gateway: AnyGateway) -> str:
    link = f"{url}/?{urlencode({'tag': plan.name})}"
    if plan.public:
        return link
    if isinstance(gateway, LocalGateway):
        return f"{link}#key={await gateway.reading_key()}"
    return f"{link} (they are private, so give the page a system key)"


def _export(url: str, plan: Plan, gateway: AnyGateway) -> str:
    if isinstance(gateway, LocalGateway):
        return f"rostra export transcripts --tag {shlex.quote(plan.name)}"
    return f"{url}/api/v1/export/transcripts.jsonl?{urlencode({'tag': plan.name})} (with your key)"


def _show_ending(console: Console, run: Run) -> None:
    say(console, f"Held {run.finished:,} of {counted(run.total, 'debate')}, in {run.ledger}.")
    if unstarted := run.total - run.finished - run.failed:
        left = counted(unstarted, "debate")
        say(console, f"The budget is spent, with {left} to go. Raise it and run this again.")
    for cause, debates in run.failures.items():
        say(console, f"{counted(len(debates), 'debate')} failed: {cause}", "red")
        for debate in debates[:FAILURES_SHOWN]:
            say(console, f"  {debate}")
        if rest := len(debates[FAILURES_SHOWN:]):
            say(console, f"  and {rest:,} more, which --json lists")
    if run.failures:
        say(console, f"None of these counts as a loss. {GO_ON}")
