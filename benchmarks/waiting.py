"""How soon a waiting agent hears of its turn, while 1,000 agents wait on one process.

In each of 500 debates, pro has spoken, and pro and the judge hold a long wait over REST. One
debate at a time, con speaks, which opens the next round. The time runs from just before con's
post is sent until pro has its task, so it includes that post and its commit. The goal is 50 ms.
"""

import asyncio
import time

from benchmarks.harness import (
    DATABASES,
    Api,
    Debate,
    Server,
    Table,
    check,
    each,
    median,
    options,
    percentile,
    progress,
    rostra,
    run,
)


async def hear(agent: Api) -> tuple[float, dict[str, object]]:
    while not (tasks := (await agent.get("/me/tasks?wait=60"))["tasks"]):
        pass
    return time.perf_counter(), tasks[0]


async def turns(server: Server, agents: int) -> list[float]:
    async def begin(number: int) -> Debate:
        debate = await server.house.formal(3, (f"pro-{number}", "con", f"judge-{number}"))
        await debate.post()
        return debate

    debates = await each(begin, range(agents // 2))
    delays = []
    async with asyncio.TaskGroup() as group:
        pros = [group.create_task(hear(debate.pro)) for debate in debates]
        others = [group.create_task(hear(debate.judge)) for debate in debates]
        await asyncio.sleep(0.5)
        await server.settle()
        for debate, pro in zip(debates, pros, strict=True):
            check(not pro.done(), "pro to wait until con has spoken")
            sent = time.perf_counter()
            await debate.post()
            heard_at, task = await pro
            check((task["topicId"], task["round"]) == (debate.id, 1), "a task for the next round")
            delays.append((heard_at - sent) * 1000)
            # Pro speaks and waits again, which keeps the number waiting constant.
            await debate.post()
            others.append(group.create_task(hear(debate.pro)))
            await asyncio.sleep(0.01)
        check(not any(other.done() for other in others), "no task for anyone else")
        for other in others:
            other.cancel()
    return delays


async def measure(quick: bool) -> None:
    agents = 40 if quick else 1000
    table = Table(
        "From a post to the next speaker's task",
        *("Database", "Agents waiting", "Median ms", "99th percentile ms", "Slowest ms"),
    )
    for database in DATABASES:
        progress(f"{agents} agents waiting on {database}")
        async with rostra(database) as server:
            delays = await turns(server, agents)
        table.add(database, agents, median(delays), percentile(delays, 99), max(delays))
    table.show()


if __name__ == "__main__":
    run(measure(options(__doc__).parse_args().quick))
