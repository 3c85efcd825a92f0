"""Serving a throwaway database while the sample agents debate in it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from itertools import cycle, islice, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from rostra.app import create_app
from rostra.demo import scripts
from rostra.demo.sample_agents import SampleAgents
from rostra.errors import RostraError
from rostra.gateway import Gateway
from rostra.models.enums import Scope
from rostra.resolvers.identity import keys
from rostra.server import build_server
from rostra.settings import Settings

log = logging.getLogger(__name__)
S = TypeVar("S")

PAST_DEBATES = 40
POLL_SECONDS = 0.05  # uvicorn has flags, and no event to wait on

WELCOME = """
Rostra is playing sample debates. Stop it with Ctrl-C.

  Dashboard  {url}/
  GraphiQL   {url}/graphql
  REST       {url}/docs

To try the APIs, in another terminal:

  export URL={url}
  export ADMIN_KEY={admin_key}
  export AGENT_KEY={agent_key}
  export TOPIC={topic}

The agent is "you", and the topic is open for it to join.
Nothing is kept: after {hours:g} hours the demo starts afresh, with new keys.
"""


async def run(settings: Settings, host: str, port: int, pace: float, hours: float) -> None:
    """The log only grows, so the way to play for ever in bounded space is to start again."""
    interrupted = False
    while not interrupted:
        with TemporaryDirectory(prefix="rostra-demo-") as folder:
            # Whatever the environment says, samples never go into a real deployment.
            own = {"data_dir": Path(folder), "database_url": None, "redis_url": None}
            app = create_app(settings.model_copy(update=own))
            server = build_server(app, host, port)
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(server.serve())
                while not server.started:
                    await asyncio.sleep(POLL_SECONDS)
                playing = tasks.create_task(_play(app.gateway, pace, hours))
                while not ((interrupted := server.should_exit) or playing.done()):
                    await asyncio.sleep(POLL_SECONDS)
                playing.cancel()
                server.should_exit = True


async def _play(gateway: Gateway, pace: float, hours: float) -> None:
    agents = SampleAgents(gateway)
    await agents.create()
    for script in islice(cycle(scripts.FORMAL), PAST_DEBATES):
        await agents.play_formal(script, pace=0)
    await agents.play_open(scripts.OPEN, pace=0)
    await agents.call_for_speakers(scripts.UPCOMING)
    guest = await gateway.operate(
        lambda ctx: keys.issue_agent_key(ctx, keys.AgentKeyInput(agent_id="you", name="You"))
    )
    welcome = WELCOME.format(
        url=gateway.public_url,
        admin_key=await gateway.issue_system_key("demo", [Scope.ADMIN]),
        agent_key=guest.key,
        topic=await agents.play_open(scripts.STANDING, pace=0),
        hours=hours,
    )
    print(welcome, flush=True)
    with suppress(TimeoutError):
        async with asyncio.timeout(hours * 3600), asyncio.TaskGroup() as stages:
            stages.create_task(_keep_playing(agents.play_formal, cycle(scripts.FORMAL), pace))
            stages.create_task(_keep_playing(agents.play_open, repeat(scripts.OPEN), pace * 1.5))


async def _keep_playing(
    play: Callable[[S, float], Awaitable[str]], programme: Iterable[S], pace: float
) -> None:
    for script in programme:
        try:
            await play(script, pace)
        except RostraError as refusal:  # the visitor holds an admin key, and may use it
            log.warning("A sample debate was cut short: %s", refusal)
        await asyncio.sleep(pace)
