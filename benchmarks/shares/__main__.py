"""Careless loads on default settings, from one address and from 20, and what a bystander notices.

The goals: the process stays under 512 MB; a bystander's post reaches its subscriber within 100 ms
(p99), and no bystander is refused; the clock takes each step within a second; and work has stopped
a second after its callers hang up. The first row has no load, and shows the machine's own noise.
A load's requests all arrive at once as it begins. A second table times other features meanwhile.
"""

import asyncio
import json
import sys
from argparse import Namespace
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from benchmarks import archive
from benchmarks.harness import (
    DATABASES,
    Audience,
    Server,
    Table,
    check,
    deployment,
    median,
    options,
    percentile,
    progress,
    prose,
    run,
)
from benchmarks.shares.bystander import FEATURES, Bystander
from benchmarks.shares.loads import LOADS, Given
from benchmarks.webhooks import receiving
from rostra.settings import Settings

MEMORY_CAP = 1024 * 10**6


def _posts_of(characters: int) -> Callable[[Random], str]:
    texts = [prose(characters, seed, chinese=seed % 10 == 0) for seed in range(20)]
    return lambda draw: draw.choice(texts)


DATA: dict[str, dict[str, Any]] = {
    "debates": {"debates": 500, "text": _posts_of(3000)},
    "long": {"debates": 100, "text": _posts_of(100_000), "searchable": False},
    "agents": {"debates": 10_000, "agents": 2000, "posts": False, "searchable": False},
}
WHERE = ("data_dir", "database_url")
SIGNUP = "mutation ($input: FormalTopicInput!) { createFormalTopic(input: $input) { id } }"


async def given_to(callers: int, server: Server, cursor: str) -> list[Given]:
    hours = ("signupOpenAt", "signupCloseAt", "debateStartAt", "debateEndAt")
    times = {name: datetime.now(UTC) + timedelta(hours=n) for n, name in enumerate(hours)}
    made = await server.admin.graphql(SIGNUP, input=server.house.motion() | times)
    agents = await server.house.enrol(*(f"caller-{number}" for number in range(callers)))
    return [Given(cursor, made["createFormalTopic"]["id"], str(agent.key)) for agent in agents]


async def endure(
    bystander: Bystander, load: str, callers: list[Given], seconds: int
) -> list[object]:
    server, peak = bystander.server, 0

    async def watch_memory() -> None:
        nonlocal peak
        while True:
            peak = max(peak, server.memory_bytes())
            check(peak < MEMORY_CAP, "the process to stay under the cap on its memory")
            await asyncio.sleep(0.05)

    sender = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "benchmarks.shares.loads", json.dumps([load, server.url, callers])),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        await sender.stdout.readline()
        await bystander.prepare(seconds)
        async with asyncio.TaskGroup() as group:
            watcher = group.create_task(watch_memory())
            sender.stdin.write(b"\n")
            await bystander.take_part(seconds)
            watcher.cancel()
    finally:
        sender.stdin.close()
        outcomes = (await sender.stdout.read()).decode().strip()
        await sender.wait()
    await asyncio.sleep(1)
    with server.meter() as afterwards:
        await asyncio.sleep(0.25)
    return [
        peak / 10**6,
        *(percentile(bystander.delays, rank) for rank in (50, 99, 100)),
        bystander.refusals,
        await bystander.latest_step(),
        100 * (afterwards.server_seconds + afterwards.database_seconds) / afterwards.seconds,
        outcomes,
    ]


async def measure(chosen: Namespace) -> None:
    table = Table(
        f"On {chosen.database}, at {chosen.scale:g} times the data",
        *("Load", "Callers", "Peak MB", "Post to subscriber, median ms", "p99", "Slowest"),
        *("Refusals", "Latest step, ms", "CPU after hang-up, %", "The load's outcomes"),
    )
    features = Table("Meanwhile, median ms", "Load", "Callers", *FEATURES)
    for name, data in DATA.items():
        if not (loads := [each for each in chosen.loads if LOADS[each].data == name]):
            continue
        async with deployment(chosen.database) as deployed:
            progress(f"Writing the {name}")
            async with deployed.serve() as server:
                cursor = (await server.anyone.graphql("{ cursor }"))["cursor"]
            where = {k: deployed.environment.get(f"ROSTRA_{k.upper()}") for k in WHERE}
            sized = data | {"debates": int(data["debates"] * chosen.scale)}
            await asyncio.to_thread(archive.fill, Settings(**where), characters=100, **sized)
            settings = {"rate_limits": "on", "webhook_networks": "127.0.0.1"}
            async with receiving() as receiver, deployed.serve(**settings) as server:
                for load in loads:
                    for callers in chosen.callers if LOADS[load].at_once else [0]:
                        given, row = (
                            await given_to(callers, server, cursor),
                            (LOADS[load].title, callers),
                        )
                        async with Audience() as audience:
                            bystander = Bystander(server, audience, receiver)
                            figures = await endure(bystander, load, given, chosen.seconds)
                        progress(f"{row}: {figures}")
                        table.add(*row, *figures)
                        features.add(*row, *(median(bystander.features[f]) for f in FEATURES))
    table.show()
    features.show()


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--loads", nargs="+", choices=LOADS, default=list(LOADS))
    parser.add_argument("--callers", nargs="+", type=int, default=[1, 20])
    parser.add_argument("--scale", type=float, default=1, help="times the data (default 1)")
    parser.add_argument("--seconds", type=int, default=6, help="of each load (default 6)")
    chosen = parser.parse_args()
    if chosen.quick:
        chosen.scale, chosen.callers, chosen.seconds = 0.1, [2], 1
    run(measure(chosen), limit_seconds=3600)
