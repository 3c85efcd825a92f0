"""The time and CPU that a stretch of work costs."""

import time
from dataclasses import dataclass, field
from typing import Self

from benchmarks.harness.processes import Process


@dataclass
class Meter:
    """Measures its `with` block. Set `done` to the number of things that the block did."""

    server: Process
    database: Process | None = None
    done: int = 0
    seconds: float = field(init=False)
    server_seconds: float = field(init=False)
    database_seconds: float = field(init=False)

    def __enter__(self) -> Self:
        self._cpu = self._cpu_seconds()
        self._start = time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = time.perf_counter() - self._start
        server, database = self._cpu_seconds()
        self.server_seconds = server - self._cpu[0]
        self.database_seconds = database - self._cpu[1]

    @property
    def per_second(self) -> float:
        return self.done / self.seconds

    @property
    def per_cpu_second(self) -> float:
        return self.done / self.server_seconds

    @property
    def per_total_cpu_second(self) -> float:
        """With the database's CPU counted too, so that moving work there gains nothing."""
        return self.done / (self.server_seconds + self.database_seconds)

    def _cpu_seconds(self) -> tuple[float, float]:
        return self.server.cpu_seconds(), self.database.cpu_seconds() if self.database else 0
