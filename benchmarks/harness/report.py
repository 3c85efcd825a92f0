"""Samples, their summaries, and Markdown tables."""

import math
import sys
import time
from collections.abc import Awaitable, Sequence
from statistics import median
from typing import TypeVar

__all__ = ["Table", "figure", "median", "percentile", "progress", "spread", "timed"]

T = TypeVar("T")


async def timed(work: Awaitable[T]) -> tuple[float, T]:
    """The milliseconds that `work` took, and its result."""
    start = time.perf_counter()
    result = await work
    return (time.perf_counter() - start) * 1000, result


def percentile(samples: Sequence[float], rank: float) -> float:
    """The smallest sample that `rank` per cent of the samples do not exceed."""
    return sorted(samples)[max(math.ceil(len(samples) * rank / 100), 1) - 1]


def figure(value: float) -> str:
    """Three significant digits: noise swamps a fourth."""
    if value == 0:
        return "0"
    decimals = 2 - math.floor(math.log10(abs(value)))
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def spread(samples: Sequence[float]) -> str:
    """The median, with the lowest and highest samples."""
    if len(samples) == 1:
        return figure(samples[0])
    return f"{figure(median(samples))} ({figure(min(samples))} to {figure(max(samples))})"


def progress(message: str) -> None:
    """Progress goes to standard error, so that standard output is only the report."""
    print(message, file=sys.stderr, flush=True)


class Table:
    def __init__(self, title: str, *columns: str) -> None:
        self.title = title
        self.rows = [list(columns)]

    def add(self, *cells: object) -> None:
        self.rows.append([_written(cell) for cell in cells])

    def show(self) -> None:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        heading, *body = self.rows
        print(f"\n### {self.title}\n")
        for row in (heading, ["-" * width for width in widths], *body):
            print("| " + " | ".join(map(str.ljust, row, widths)) + " |", flush=True)


def _written(cell: object) -> str:
    match cell:
        case None:
            return ""
        case float():
            return figure(cell)
        case int():
            return f"{cell:,}"
        case _:
            return str(cell)
