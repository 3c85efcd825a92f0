"""Drives Debian's Firefox over WebDriver BiDi. Playwright can drive only a build of its own."""

import asyncio
import itertools
import json
import os
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from tests.support import until
from tests.support.needs import need_program
from tests.support.processes import Process, free_port

# It then reaches no host but those named by number, so none of its own services.
PREFERENCES = 'user_pref("network.dns.disabled", true);\n'


class Tab:
    def __init__(self, socket):
        self.socket, self.ids = socket, itertools.count(1)
        self.errors, self.loads = [], 0

    async def start(self):
        await self.command("session.new", capabilities={})
        await self.command("session.subscribe", events=["log.entryAdded", "browsingContext.load"])
        self.context = (await self.command("browsingContext.create", type="tab"))["context"]

    async def command(self, method, **params):
        await self.socket.send(
            json.dumps({"id": next(self.ids), "method": method, "params": params})
        )
        while (message := await self._receive())["type"] == "event":
            continue
        assert message["type"] == "success", message
        return message["result"]

    async def _receive(self):
        message = json.loads(await self.socket.recv())
        match message:
            case {"method": "browsingContext.load"}:
                self.loads += 1
            case {"method": "log.entryAdded", "params": {"level": "error", "text": text}}:
                self.errors.append(text)
        return message

    @asynccontextmanager
    async def loading(self):
        """Waits for the page that the block leads to."""
        before = self.loads
        yield
        async with asyncio.timeout(60):
            while self.loads == before:
                await self._receive()

    async def open(self, url):
        await self.command(
            "browsingContext.navigate", context=self.context, url=url, wait="complete"
        )

    async def evaluate(self, expression):
        """The value of an expression that gives a string, number or boolean."""
        target = {"context": self.context}
        done = await self.command(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert done["type"] == "success", done
        return done["result"].get("value")

    async def shows(self, text):
        await until(
            lambda: self.evaluate(f"document.body.textContent.includes({json.dumps(text)})"),
            seconds=60,
        )

    async def click(self, selector):
        await self.evaluate(f"document.querySelector({json.dumps(selector)}).click()")


@asynccontextmanager
async def firefox(folder):
    port, profile = free_port(), folder / "profile"
    profile.mkdir()
    (profile / "user.js").write_text(PREFERENCES)
    command = [need_program("firefox-esr"), "--headless", "--profile", profile]
    command += ["--remote-debugging-port", port]
    env = os.environ | {"HOME": str(folder)}
    async with (
        Process(command, port=port, log=folder / "firefox.log", env=env),
        connect(
            f"ws://127.0.0.1:{port}/session",
            proxy=None,
            max_size=None,
            open_timeout=60,
            ping_interval=None,
        ) as socket,
    ):
        tab = Tab(socket)
        await tab.start()
        yield tab
