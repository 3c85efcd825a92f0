"""Child processes that a test can stop, kill, freeze and start again."""

import asyncio
import contextlib
import inspect
import itertools
import os
import random
import signal
import socket
import subprocess
import time


def _own_ports():
    """Each xdist worker has its own, since a port is not bound until its server has started."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    ports = range(10_000 + worker, 32_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
    return itertools.cycle(random.sample(ports, len(ports)))


_PORTS = _own_ports()


def free_port():
    """Below the range that outgoing connections use, so it stays free while its server is down."""
    for port in _PORTS:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


async def until(condition, seconds=20):
    """Poll a plain or async function until it gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while True:
        result = condition()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        await asyncio.sleep(0.01)


class Process:
    """A server on a loopback port. Signals go to its whole group, so they reach its workers."""

    def __init__(self, command, *, port, log, env=None, cwd=None):
        self.argv = [str(word) for word in command]
        self.port, self.log, self.env, self.cwd = port, log, env, cwd
        self.child = None

    @property
    def pid(self):
        return self.child.pid

    @property
    def running(self):
        return self.child is not None and self.child.poll() is None

    @property
    def output(self):
        """All that it has written to standard output and standard error."""
        return self.log.read_text(errors="replace")

    async def ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    async def start(self):
        with self.log.open("ab") as log:
            self.child = subprocess.Popen(
                self.argv,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.env,
                cwd=self.cwd,
                start_new_session=True,
            )

        async def started():
            assert self.running, f"{self.argv[0]} exited:\n{self.output}"
            return await self.ready()

        await until(started, seconds=60)

    async def stop(self):
        """Ask it to end, and return its exit status."""
        self.child.terminate()
        self.thaw()
        return await asyncio.to_thread(self.child.wait, 30)

    async def kill(self):
        self._signal(signal.SIGKILL)
        await asyncio.to_thread(self.child.wait)

    async def restart(self):
        await self.stop()
        await self.start()

    def freeze(self):
        self._signal(signal.SIGSTOP)

    def thaw(self):
        self._signal(signal.SIGCONT)

    async def revive(self):
        """Undo whatever a test did to it."""
        if self.running:
            self.thaw()
        else:
            await self.start()

    def _signal(self, number):
        if self.running:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, number)

    async def __aenter__(self):
        try:
            await self.start()
        except BaseException:
            await self.kill()
            raise
        return self

    async def __aexit__(self, *_):
        await self.kill()
