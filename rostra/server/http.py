"""uvicorn's HTTP protocol, as `rostra serve` runs it."""

from typing import Any
from urllib.parse import quote

from rostra.server.heads import LimitsHeads, Reading
from rostra.server.stalls import DropsStalledReaders
from rostra.server.upgrades import DeclinesUpgrades


class HttpProtocol(DropsStalledReaders, LimitsHeads, DeclinesUpgrades):
    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        if self.app_state["gateway"].is_draining:  # accepted as the shutdown began
            transport.close()

    def data_received(self, data: bytes) -> None:
        is_start = self.reading is Reading.NOTHING
        super().data_received(_with_escaped_target(data) if is_start else data)

    def shutdown(self) -> None:
        self.app_state["gateway"].drain()  # or an open stream would hold the shutdown up
        if self._stall:  # it would outlast the grace period
            self.loop.call_later(1, self.transport.abort)
        super().shutdown()


def _with_escaped_target(request: bytes) -> bytes:
    """curl sends a query such as `?agentId=辩手` as raw UTF-8, which the parser would refuse."""
    line, end, rest = request.partition(b"\n")
    return request if line.isascii() else quote(line, bytes(range(128))).encode() + end + rest
