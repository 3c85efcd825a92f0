"""Every query, mutation, REST path and command, at a usual size and at ten times that."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.harness import Deployment, Server, Table, check, deployment, median, progress
from benchmarks.wide import reads
from benchmarks.wide.corpus import Corpus
from benchmarks.wide.stopwatch import Stopwatch, offered
from benchmarks.wide.writes import Writes


class Timings(NamedTuple):
    reads: Stopwatch
    repeats: Stopwatch
    writes: Stopwatch
    commands: Stopwatch


async def measure(databases: Sequence[str], quick: bool) -> None:
    sizes, times = ([(14, 16)], 2) if quick else ([(60, 25), (600, 250)], 5)
    columns: dict[str, Timings] = {}
    for database in databases:
        async with deployment(database) as deployed, deployed.serve() as server:
            corpus = Corpus(server.house, await server.house.open())
            for debates, voters in sizes:
                progress(f"Operations on {database}, with {debates} debates")
                await corpus.grow(debates, voters)
                deployed.refresh_statistics()
                timings = columns[f"{database}, {debates}"] = Timings(
                    *(Stopwatch() for _ in range(4))
                )
                await Writes(corpus, timings.writes).time_all(times)
                await reads.time_all(corpus, timings.reads, timings.repeats, times)
                await time_commands(deployed, server, corpus, timings.commands)
            if missing := await offered(server.anyone) - timings.reads.names - timings.writes.names:
                print(f"Not timed on {database}: {', '.join(sorted(missing))}")
    repeated = {"the last, repeated": timings.repeats}
    show("Reads", {name: each.reads for name, each in columns.items()} | repeated)
    show("Writes", {name: each.writes for name, each in columns.items()})
    show("Commands", {name: each.commands for name, each in columns.items()})


def show(kind: str, columns: dict[str, Stopwatch]) -> None:
    table = Table(f"{kind}: median ms, by database and number of debates", kind, *columns)
    for name in next(iter(columns.values())).samples:
        table.add(name, *(median(watch.samples[name]) for watch in columns.values()))
    table.show()


async def time_commands(
    deployed: Deployment, server: Server, corpus: Corpus, watch: Stopwatch
) -> None:
    """Each runs once, beside a running server. Starting Python is included."""

    async def command(name: str, *more: object, shows: str = "") -> None:
        printed = await watch(name, deployed.command(*name.partition(",")[0].split(), *more))
        check(shows in printed, f"{shows} from rostra {name}")

    await command("--help", shows="serve")
    await command("schema", shows="type Topic")
    await command("migrate")
    await command("keys issue-system", "reader", shows="sys_")
    await command("keys issue-agent", "visitor", shows="ada_")
    await command("keys list", shows="visitor")
    await command("keys revoke", "visitor")
    await command("export arguments", shows=corpus.openings[-1])
    file = deployed.folder / "quarter.jsonl"
    await command("export transcripts, a quarter", "--tag", "batch-0", "--output", file)
    into = "--url", server.url, "--key", server.admin.key, "--prefix", f"{len(corpus.debates)}/"
    await command("replay, that quarter", file, *into)
