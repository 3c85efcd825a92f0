"""Figures, lists, search and export on a large archive, and what they do to live delivery.

The archive is loaded straight into each database: ten arguments a debate, of 1,000 characters at
10,000 debates and 300 at 100,000. Each query is asked by an outsider five times, each time after
a write, so no answer comes from the cache. Meanwhile a debate goes on, and the last column is the
longest that one of its posts took to reach a subscriber. See `archive` for `--database kept`.
"""

import asyncio
import re
import statistics
import time
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from benchmarks import archive
from benchmarks.harness import (
    DATABASES,
    Audience,
    Refused,
    Server,
    Table,
    check,
    median,
    options,
    run,
    spread,
)

CHARACTERS = {10_000: 1000, 100_000: 300}
BOARD = "debates standings { agent { id } rating ratingLow ratingHigh wins losses }"
JUDGES = "verdicts byJudge { judge { id } proShare { low high } longerShare { low high } }"
TOPICS = "nodes { id title status verdict { outcome } }"
ARGUMENTS = "nodes { id content agent { id } }"
VERDICTS = "nodes { outcome judge { id } }"


def queries(oldest: str, late: str, common: str) -> dict[str, str]:
    """`oldest` is a cursor near the start of the archive, and `late` one near its end."""
    english, chinese = archive.RARE_WORDS
    agent, tag = f'agentId: "{archive.MODELS[0]}"', f'tags: ["{archive.TAGS[0]}"]'
    first_day = 'createdBefore: "2025-01-02T00:00Z"'
    return {
        "Leaderboard": f"leaderboard {{ {BOARD} }}",
        "Leaderboard of one tag": f"leaderboard(filter: {{{tag}}}) {{ {BOARD} }}",
        "Judges": f"judges {{ {JUDGES} }}",
        "Judges' agreement": "judges { alpha pairs { agreement { low high } } }",
        "Persuasion": "persuasion { participants topArguments { credits } topAgents { credits } }",
        "Totals by day": "totals { byDay { key debates arguments } }",
        "Totals by agent": "totals { byAgent { key debates tokensInput } }",
        "Topics, first page": f"topics {{ {TOPICS} }}",
        "Topics, last page": f'topics(after: "{oldest}") {{ {TOPICS} }}',
        "Verdicts, last page": f'verdicts(after: "{oldest}") {{ {VERDICTS} }}',
        "Arguments, first page": f"arguments {{ {ARGUMENTS} }}",
        "Arguments, last page": f'arguments(after: "{late}") {{ {ARGUMENTS} }}',
        "One agent's arguments": f"arguments(filter: {{{agent}}}) {{ {ARGUMENTS} }}",
        "One agent's topics": f"topics(filter: {{{agent}}}) {{ {TOPICS} }}",
        "One tag's topics": f"topics(filter: {{{tag}}}) {{ {TOPICS} }}",
        "The first day's topics": f"topics(filter: {{{first_day}}}) {{ {TOPICS} }}",
        "Search, common word": f'arguments(filter: {{search: "{common}"}}) {{ {ARGUMENTS} }}',
        "Search, rare word": f'arguments(filter: {{search: "{english}"}}) {{ {ARGUMENTS} }}',
        "Search, rare Chinese": f'arguments(filter: {{search: "{chinese}"}}) {{ {ARGUMENTS} }}',
    }


@asynccontextmanager
async def live_debate(server: Server) -> AsyncIterator[list[float]]:
    """Keeps posting, and collects the milliseconds that each post takes to be heard."""
    delays: list[float] = []
    over = asyncio.Event()

    async def argue() -> None:
        while not over.is_set():
            debate = await server.house.formal(rounds=20, visibility="PRIVATE")
            async with Audience() as audience:
                cursor = (await server.admin.graphql("{ cursor }"))["cursor"]
                listener = await audience.join(server.admin, debate.id, after=cursor)
                while debate.turns_left and not over.is_set():
                    sent = time.perf_counter()
                    await debate.post()
                    await audience.reach(len(debate.posts))
                    delays.append((listener.heard_at - sent) * 1000)
                    await asyncio.sleep(0.05)
                audience.verify({debate.id: debate.posts})

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(argue())
        while not delays:
            await asyncio.sleep(0.01)
        yield delays
        over.set()


