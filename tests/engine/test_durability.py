import asyncio
from contextlib import suppress

import httpx

from tests.support import prose, until
from tests.support.apis import Rest


async def test_kill_9_loses_nothing_that_was_acknowledged(storage, spawn):
    gateway, rest, acknowledged = await spawn(storage), Rest(), {}
    start, topic = await gateway.anyone.cursor(), await gateway.open_topic()

    async def keep_posting():
        with suppress(httpx.TransportError):
            while True:
                entry = await rest.open(await gateway.agent(), topic, body=prose())
                acknowledged[entry["id"]] = entry

    writers = [asyncio.create_task(keep_posting()) for _ in range(6)]
    await until(lambda: len(acknowledged) >= 40)
    await gateway.kill()
    await asyncio.gather(*writers)
    await gateway.start()

    stored = (await rest.entries(gateway.anyone, topic, limit=1000))["entries"]
    assert acknowledged.items() <= {entry["id"]: entry for entry in stored}.items()
    query = "subscription ($after: String) { argumentPosted(after: $after) { id } }"
    async with gateway.anyone.subscribe(query, after=start) as feed:
        stored.append(await rest.open(await gateway.agent(), topic))
        assert await feed.take(len(stored)) == [{"id": entry["id"]} for entry in stored]
