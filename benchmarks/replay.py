"""`rostra replay` of results with no text, into a gateway with its default rate limits.

The goal is 100 results a second, counting the command's start. The second run finds them played.
"""

import random

from benchmarks.harness import DATABASES, Table, check, deployment, options, progress, run

MODELS, JUDGES = 60, 120


def results(count: int) -> str:
    chance = random.Random(1)
    rows = ["model_a,model_b,winner,judge"]
    for _ in range(count):
        a, b = chance.sample(range(MODELS), 2)
        winner = chance.choice(["model_a", "model_b", "tie"])
        rows.append(f"model-{a},model-{b},{winner},judge-{chance.randrange(JUDGES)}")
    return "\n".join(rows)


async def measure(count: int, databases: list[str]) -> None:
    table = Table(
        f"Replaying {count:,} results",
        *("Database", "Run", "Results a second", "Results a CPU-second of the server"),
    )
    for database in databases:
        progress(f"replaying into {database}")
        async with deployment(database) as deployed, deployed.serve(rate_limits="on") as server:
            path = deployed.folder / "results.csv"
            path.write_text(results(count))
            for name, played in (("first", count), ("second", 0)):
                with server.meter(count) as meter:
                    said = await deployed.command(
                        "replay", path, "--url", server.url, "--key", server.admin.key
                    )
                check(f"0 posts and {played:,} verdicts" in said, f"{played} results to be played")
                table.add(database, name, meter.per_second, meter.per_cpu_second)
    table.show()


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--database", choices=DATABASES)
    chosen = parser.parse_args()
    run(
        measure(
            400 if chosen.quick else 3000, [chosen.database] if chosen.database else [*DATABASES]
        )
    )
