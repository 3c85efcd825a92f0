"""`rostra tournament`, against a stand-in endpoint and a gateway with its default rate limits.

Each debate has three rounds and three judges. With an endpoint that answers at once, the goal is
1,000 debates in 90 s and 300 MB. With one that takes a second, it is to keep 64 slots 90% busy.
"""

import asyncio
import json
import time
from dataclasses import dataclass

import psutil

from benchmarks.harness import Deployment, Table, check, deployment, options, progress, run
from benchmarks.harness.running import CORES
from benchmarks.harness.servers import ROSTRA
from tests.runner.endpoint import Endpoint

# Each model's slots. Debaters make two calls for each of the judges', and have slots to match.
DEBATERS = {f"debater-{strength}": 7 for strength in range(1, 7)}
JUDGES = {"judge-a": 7, "judge-b": 7, "judge-c": 8}
DEBATES_A_MOTION, CALLS_A_DEBATE, SLOTS = 30, 9, 64


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0


async def tournament(deployed: Deployment, endpoint: Endpoint, debates: int, *where: str) -> Cost:
    motions = [f"Motion {number}" for number in range(debates // DEBATES_A_MOTION)]
    lines = ['name = "run"', f"motions = {motions}"]
    lines += [f"debaters = {[*DEBATERS]}", f"judges = {[*JUDGES]}"]
    for name, slots in (DEBATERS | JUDGES).items():
        lines += [f"[models.{name}]", f'url = "{endpoint.url}"', f"concurrency = {slots}"]
    plan = deployed.folder / "plan.toml"
    plan.write_text("\n".join(lines))

    cost, began = Cost(), time.perf_counter()
    child = await asyncio.create_subprocess_exec(
        *(*ROSTRA, "tournament", plan, "--json", *where),
        env=deployed.environment,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    output, watched = asyncio.create_task(child.communicate()), psutil.Process(child.pid)
    watched.cpu_affinity(CORES)
    try:
        while not (await asyncio.wait([output], timeout=0.1))[0]:
            cost.cpu_seconds = sum(watched.cpu_times()[:2])
            cost.megabytes = max(cost.megabytes, watched.memory_info().rss / 1e6)
    except psutil.NoSuchProcess:
        pass
    except asyncio.CancelledError:
        child.kill()
        raise
    printed, complaint = await output
    cost.seconds = time.perf_counter() - began

    check(child.returncode == 0, f"the run to succeed, but:\n{complaint.decode()}")
    check(b"rate limited" not in complaint, "the run never to be rate limited")
    results = json.loads(printed)
    check(results["rated"] == debates, "every debate to be rated")
    check(endpoint.calls == debates * CALLS_A_DEBATE, "one call for each turn")
    check([row["model"] for row in results["standings"]] == [*DEBATERS][::-1], "the planted order")
    return cost


async def on_a_server(endpoint: Endpoint, debates: int) -> tuple[Cost, float, float]:
    """The run's cost, and the gateway's CPU-seconds and megabytes."""
    async with deployment() as deployed, deployed.serve(rate_limits="on") as server:
        where = "--url", server.url, "--key", server.admin.key
        with server.meter() as meter:
            cost = await tournament(deployed, endpoint, debates, *where)
        return cost, meter.server_seconds, server.memory_bytes() / 1e6


def share_busy(spans: list[tuple[float, float]], start: float, end: float) -> float:
    busy = sum(max(0, min(ended, end) - max(began, start)) for began, ended in spans)
    return 100 * busy / (SLOTS * (end - start))


async def instant(debates: int) -> None:
    table = Table(
        f"{debates:,} debates, with an endpoint that answers at once",
        *("Gateway", "Seconds", "Runner CPU s", "Runner MB", "Gateway CPU s", "Gateway MB"),
    )
    progress("a gateway of its own")
    async with deployment() as deployed, Endpoint(remembers=False) as endpoint:
        cost = await tournament(deployed, endpoint, debates)
    table.add("in the runner", cost.seconds, cost.cpu_seconds, cost.megabytes, None, None)
    progress("a separate gateway")
    async with Endpoint(remembers=False) as endpoint:
        cost, *gateway = await on_a_server(endpoint, debates)
    table.add("separate", cost.seconds, cost.cpu_seconds, cost.megabytes, *gateway)
    table.show()


async def slow(debates: int) -> None:
    progress("a second for each call")
    async with Endpoint(seconds=1, remembers=False) as endpoint:
        await on_a_server(endpoint, debates)
    start, end = min(endpoint.spans)[0], endpoint.spans[-1][1]
    quarter = (end - start) / 4
    table = Table(
        f"{SLOTS} slots, with an endpoint that takes a second",
        *("Debates", "Seconds", "% busy, first call to last", "% busy, middle half"),
    )
    middle = share_busy(endpoint.spans, start + quarter, end - quarter)
    table.add(debates, end - start, share_busy(endpoint.spans, start, end), middle)
    table.show()


async def measure(quick: bool, only: str | None) -> None:
    if only != "slow":
        await instant(90 if quick else 1020)
    if only != "instant":
        await slow(90 if quick else 600)


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--only", choices=["instant", "slow"])
    chosen = parser.parse_args()
    run(measure(chosen.quick, chosen.only))
