"""Every operation, page and command, at a usual size and at ten times that."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.harness import Deployment, Server, Table, check, deployment, progress
from benchmarks.wide import owners, reads
from benchmarks.wide.corpus import Corpus
from benchmarks.wide.stopwatch import Stopwatch, offered
from benchmarks.wide.writes import Writes
from tests.owners.browsing import Mailbox

WORST = 12


class Timings(NamedTuple):
    operations: Stopwatch
    repeats: Stopwatch


async def measure(databases: Sequence[str], quick: bool) -> None:
    sizes, times = ([(14, 16), (21, 18)], 1) if quick else ([(60, 25), (600, 250)], 5)
    for database in databases:
        async with (
            Mailbox() as mailbox,
            deployment(database) as deployed,
            deployed.serve(smtp_url=mailbox.url, webhook_networks="127.0.0.1/32") as server,
        ):
            corpus, timings = Corpus(server.house, await server.house.open()), []
            for debates, voters in sizes:
                progress(f"Operations on {database}, with {debates} debates")
                await corpus.grow(debates, voters)
                deployed.refresh_statistics()
                watch, repeats = Stopwatch(server), Stopwatch(server)
                # Each webhook is deleted before its first event, so nothing is posted to this.
                await Writes(corpus, watch, receiver=f"{server.url}/healthz").time_all(times)
                await reads.time_all(corpus, watch, repeats, times)
                for _ in range(times):
                    await owners.time_all(server, corpus, mailbox, watch)
                await time_commands(deployed, server, corpus, watch, every=not timings)
                timings.append(Timings(watch, repeats))
            names = await offered(server.admin, corpus.debates[0].pro)
        show(f"{database}, with {sizes[0][0]} and {sizes[1][0]} debates", *timings)
        missing = sorted(names - timings[-1].operations.names)
        check(not missing, f"every operation to be timed, but these are not: {missing}")


def show(title: str, usual: Timings, large: Timings) -> None:
    small, big, repeats = usual.operations.medians, large.operations.medians, large.repeats.medians
    columns = "ms", "CPU ms", "Large, ms", "Large, CPU ms", "CPU grows by", "Large, repeated, ms"

    def table(heading: str, names: Sequence[str]) -> None:
        rows = Table(f"{heading} on {title}", "Median", *columns)
        for name in names:
            grown = (*big[name], big[name].cpu / small[name].cpu) if name in big else (None,) * 3
            rows.add(name, *small[name], *grown, repeats[name].wall if name in repeats else None)
        rows.show()

    table("Operations", list(small))
    by_growth = sorted(big, key=lambda name: small[name].cpu - big[name].cpu)
    table("Those whose CPU time grows most", by_growth[:WORST])


async def time_commands(
    deployed: Deployment, server: Server, corpus: Corpus, watch: Stopwatch, *, every: bool
) -> None:
    """Each runs once, beside a running server. Starting Python is included."""

    async def command(name: str, *more: object, shows: str = "") -> None:
        words = name.partition(",")[0].split()
        printed = await watch(f"rostra {name}", deployed.command(*words, *more))
        check(shows in printed, f"{shows} from rostra {name}")

    if every:  # these read no debates, so one size is enough
        await command("--help", shows="serve")
        await command("schema", shows="type Topic")
        await command("migrate")
        await command("keys issue-system", "reader", shows="sys_")
        await command("keys issue-agent", "visitor", shows="ada_")
        await command("keys revoke", "visitor")
    await command("keys list", shows="visitor")
    await command("export arguments", shows=corpus.openings[-1])
    file = deployed.folder / "slice.jsonl"
    await command("export transcripts, a twelfth", "--tag", "slice-0", "--output", file)
    into = "--url", server.url, "--key", server.admin.key, "--prefix", f"{len(corpus.debates)}/"
    await command("replay, that twelfth", file, *into)