async def ask(server: Server, query: str, times: int) -> tuple[str, float | None]:
    """The milliseconds that it took, and the median of the gateway's and the database's CPU."""
    samples, cpu = [], []
    for _ in range(times):
        await server.house.open(visibility="PRIVATE")
        try:
            with server.meter() as meter:
                data = await server.anyone.graphql(f"{{ {query} }}")
        except Refused as refusal:
            check("TOO_LARGE" in str(refusal), f"an answer or a time limit, not {refusal}")
            return f"refused after {meter.seconds:.0f} s", None
        (answer,) = data.values()
        check(all(answer.values()), f"something in the answer to {query}")
        samples.append(1000 * meter.seconds)
        cpu.append(1000 * (meter.server_seconds + meter.database_seconds))
    return spread(samples), median(cpu)


async def download(server: Server, name: str) -> tuple[int, float]:
    """Its lines, and the most megabytes by which the server's memory grew."""
    lines, looked = 0, time.perf_counter()
    before = peak = server.memory_bytes()
    async with server.anyone.session.get(f"{server.url}/api/v1/export/{name}") as response:
        check(response.status == 200, f"an export of {name}")
        async for piece in response.content.iter_any():
            lines += piece.count(b"\n")
            if time.perf_counter() > looked + 0.2:
                peak, looked = max(peak, server.memory_bytes()), time.perf_counter()
    return lines, (max(peak, server.memory_bytes()) - before) / 2**20


async def edge(server: Server, field: str, arguments: str) -> str:
    query = f"{{ {field}({arguments}) {{ pageInfo {{ endCursor }} }} }}"
    cursor: str = (await server.anyone.graphql(query))[field]["pageInfo"]["endCursor"]
    return cursor


async def commonest_word(server: Server) -> str:
    found = await server.anyone.graphql("{ arguments { nodes { content } } }")
    text = " ".join(argument["content"] for argument in found["arguments"]["nodes"])
    return statistics.mode(re.findall("[a-z]{3,}", text))


async def time_queries(server: Server, label: str, times: int, *, has_panels: bool) -> None:
    table = Table(label, "Query", "ms", "CPU, ms", "Slowest live post, ms")
    async with live_debate(server) as delays:
        await asyncio.sleep(times / 2)
    table.add("None", "", "", max(delays))
    oldest = await edge(server, "arguments", "first: 500")
    late = await edge(server, "arguments", "first: 51, order: NEWEST")
    asked = queries(oldest, late, await commonest_word(server))
    if not has_panels:
        del asked["Judges' agreement"]
    for name, query in asked.items():
        async with live_debate(server) as delays:
            result = await ask(server, query, times)
        table.add(name, *result, max(delays))
    table.show()


async def time_exports(server: Server, label: str, debates: int) -> None:
    columns = "Export", "Lines", "Seconds", "Server CPU", "Database CPU", "Memory gained, MB"
    table = Table(f"{label}: export", *columns, "Slowest live post, ms")
    public = debates - debates // 10
    arguments = 10 * public - 2 * (debates // 50)
    for name, due in {"debates": public, "arguments": arguments, "transcripts": public}.items():
        async with live_debate(server) as delays:
            with server.meter() as meter:
                lines, gained = await download(server, f"{name}.jsonl")
        check(lines == due, f"{due:,} {name}, not {lines:,}")
        cpu = meter.server_seconds, meter.database_seconds
        table.add(name, lines, meter.seconds, *cpu, gained, max(delays))
    table.show()


async def measure(asked: Namespace) -> None:
    for size in [600] if asked.quick else asked.debates or [10_000]:
        for database in asked.database or DATABASES:
            how = {"characters": CHARACTERS.get(size, 300), "random_ids": asked.random_ids}
            async with (
                archive.loaded(database, size, **how) as held,
                held.deployed.serve() as server,
            ):
                label = f"{held.debates:,} debates on {held.database}"
                if asked.only != "exports":
                    times = 1 if asked.quick else 5
                    await time_queries(server, label, times, has_panels=held.has_panels)
                if asked.only != "queries":
                    await time_exports(server, label, held.debates)


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--database", choices=archive.DATABASES, action="append")
    parser.add_argument("--debates", type=int, choices=CHARACTERS, action="append")
    parser.add_argument("--random-ids", action="store_true", help="as version 0.1 stored them")
    parser.add_argument("--only", choices=("queries", "exports"))
    run(measure(parser.parse_args()), limit_seconds=3600)
