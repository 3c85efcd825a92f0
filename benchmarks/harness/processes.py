"""What a running process costs."""

import asyncio
import time

import psutil


def cpu_seconds_of(pid: int) -> float:
    # Linux names a process's CPU clock after its pid (see clock_getcpuclockid). It counts
    # nanoseconds, where /proc counts hundredths of a second.
    return time.clock_gettime(~pid << 3 | 2)


class Process:
    """A process together with its children, which are a server's workers."""

    def __init__(self, pid: int) -> None:
        self.pid = pid

    def cpu_seconds(self) -> float:
        """User and system time so far, over all threads."""
        return sum(cpu_seconds_of(member.pid) for member in self._family())

    def memory_bytes(self) -> int:
        """Resident memory."""
        return sum(member.memory_info().rss for member in self._family())

    async def settle(self, *, limit_seconds: float = 20) -> None:
        """Wait until the process has finished what it was given."""
        deadline = time.monotonic() + limit_seconds
        while time.monotonic() < deadline:
            before = self.cpu_seconds()
            await asyncio.sleep(0.2)
            if self.cpu_seconds() - before < 0.01:
                return

    def _family(self) -> list[psutil.Process]:
        parent = psutil.Process(self.pid)
        return [parent, *parent.children(recursive=True)]
