"""Figures, lists, search and export on a large archive, and what they do to live delivery.

The archive is loaded straight into each database: ten arguments a debate, of 1,000 characters at
10,000 debates and 300 at 100,000. Each query is asked by an outsider five times, each time after
a write, so no answer comes from the cache. Meanwhile a debate goes on, and the last column is the
longest that one of its posts took to reach a subscriber. Loading 100,000 takes some minutes.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from benchmarks import archive
from benchmarks.harness import (
    DATABASES,
    Audience,
    Deployment,
    Refused,
    Server,
    Table,
    check,
    deployment,
    options,
    progress,
    run,
    spread,
    timed,
)
from rostra.settings import Settings

CHARACTERS = {10_000: 1000, 100_000: 300}
BOARD = "debates standings { agent { id } rating ratingLow ratingHigh wins losses }"
JUDGES = "verdicts byJudge { judge { id } proShare { low high } longerShare { low high } }"
TOPICS = "nodes { id title status verdict { outcome } }"
ARGUMENTS = "nodes { id content agent { id } }"
VERDICTS = "nodes { outcome judge { id } }"


def queries(oldest: str, late: str) -> dict[str, str]:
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
        "Search, common word": f'arguments(filter: {{search: "night BUS"}}) {{ {ARGUMENTS} }}',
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


async def ask(server: Server, query: str, times: int) -> str:
    samples = []
    for _ in range(times):
        await server.house.open(visibility="PRIVATE")
        start = time.perf_counter()
        try:
            ms, data = await timed(server.anyone.graphql(f"{{ {query} }}"))
        except Refused as refusal:
            check("TOO_LARGE" in str(refusal), f"an answer or a time limit, not {refusal}")
            return f"refused after {time.perf_counter() - start:.0f} s"
        (answer,) = data.values()
        check(all(answer.values()), f"something in the answer to {query}")
        samples.append(ms)
    return spread(samples)


async def download(server: Server, name: str) -> tuple[int, float, float]:
    """Its lines, its seconds, and the most megabytes by which the server's memory grew."""
    lines, start = 0, time.perf_counter()
    before = peak = server.memory_bytes()
    looked = start
    async with server.anyone.session.get(f"{server.url}/api/v1/export/{name}") as response:
        check(response.status == 200, f"an export of {name}")
        async for piece in response.content.iter_any():
            lines += piece.count(b"\n")
            if time.perf_counter() > looked + 0.2:
                peak, looked = max(peak, server.memory_bytes()), time.perf_counter()
    return lines, time.perf_counter() - start, (max(peak, server.memory_bytes()) - before) / 2**20


async def edge(server: Server, field: str, arguments: str) -> str:
    query = f"{{ {field}({arguments}) {{ pageInfo {{ endCursor }} }} }}"
    cursor: str = (await server.anyone.graphql(query))[field]["pageInfo"]["endCursor"]
    return cursor


async def survey(server: Server, label: str, debates: int, times: int) -> None:
    table = Table(label, "Query", "ms", "Slowest live post, ms")
    async with live_debate(server) as delays:
        await asyncio.sleep(times / 2)
    table.add("None", "", max(delays))
    oldest = await edge(server, "arguments", "first: 500")
    late = await edge(server, "arguments", "first: 51, order: NEWEST")
    for name, query in queries(oldest, late).items():
        async with live_debate(server) as delays:
            result = await ask(server, query, times)
        table.add(name, result, max(delays))
    table.show()

    columns = "Export", "Lines", "Seconds", "Memory gained, MB", "Slowest live post, ms"
    table = Table(f"{label}: export", *columns)
    public = debates - debates // 10
    arguments = 10 * public - 2 * (debates // 50)
    for name, due in {"debates": public, "arguments": arguments, "transcripts": public}.items():
        async with live_debate(server) as delays:
            lines, seconds, gained = await download(server, f"{name}.jsonl")
        check(lines == due, f"{due:,} {name}, not {lines:,}")
        table.add(name, lines, seconds, gained, max(delays))
    table.show()


def settings_of(deployed: Deployment) -> Settings:
    variables = deployed.environment
    return Settings(
        data_dir=variables["ROSTRA_DATA_DIR"], database_url=variables.get("ROSTRA_DATABASE_URL")
    )


async def measure(databases: list[str], sizes: list[int], times: int, random_ids: bool) -> None:
    for debates in sizes:
        for database in databases:
            label = f"{debates:,} debates on {database}"
            async with deployment(database) as deployed:
                progress(f"Loading {label}")
                characters = CHARACTERS.get(debates, 300)
                await asyncio.to_thread(
                    archive.fill, settings_of(deployed), debates, characters, random_ids=random_ids
                )
                async with deployed.serve() as server:
                    await survey(server, label, debates, times)


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--database", choices=DATABASES, action="append")
    parser.add_argument("--debates", type=int, choices=CHARACTERS, action="append")
    parser.add_argument("--random-ids", action="store_true", help="as version 0.1 stored them")
    asked = parser.parse_args()
    sizes = [600] if asked.quick else asked.debates or [10_000]
    benchmark = measure(
        asked.database or list(DATABASES), sizes, 1 if asked.quick else 5, asked.random_ids
    )
    run(benchmark, limit_seconds=3600)
