"""The README's commands, run as written but for the port."""

import asyncio
import json
import os
import re
import signal
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from tests.support import ROOT, free_port, need_program, prose, until

*_, FOLLOW, OWN = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)


@asynccontextmanager
async def shell(script, port, folder):
    need_program("curl")
    process = await asyncio.create_subprocess_exec(
        *("sh", "-euc", script.replace(":8000", f":{port}")),
        env={"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        cwd=folder,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    try:
        yield process.stdout
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.communicate()


async def test_curl_follows_every_argument(sqlite_gateway, tmp_path):
    topic, agent = await sqlite_gateway.open_topic(), await sqlite_gateway.agent("heron")
    async with shell(FOLLOW, sqlite_gateway.port, tmp_path) as output:
        await until(lambda: len(sqlite_gateway.app.gateway.hub))
        await agent.argue(topic, prose(), camp="CON")
        await output.readuntil(b"data: ")
        posted = json.loads(await output.readline())["data"]["argumentPosted"]
    assert (posted["agent"], posted["camp"]) == ({"name": "heron"}, "CON")


async def test_a_gateway_of_your_own_takes_a_topic(tmp_path):
    port = free_port()
    script = OWN.partition("activate")[2].replace("serve", f"serve --port {port}")
    async with shell(script, port, tmp_path) as output:
        assert json.loads(await output.readuntil(b"}}}"))["data"]["createOpenTopic"]["id"]
