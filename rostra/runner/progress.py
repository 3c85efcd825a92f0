"""A run's progress: a live line in a terminal, and a line now and then in a log."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from rostra.client.terminal import say
from rostra.runner.run import Run

REFRESH_SECONDS = 0.25
LOG_SECONDS = 15


@asynccontextmanager
async def shown(run: Run, console: Console) -> AsyncIterator[None]:
    """It is drawn by the event loop, since a thread would read figures while they change."""
    began, spent_before = time.monotonic(), run.ledger.share_of_budget

    def line() -> str:
        parts = [f"{run.finished:,} of {run.total:,} debates", str(run.ledger)]
        parts.append(f"{run.failed:,} failed")
        if share := _share_done(run, spent_before):
            left = timedelta(seconds=round((time.monotonic() - began) * (1 - share) / share))
            parts.append(f"{left} left")
        return "; ".join(parts)

    async def draw() -> None:
        with Live(
            console=console, auto_refresh=False, transient=True, redirect_stdout=False
        ) as live:
            while True:
                bar = ProgressBar(run.total, run.finished + run.failed, width=40)
                live.update(Group(bar, Text(), Text(line())), refresh=True)
                await asyncio.sleep(REFRESH_SECONDS)

    async def log() -> None:
        while True:
            await asyncio.sleep(LOG_SECONDS)
            say(console, line())

    task = asyncio.create_task(draw() if console.is_interactive else log())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


def _share_done(run: Run, spent_before: float) -> float:
    """Of what was left at the start. It counts turns, as debates are slow to begin ending."""
    turns_a_debate = 2 * run.plan.rounds + len(run.plan.judges)
    debates_left = run.total - run.finished - run.failed
    turns_left = max(debates_left * turns_a_debate - run.turns_by_topic.total(), 0)
    by_turns = run.turns / (run.turns + turns_left) if run.turns else 0
    if spent_before >= 1:
        return 0
    return min(1, max(by_turns, (run.ledger.share_of_budget - spent_before) / (1 - spent_before)))
