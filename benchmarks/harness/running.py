"""How a benchmark starts, checks itself and stops."""

import argparse
import asyncio
import os
import resource
import signal
from collections.abc import Coroutine
from typing import Any

import uvloop

CORES = sorted(os.sched_getaffinity(0))
SERVER_CORES = CORES[:1]
LOAD_CORES = CORES[1:] or CORES


class WrongAnswer(Exception):
    """A server answered wrongly, so its figure would mean nothing."""


def check(holds: object, expectation: str) -> None:
    if not holds:
        raise WrongAnswer(f"Expected: {expectation}")


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a small run, to see that it works")
    return parser


def run(benchmark: Coroutine[Any, Any, None], *, limit_seconds: float = 900) -> None:
    """Run a benchmark away from the server's core, as do the databases and tools it starts."""
    os.sched_setaffinity(0, LOAD_CORES)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    async def bounded() -> None:
        task = asyncio.ensure_future(benchmark)
        # Cancelling unwinds the benchmark, which stops the servers that it started.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        async with asyncio.timeout(limit_seconds):
            await task

    uvloop.run(bounded())
