"""Every operation at two sizes, many kinds of audience, contention, and refusals."""

from argparse import Namespace

from benchmarks.harness import DATABASES, options, run
from benchmarks.wide import audiences, contention, operations, refusals

PARTS = {
    "operations": operations.measure,
    "audiences": audiences.measure,
    "contention": contention.measure,
    "refusals": refusals.measure,
}


async def measure(chosen: Namespace) -> None:
    for part in chosen.parts:
        await PARTS[part](chosen.databases, chosen.quick)


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    run(measure(parser.parse_args()))
