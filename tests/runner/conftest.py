import asyncio
import json
import os
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest

from rostra.runner import model, plans, tournament
from rostra.runner.gateways import RemoteGateway
from tests.runner.endpoint import Endpoint
from tests.support.gateways import environment

TOPICS = """{ topics(first: 1000) { nodes {
  id title status visibility tags speakingOrder context debaterContext expectedOutcome
  camps { agents { nodes { id model } } }
  arguments { nodes { camp content tokensInput tokensOutput } }
  ballots { judge { id } outcome value rationale tokensInput tokensOutput }
} } }"""


@pytest.fixture
async def endpoint(monkeypatch):
    """It is also the default endpoint, so that no test can reach a real one."""
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    async with Endpoint() as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        monkeypatch.setattr(model, "RETRY_DELAYS", (0.01, 0.01, 0.01))
        yield endpoint


@pytest.fixture
def plan(tmp_path, endpoint):
    """Write a plan. `each` is for every model's table, and `models` for some."""

    def plan(each=None, models=None, **given):
        top = {"name": "winter", "motions": ["Make buses free"], "rounds": 1}
        top |= {"debaters": ["weak-1", "strong-9"], "judges": ["referee"]} | given
        lines = [f"{key} = {toml(value)}" for key, value in top.items()]
        for name in dict.fromkeys([*top["debaters"], *top["judges"]]):
            table = {"url": endpoint.url} | (each or {}) | (models or {}).get(name, {})
            lines += [f'[models."{name}"]', *(f"{k} = {toml(v)}" for k, v in table.items())]
        path = tmp_path / "plan.toml"
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    return plan


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


@pytest.fixture
def hold(sqlite_gateway, capsys):
    """Hold a tournament in this process, which spares each test the imports."""

    async def hold(path, as_json=True, key=None):
        gateway = RemoteGateway(sqlite_gateway.url, key or sqlite_gateway.admin.key)
        ok = await tournament.hold(plans.read(path), gateway, as_json=as_json)
        out, err = capsys.readouterr()
        return SimpleNamespace(ok=ok, out=out, err=err, table=as_json and json.loads(out))

    return hold


@pytest.fixture
def start(stack, endpoint):
    """Start the command as a child, which `finish` waits for."""

    async def start(*arguments, program=("-m", "rostra"), **settings):
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, *program, *map(str, arguments)),
            env=environment(settings),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )

        async def end():
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate()

        stack.push_async_callback(end)
        return child

    return start


async def finish(child):
    out, err = (text.decode() for text in await child.communicate())
    assert "Traceback" not in err, err
    return SimpleNamespace(status=child.returncode, out=out, err=err)


async def topics(gateway):
    return (await gateway.admin.one(TOPICS))["nodes"][::-1]


def seats(topic):
    return [agent["id"] for camp in topic["camps"] for agent in camp["agents"]["nodes"]]
