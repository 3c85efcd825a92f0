"""Learning that the server is stopping, while responses are still open."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def on_stop_signal(callback: Callable[[], None]) -> Iterator[None]:
    """Calls back on SIGINT or SIGTERM, beside the server's own handlers.

    ASGI's shutdown event comes only after every response has ended, and a stream never ends
    until it is told to.
    """
    loop = asyncio.get_running_loop()
    is_main = threading.current_thread() is threading.main_thread()  # no other gets signals
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    servers = {int(n): handler for n in numbers if callable(handler := signal.getsignal(n))}

    def handle(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(callback)
        servers[number](number, frame)

    for number in servers:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in servers.items():
            signal.signal(number, handler)
