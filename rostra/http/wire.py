"""What a WebSocket's ASGI scope offers beyond ASGI, under `extensions["rostra.wire"]`."""

from collections.abc import Callable
from typing import Protocol

EXTENSION = "rostra.wire"


class Wire(Protocol):
    """Writing without waiting, which ASGI cannot do. Fan-out must never await one reader."""

    def send_text(self, text: bytes) -> bool:
        """Sends UTF-8 as one message, and says whether there is room for another."""

    def when_drained(self, callback: Callable[[], None]) -> None: ...

    async def drained(self) -> None: ...

    def hang_up(self, code: int, reason: str) -> None: ...
