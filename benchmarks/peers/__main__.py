"""Rostra against Mercurius and plain Strawberry: reads, idle memory and posts."""

from argparse import Namespace
from contextlib import AsyncExitStack, aclosing

from benchmarks.harness import (
    Meter,
    Table,
    deployment,
    figure,
    median,
    options,
    progress,
    run,
    spread,
)
from benchmarks.peers.contenders import CONTENDERS, Contender
from benchmarks.peers.work import WORK, Work

Results = dict[str, list[Meter | float]]


async def compare(chosen: Namespace) -> None:
    runs = chosen.runs or (1 if chosen.quick else 3)
    works = {name: WORK[name](runs, chosen.quick) for name in chosen.rows}
    async with deployment("mariadb") as deployed:
        progress("Writing the debates")
        async with deployed.serve() as organizer:
            for work in works.values():
                await work.prepare(organizer.house)
        deployed.refresh_statistics()
        contenders = {name: CONTENDERS[name](deployed) for name in chosen.servers}
        results = {name: await take_turns(name, work, contenders) for name, work in works.items()}
    show_headlines(works, results, chosen)
    show_details(results)


async def take_turns(row: str, work: Work, contenders: dict[str, Contender]) -> Results:
    """The servers alternate, run by run, so that a busy minute costs them all alike."""
    results: Results = {name: [] for name in contenders}
    async with AsyncExitStack() as stack:
        runs = {
            name: await stack.enter_async_context(aclosing(work.measure(contender)))
            for name, contender in contenders.items()
        }
        for _ in range(work.runs):
            for name, remaining in runs.items():
                if (result := await anext(remaining, None)) is not None:
                    results[name].append(result)
                    progress(f"{row}, {name}: {figure(headline(result))} {work.unit}")
    return results


def headline(result: Meter | float) -> float:
    return result.per_cpu_second if isinstance(result, Meter) else result


def show_headlines(works: dict[str, Work], results: dict[str, Results], chosen: Namespace) -> None:
    table = Table(
        "A tenth of the stated sizes" if chosen.quick else "Median (lowest to highest)",
        "Work",
        "Unit",
        *map(str.title, chosen.servers),
        "Rostra ÷ Mercurius",
        "Target",
    )
    for row, work in works.items():
        figures = {name: [headline(r) for r in runs] for name, runs in results[row].items()}
        ratio = None
        if {"rostra", "mercurius"} <= figures.keys():
            ratio = median(figures["rostra"]) / median(figures["mercurius"])
        table.add(work.title, work.unit, *map(spread, figures.values()), ratio, work.target)
    table.show()


def show_details(results: dict[str, Results]) -> None:
    table = Table(
        "The same runs by other clocks",
        "Work",
        "Server",
        "Per CPU-second of the server",
        "MariaDB's CPU for each, µs",
        "Per second",
    )
    for row, servers in results.items():
        for name, runs in servers.items():
            if meters := [meter for meter in runs if isinstance(meter, Meter)]:
                table.add(
                    row,
                    name.title(),
                    median(meter.per_cpu_second for meter in meters),
                    median(1e6 * meter.database_seconds / meter.done for meter in meters),
                    median(meter.per_second for meter in meters),
                )
    table.show()


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--rows", nargs="+", choices=WORK, default=list(WORK))
    parser.add_argument("--servers", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    parser.add_argument("--runs", type=int, help="runs of each server at each row (default 3)")
    run(compare(parser.parse_args()))
