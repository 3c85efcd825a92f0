"""What every benchmark shares: servers, a client, text, clocks and tables."""

from benchmarks.harness.audience import Audience
from benchmarks.harness.client import Api, Refused, each
from benchmarks.harness.debates import Debate, House
from benchmarks.harness.meter import Meter
from benchmarks.harness.processes import Process
from benchmarks.harness.report import Table, figure, median, percentile, progress, spread, timed
from benchmarks.harness.running import WrongAnswer, check, options, run
from benchmarks.harness.servers import DATABASES, Deployment, Server, deployment, rostra
from benchmarks.harness.text import prose
from benchmarks.harness.wrk import repeat

__all__ = [
    "DATABASES",
    "Api",
    "Audience",
    "Debate",
    "Deployment",
    "House",
    "Meter",
    "Process",
    "Refused",
    "Server",
    "Table",
    "WrongAnswer",
    "check",
    "deployment",
    "each",
    "figure",
    "median",
    "options",
    "percentile",
    "progress",
    "prose",
    "repeat",
    "rostra",
    "run",
    "spread",
    "timed",
]
