"""The application needs nothing of its server but ASGI."""

import json
import sys

import pytest

from tests.delivery.test_slow_readers import HEAVY, flood
from tests.support import GatewayProcess, refused, until
from tests.support.streams import (
    POSTS,
    SOCKETS,
    TRANSPORTS,
    Interrupted,
    subscribe,
    subscribers_are,
)


async def test_every_transport_works_and_ends_at_a_shutdown(sqlite, stack, tmp_path):
    gateway = GatewayProcess(sqlite, tmp_path)
    factory = ["uvicorn", "--factory", "rostra.app:create_app", "--port", str(gateway.port)]
    gateway.argv = [sys.executable, "-m", *factory]
    await stack.enter_async_context(gateway)
    gateway.admin = gateway.client(sqlite.admin_key)

    async def open_all(query):
        streams = [subscribe(gateway.admin, query, transport) for transport in TRANSPORTS]
        return [await stack.enter_async_context(stream) for stream in streams]

    brisk, paused = await open_all(POSTS), await open_all(HEAVY)
    await until(subscribers_are(gateway, 8))
    posts = await flood(gateway)
    for stream in brisk + paused:
        assert await stream.ids(len(posts)) == posts

    async with subscribe(gateway.anyone, POSTS, after="yesterday") as mistaken:
        with refused("BAD_INPUT", "after"):
            await mistaken.next()
    async with gateway.anyone.socket() as socket:
        await socket.send(json.dumps({"type": "subscribe", "id": "1"}))
        await socket.wait_closed()
        assert socket.close_code == 4401

    await gateway.stop()
    for transport, stream in zip(TRANSPORTS, brisk, strict=True):
        with pytest.raises(Interrupted) as ended:
            await stream.next()
        assert ended.value.close_code == (1012 if transport in SOCKETS else None)
    assert "Application shutdown complete" in gateway.output
    assert "ERROR" not in gateway.output
