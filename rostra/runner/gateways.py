"""The gateway that a run uses: someone's own, or one that the run serves while it lasts."""

import asyncio
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from rostra.client.errors import Stopped
from rostra.client.graphql import Client
from rostra.client.terminal import Notify
from rostra.settings import Settings

HOST = "127.0.0.1"
POLL_SECONDS = 0.02  # uvicorn has a flag, and no event to wait on


@dataclass
class RemoteGateway:
    url: str
    key: str = field(repr=False)

    def connect(self, notify: Notify) -> Client:
        return Client(self.url, notify)


@dataclass
class LocalGateway:
    """Served in this process, so that it cannot outlive a run that is killed."""

    settings: Settings
    run_name: str
    key: str = field(repr=False)
    _issued: str | None = field(default=None, repr=False)

    @asynccontextmanager
    async def connect(self, notify: Notify) -> AsyncIterator[Client]:
        async with self._serving() as url, Client(url, notify) as client:
            try:
                yield client
            finally:
                await self._revoke_reading_key(client)

    async def reading_key(self) -> str:
        """For a link to private debates. It is revoked when the run ends."""
        from rostra.models.enums import Scope

        name = f"link/{self.run_name}"
        self._issued = await self._app.gateway.issue_system_key(name, [Scope.READ])
        return self._issued

    async def _revoke_reading_key(self, client: Client) -> None:
        from rostra.resolvers.identity import keys

        if self._issued:
            with suppress(Stopped):  # another copy of the run has replaced it with its own
                name = (await client.call(self._issued, "{ viewer { systemKey } }"))["systemKey"]
                await self._app.gateway.operate(lambda c: keys.revoke_by_name(c, name, "system"))

    @asynccontextmanager
    async def _serving(self) -> AsyncIterator[str]:
        from rostra.app import create_app
        from rostra.server import build_server, tune_interpreter

        # It answers only this machine, and under no public address.
        own = {"public_url": None, "rate_limits": False}
        self._app = create_app(self.settings.model_copy(update=own))
        tune_interpreter(self._app)
        handlers = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)}
        with socket.create_server((HOST, 0)) as listener:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            port = listener.getsockname()[1]
            server = build_server(self._app, HOST, port)
            serving = asyncio.create_task(server.serve([listener]))
            try:
                while not (server.started or serving.done()):
                    await asyncio.sleep(POLL_SECONDS)
                if not server.started:
                    raise Stopped("The gateway did not start.")
                # Ctrl-C must stop the run first, and not the gateway beneath it.
                for number, handler in handlers.items():
                    signal.signal(number, handler)
                yield f"http://{HOST}:{port}"
            finally:
                server.should_exit = True
                await serving


AnyGateway = RemoteGateway | LocalGateway
