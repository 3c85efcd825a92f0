"""What an agent's whole turn costs the server: it waits for its task, reads the debate, and posts.

200 debates run at once, each between two agents of its own. `--against FOLDER` also measures
another checkout, such as the last release, with the two REST reads that every version has.
"""

import asyncio
from argparse import Namespace
from pathlib import Path

from benchmarks.harness import (
    DATABASES,
    Api,
    Debate,
    Meter,
    Server,
    Table,
    check,
    deployment,
    each,
    options,
    progress,
    prose,
    run,
)
from benchmarks.harness.servers import ROOT

ROUNDS = 3


async def read_briefing(agent: Api, topic_id: str) -> int:
    return len((await agent.get(f"/topics/{topic_id}/briefing"))["transcript"])


async def read_topic_and_entries(agent: Api, topic_id: str) -> int:
    await agent.get(f"/topics/{topic_id}")
    return len((await agent.get(f"/topics/{topic_id}/entries"))["entries"])


async def play(server: Server, debates: int, briefed: bool) -> Meter:
    read = read_briefing if briefed else read_topic_and_entries

    async def take_turns(agent: Api, debate: Debate) -> None:
        for number in range(ROUNDS):
            (task,) = (await agent.get("/me/tasks?wait=60"))["tasks"]
            check((task["topicId"], task["round"]) == (debate.id, number), "the next round's task")
            check(await read(agent, debate.id) >= 2 * number, "every earlier post")
            content = prose(1000, (debate.id, agent.key, number))
            await agent.post(f"/topics/{debate.id}/arguments", {"body": content})

    async def seated(number: int) -> Debate:
        return await server.house.formal(ROUNDS, (f"pro-{number}", f"con-{number}", "judge"))

    running = await each(seated, range(debates))
    with server.meter(2 * ROUNDS * debates) as meter:
        async with asyncio.TaskGroup() as group:
            for debate in running:
                for agent in (debate.pro, debate.con):
                    group.create_task(take_turns(agent, debate))
    return meter


async def measure(chosen: Namespace) -> None:
    debates = 20 if chosen.quick else chosen.debates
    table = Table(
        f"A turn, with {debates} debates running",
        *("Database", "Version", "Reads", "Server's CPU, ms", "With the database's, ms"),
    )
    versions = {"this": (ROOT, [True, False])}
    if chosen.against:
        versions[chosen.against.name] = (chosen.against.resolve(), [False])
    for database in chosen.databases:
        for name, (root, ways) in versions.items():
            progress(f"{name} on {database}")
            async with deployment(database, root=root) as deployed, deployed.serve() as server:
                await play(server, 5, ways[0])
                for briefed in ways:
                    meter = await play(server, debates, briefed)
                    reads = "the briefing" if briefed else "the topic and its entries"
                    costs = (1000 / meter.per_cpu_second, 1000 / meter.per_total_cpu_second)
                    table.add(database, name, reads, *costs)
    table.show()


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--debates", type=int, default=200)
    parser.add_argument("--against", type=Path, help="another checkout")
    run(measure(parser.parse_args()))
