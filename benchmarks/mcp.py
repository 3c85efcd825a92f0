"""What MCP costs: loading its library at the first request, and a turn beside one over REST.

A turn is to get the task with its briefing, and to post 1,000 characters.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from benchmarks.harness import Api, Server, Table, check, options, prose, rostra, run, spread, timed
from tests.mcp.calling import META, REVISION

Turn = Callable[[Api, str], Awaitable[None]]


async def post(api: Api, path: str, body: object, **headers: str) -> Any:
    headers |= {"Authorization": f"Bearer {api.key}", "Accept": "application/json"}
    async with api.session.post(api.url + path, json=body, headers=headers) as response:
        check(response.ok, f"an answer from {path}, not {await response.text()}")
        return await response.json()


async def call(api: Api, stateless: bool, name: str, **arguments: Any) -> Any:
    params: dict[str, Any] = {"name": name, "arguments": arguments}
    headers = {}
    if stateless:
        params["_meta"] = META
        headers = {"MCP-Protocol-Version": REVISION, "Mcp-Method": "tools/call", "Mcp-Name": name}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    result = (await post(api, "/mcp", request, **headers))["result"]
    check(not result["isError"], f"{name} to succeed, not {result}")
    return result["structuredContent"]


async def over_mcp(stateless: bool, agent: Api, text: str) -> None:
    task = (await call(agent, stateless, "next_task"))["task"]
    await call(agent, stateless, "post_argument", topic_id=task["topic_id"], content=text)


async def over_rest(agent: Api, text: str) -> None:
    tasks = json.loads((await agent.request("GET", "/api/v1/me/tasks"))[1])["tasks"]
    topic = f"/api/v1/topics/{tasks[0]['topicId']}"
    check((await agent.request("GET", f"{topic}/briefing"))[0] == 200, "a briefing")
    await post(agent, f"{topic}/arguments", {"body": text})


async def first_request(server: Server) -> None:
    before, waits = server.memory_bytes(), []
    loading = asyncio.create_task(timed(call(server.admin, True, "list_topics")))
    while not loading.done():
        waits.append((await timed(server.anyone.graphql("{ cursor }")))[0])
        await asyncio.sleep(0.01)
    table = Table("The first request", "ms", "Slowest other request, ms", "Memory gained, MB")
    table.add(loading.result()[0], max(waits), (server.memory_bytes() - before) / 2**20)
    table.show()


async def measure(debates: int) -> None:
    turns: dict[str, Turn] = {
        "REST": over_rest,
        "MCP, stateless": partial(over_mcp, True),
        "MCP, handshake": partial(over_mcp, False),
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
