"""Ratings of 2,000 agents from 100,000 debates: their time, their memory, and what others wait.

The first answer also imports numpy. Each question follows a write, so none comes from the cache.
Meanwhile a debate goes on, and the last column is the longest that one of its posts took to reach
a subscriber. See `archive` for `--database kept`, which must not be another benchmark's.
"""

import asyncio

from benchmarks import archive
from benchmarks.analytics import live_debate
from benchmarks.harness import DATABASES, Server, Table, check, options, run

BOARD = """query ($control: [Control!]) { leaderboard(control: $control) {
  agentCount standings(first: 100) { agent { id } rating ratingLow ratingHigh wins losses }
} }"""
QUESTIONS = {
    "The first": (1, []),
    "Another": (1, []),
    "With length control": (1, ["LENGTH"]),
    "12 equal ones at once": (12, []),
}


async def most_memory(server: Server, during: asyncio.Future[object]) -> int:
    most = 0
    while not during.done():
        most = max(most, server.memory_bytes())
        await asyncio.sleep(0.02)
    return most


async def survey(server: Server, label: str, agents: int) -> None:
    columns = "Seconds", "Server CPU", "Database CPU", "MB above idle", "Slowest live post, ms"
    table, idle = Table(label, "Leaderboard", *columns), server.memory_bytes()
    for name, (askers, control) in QUESTIONS.items():
        async with live_debate(server) as delays:
            with server.meter() as meter:
                queries = [f"{BOARD} # {asker}" for asker in range(askers)]
                asking = asyncio.gather(
                    *(server.admin.graphql(q, control=control) for q in queries)
                )
                gained = await most_memory(server, asking) - idle
        for answer in await asking:
            check(answer["leaderboard"]["agentCount"] == agents, f"{agents:,} agents rated")
        cpu = meter.server_seconds, meter.database_seconds
        table.add(name, meter.seconds, *cpu, gained / 2**20, max(delays))
    table.show()


async def measure(databases: list[str], agents: int, debates: int) -> None:
    for database in databases:
        light = {"agents": agents, "motions": 500, "posts": False, "searchable": False}
        async with (
            archive.loaded(database, debates, 300, **light) as held,
            held.deployed.serve() as server,
        ):
            label = f"{agents:,} agents and {held.debates:,} debates on {held.database}"
            await survey(server, label, agents)


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--database", choices=archive.DATABASES, action="append")
    asked = parser.parse_args()
    size = (50, 2000) if asked.quick else (2000, 100_000)
    run(measure(asked.database or list(DATABASES), *size))
