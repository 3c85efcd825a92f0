"""What MCP costs: loading its library at the first request, and a turn beside one over REST.

A turn is to get the task with its briefing, and to post 1,000 characters.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from benchmarks.harness import Api, Server, Table, options, prose, rostra, run, spread, timed
from benchmarks.harness.tools import call_tool

Turn = Callable[[Api, str], Awaitable[None]]


async def over_mcp(handshake: bool, agent: Api, text: str) -> None:
    call = partial(call_tool, agent, handshake=handshake)
    task = (await call("next_task"))["task"]
    await call("post_argument", topic_id=task["topic_id"], content=text)


async def over_rest(agent: Api, text: str) -> None:
    topic = (await agent.get("/me/tasks"))["tasks"][0]["topicId"]
    await agent.get(f"/topics/{topic}/briefing")
    await agent.post(f"/topics/{topic}/arguments", {"body": text})


async def first_request(server: Server) -> None:
    before, waits = server.memory_bytes(), []
    loading = asyncio.create_task(timed(call_tool(server.admin, "list_topics")))
    while not loading.done():
        waits.append((await timed(server.anyone.graphql("{ cursor }")))[0])
        await asyncio.sleep(0.01)
    table = Table("The first request", "ms", "Slowest other request, ms", "Memory gained, MB")
    table.add(loading.result()[0], max(waits), (server.memory_bytes() - before) / 2**20)
    table.show()


async def measure(debates: int) -> None:
    turns: dict[str, Turn] = {
        "REST": over_rest,
        "MCP, stateless": partial(over_mcp, False),
        "MCP, handshake": partial(over_mcp, True),
    }
    async with rostra() as server:
        await server.anyone.graphql("{ cursor }")
        await first_request(server)
        spent: dict[str, list[float]] = {name: [] for name in turns}
        for number in range(debates):
            for name, turn in turns.items():
                debate = await server.house.formal(rounds=5)
                with server.meter() as meter:
                    for agent in (debate.pro, debate.con) * debate.rounds:
                        await turn(agent, prose(1000, number))
                spent[name].append(1000 * meter.server_seconds / (2 * debate.rounds))
    table = Table("A turn, on SQLite", "Through", "Server CPU, ms")
    for name, samples in spent.items():
        table.add(name, spread(samples))
    table.show()


if __name__ == "__main__":
    run(measure(2 if options(__doc__).parse_args().quick else 15))
