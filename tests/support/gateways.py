"""A running gateway: in the test's own event loop, or as `rostra serve` in a child process."""

import asyncio
import itertools
import os
import subprocess
import sys
from functools import partial

import httpx

from tests.support.client import Client
from tests.support.processes import Process, free_port, until

PEPPER = "a pepper that only the tests use, and long enough"

_serial = itertools.count(1)


def environment(settings):
    """This process's environment, with these settings as the only ones for Rostra."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("ROSTRA_")}
    for name, value in settings.items():
        if isinstance(value, bool):
            value = "on" if value else "off"
        if value is not None:
            env[f"ROSTRA_{name.upper()}"] = str(value)
    return env


async def rostra(*arguments, **settings):
    """Run the command to its end, and return a CompletedProcess with text output."""
    command = [sys.executable, "-m", "rostra", *map(str, arguments)]
    return await asyncio.to_thread(
        subprocess.run, command, env=environment(settings), capture_output=True, text=True
    )


class Served:
    """Callers and topics for whatever serves on `port`."""

    def __init__(self, port, settings):
        self.port, self.settings = port, settings
        self.url = f"http://127.0.0.1:{port}"
        # Plain HTTP only, and loading the certificate store would cost more than most tests.
        self.http = httpx.AsyncClient(base_url=self.url, timeout=30, trust_env=False, verify=False)
        self.anyone = Client(self.http)
        self.admin = None

    def client(self, caller):
        """A client of this gateway, from a key or from another gateway's client."""
        if isinstance(caller, Client):
            return Client(self.http, caller.key, caller.id)
        return Client(self.http, caller)

    async def system(self, *scopes, name=None):
        """A new system key's client. Scopes are named in any letter case."""
        name = name or f"system-{next(_serial)}"
        key = await self.issue_system_key(name, [scope.lower() for scope in scopes or ["read"]])
        return Client(self.http, key, name)

    async def agent(self, agent_id=None, name=None):
        """A house agent's client. Asking again for the same id replaces its key."""
        agent_id = agent_id or f"agent-{next(_serial)}"
        issued = await self.admin.one(
            "mutation ($id: ID!, $name: String) {issueAgentKey(agentId: $id, name: $name) {key}}",
            id=agent_id,
            name=name,
        )
        return Client(self.http, issued["key"], agent_id)

    async def agents(self, count):
        return [await self.agent() for _ in range(count)]

    async def formal_topic(self, pro=None, con=None, judge=None, *panel, **fields):
        """A formal topic's id: public unless told, and seated if given three agents or more."""
        if pro:
            fields["seats"] = {"pro": pro.id, "con": con.id, "judge": judge.id}
            fields["seats"]["panel"] = [each.id for each in panel]
        return await self._create("Formal", fields)

    async def open_topic(self, **fields):
        """An open topic's id: public unless told."""
        return await self._create("Open", fields)

    async def _create(self, kind, fields):
        organizer = fields.pop("by", self.admin)
        defaults = {
            "title": "Make buses free",
            "summary": "Fares or taxes?",
            "visibility": "PUBLIC",
        }
        topic = await organizer.one(
            f"mutation ($input: {kind}TopicInput!) {{ create{kind}Topic(input: $input) {{ id }} }}",
            input=defaults | fields,
        )
        return topic["id"]


class Gateway(Served):
    """The real app behind a real uvicorn, sharing the test's event loop and its clock."""

    def __init__(self, settings, clock):
        super().__init__(free_port(), settings)
        self.clock = clock

    async def start(self):
        from rostra.app import create_app
        from rostra.server import build_server
        from rostra.settings import Settings

        settings = Settings(**{"public_url": self.url} | self.settings)
        self.app = create_app(settings, clock=self.clock)
        self.server = build_server(self.app, "127.0.0.1", self.port)
        self._serving = asyncio.create_task(self.server.serve())
        await until(lambda: self.server.started or self._serving.done())
        if self._serving.done():
            self._serving.result()

    async def stop(self):
        self.server.should_exit = True
        await self._serving
        for connection in list(self.server.server_state.connections):  # as a process's exit would
            connection.transport.abort()

    async def restart(self):
        await self.stop()
        await self.start()

    async def issue_system_key(self, name, scopes):
        return await self.app.gateway.issue_system_key(name, scopes)

    async def confined(self, name=None):
        """The client of a new system key that is confined to its own topics."""
        from rostra.resolvers.identity.keys import issue_system_key

        name = name or f"confined-{next(_serial)}"
        issue = partial(issue_system_key, name=name, scopes=["read", "organize"], own_topics=True)
        return Client(self.http, await self.app.gateway.operate(issue), name)

    async def wait(self, **span):
        """Move the clock on, and let the gateway take every step that is then due."""
        self.clock.advance(**span)
        await self.app.gateway.tick()

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.http.aclose()
        await self.stop()


class GatewayProcess(Served, Process):
    """`rostra serve`, on the real clock. It keeps its port from one start to the next."""

    def __init__(self, settings, folder, *options):
        port = free_port()
        Served.__init__(self, port, settings)
        Process.__init__(
            self,
            [sys.executable, "-m", "rostra", "serve", "--port", port, *options],
            port=port,
            log=folder / f"gateway-{port}.log",
            env=environment(settings),
            cwd=folder,
        )

    async def ready(self):
        try:
            return (await self.http.get("/healthz")).is_success
        except httpx.TransportError:
            return False

    async def command(self, *arguments):
        """Run another command with this gateway's settings."""
        return await rostra(*arguments, **self.settings)

    async def issue_system_key(self, name, scopes):
        done = await self.command("keys", "issue-system", name, *(f"--scope={s}" for s in scopes))
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    async def __aexit__(self, *_):
        await self.http.aclose()
        await self.kill()
