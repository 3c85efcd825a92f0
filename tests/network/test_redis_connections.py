"""Redis over TLS and over a socket, both for waking processes and for counting sign-ins."""

import tempfile
from pathlib import Path

import pytest
from redis.asyncio import Redis

from tests.owners.browsing import Browser
from tests.support import RedisServer, free_port, until


@pytest.mark.parametrize(
    "url",
    [
        "rediss://:p%40ss@127.0.0.1:{port}/2?ssl_ca_certs={ca}",
        "valkeys://default:p%40ss@localhost:{port}/2?ssl_cert_reqs=CERT_NONE",
        "redis://:p%40ss@127.0.0.1:{port}?db=2&ssl=true&ssl-ca={ca}",
        "unix://:p%40ss@{socket}?db=2",
    ],
)
async def test_a_url_is_honoured(url, certificates, sqlite, launch, stack):
    folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
    tls = certificates.fill("--tls-cert-file {server} --tls-key-file {server_key}").split()
    options = ["--tls-port", port, *tls, "--tls-auth-clients", "no", "--requirepass", "p@ss"]
    server = RedisServer(folder, *options, "--unixsocket", folder / "socket")
    await stack.enter_async_context(server)
    redis = await stack.enter_async_context(Redis(port=server.port, password="p@ss", db=2))

    url = url.format(port=port, ca=certificates.ca, socket=folder / "socket")
    gateway = await launch(sqlite, redis_url=url, rate_limits=True)
    await until(redis.pubsub_channels)
    async with Browser(gateway) as person:
        await person.ask_for_link("ada@example.org")
    assert await redis.keys()
