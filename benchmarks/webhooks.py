"""Webhooks: the time from a post to its receiver, and deliveries a second over 100 webhooks.

The receiver is on loopback, in this process. Twenty more webhooks point at a path that never
answers, and must slow nothing.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from standardwebhooks import Webhook

from benchmarks.harness import (
    DATABASES,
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
from benchmarks.harness.audience import SELECTION
from tests.support import free_port

CREATE = "mutation ($input: WebhookInput!) { createWebhook(input: $input) { secret } }"
POSTS = f"subscription ($topic: ID) {{ argumentPosted(topicId: $topic) {{ {SELECTION} }} }}"
WEBHOOKS, HANGING = 100, 20


class Receiver:
    def __init__(self) -> None:
        self.port = free_port()
        self.secrets: dict[str, Webhook] = {}
        self.heard: dict[str, list[str]] = defaultdict(list)
        self._arrivals = asyncio.Semaphore(0)

    async def answer(self, request: web.BaseRequest) -> web.Response:
        body = await request.read()
        if request.path.startswith("/hanging"):
            await asyncio.Future()
        result = self.secrets[request.path].verify(body, dict(request.headers))
        self.heard[request.path].append(result["data"]["argumentPosted"]["id"])
        self._arrivals.release()
        return web.Response(status=204)

    async def hook(self, server: Server, path: str, topic: str | None) -> None:
        url = f"http://127.0.0.1:{self.port}{path}"
        hook = {"url": url, "subscription": POSTS, "variables": {"topic": topic}}
        issued = (await server.admin.graphql(CREATE, input=hook))["createWebhook"]
        self.secrets[path] = Webhook(issued["secret"])

    async def receive(self, count: int) -> None:
        for _ in range(count):
            await self._arrivals.acquire()


@asynccontextmanager
async def receiving() -> AsyncIterator[Receiver]:
    receiver = Receiver()
    server = web.Server(receiver.answer, handler_cancellation=True, access_log=None)
    runner = web.ServerRunner(server, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", receiver.port, backlog=1024).start()
    try:
        yield receiver
    finally:
        await runner.cleanup()


async def measure(quick: bool) -> None:
    table = Table(
        f"{WEBHOOKS} webhooks, beside {HANGING} whose receivers hang",
        "Database",
        "From sending a post to its receiver: median, ms",
        "99th percentile",
        "Deliveries a second",
        "Per CPU-second",
    )
    for database in DATABASES:
        progress(f"Webhooks on {database}")
        async with (
            receiving() as receiver,
            rostra(database, webhook_networks="127.0.0.1") as server,
        ):
            await each(lambda n: receiver.hook(server, f"/hanging/{n}", None), range(HANGING))
            delays = await latencies(server, receiver, rounds=1 if quick else 2)
            rates = await throughput(server, receiver, rounds=5 if quick else 20)
            table.add(database, median(delays), percentile(delays, 99), *rates)
    table.show()


async def latencies(server: Server, receiver: Receiver, rounds: int) -> list[float]:
    """Each webhook follows a debate of its own. The time includes the write."""
    debates: list[Debate] = await each(server.house.formal, [rounds] * WEBHOOKS)
    await each(lambda debate: receiver.hook(server, f"/{debate.id}", debate.id), debates)
    await server.settle()
    delays = []
    for debate in debates * 2 * rounds:
        began = time.perf_counter()
        await asyncio.gather(debate.post(), receiver.receive(1))
        delays.append((time.perf_counter() - began) * 1000)
    for debate in debates:
        check(receiver.heard[f"/{debate.id}"] == list(debate.posts), "every post once, in order")
    return delays


async def throughput(server: Server, receiver: Receiver, rounds: int) -> tuple[float, float]:
    """All follow one debate, which is played as fast as it can be."""
    debate, paths = await server.house.formal(rounds), [f"/all/{n}" for n in range(WEBHOOKS)]
    await each(lambda path: receiver.hook(server, path, debate.id), paths)
    await server.settle()
    with server.meter(debate.turns_left * WEBHOOKS) as meter:
        await asyncio.gather(debate.play(), receiver.receive(meter.done))
    for path in paths:
        check(receiver.heard[path] == list(debate.posts), "every post once, in order")
    return meter.per_second, meter.per_cpu_second


if __name__ == "__main__":
    run(measure(options(__doc__).parse_args().quick), limit_seconds=300)
