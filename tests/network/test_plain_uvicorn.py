"""`uvicorn --factory rostra.app:create_app`, with nothing but the environment."""

import json
import re
import sys
from pathlib import Path

import pytest

from tests.network.curl import ANSWER, post_offering_h2c
from tests.owners.browsing import LINK, Browser
from tests.support import ROOT, GatewayProcess, until


@pytest.fixture
def serve(sqlite, stack, tmp_path):
    async def serve(command, **settings):
        gateway = GatewayProcess(sqlite | settings, tmp_path)
        gateway.argv = ["sh", "-c", f"exec {command}"]
        gateway.env["PORT"] = str(gateway.port)
        gateway.env["PATH"] = f"{Path(sys.executable).parent}:{gateway.env['PATH']}"
        return await stack.enter_async_context(gateway)

    return serve


async def test_it_knows_its_address_logs_and_keeps_tokens_out_of_the_access_log(serve, stack):
    gateway = await serve("uvicorn --factory rostra.app:create_app --port $PORT")
    skill = await gateway.http.get("/skill.md", headers={"Host": "elsewhere.example"})
    assert f"{gateway.url}/api/v1" in skill.text

    person = await stack.enter_async_context(Browser(gateway))
    await person.ask_for_link("ada@example.org")
    (record,) = (json.loads(line) for line in gateway.output.splitlines() if LINK.search(line))
    link = LINK.search(record["message"])[0]
    assert (await person.open(link)).status_code == 200
    await until(lambda: "GET /owner/confirm HTTP" in gateway.output)
    assert gateway.output.count(link.partition("=")[2]) == 1  # the record that stands in for mail


async def test_the_documented_command_takes_h2c_and_a_trusted_proxy(serve):
    page = (ROOT / "docs/deploying.md").read_text()
    command = re.search(r"# Serve with uvicorn\n([^`]*)", page)[1]
    gateway = await serve(command, trusted_proxies="127.0.0.1")
    gateway.admin = await gateway.system("admin")
    assert await post_offering_h2c(gateway.port) == ANSWER

    for _ in range(2):
        await gateway.open_topic()
    listed = await gateway.http.get(
        "/api/v1/topics?limit=1", headers={"X-Forwarded-Proto": "https"}
    )
    assert listed.json()["next"].startswith(f"https://127.0.0.1:{gateway.port}/api/v1/topics?")
