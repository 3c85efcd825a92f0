"""`rostra demo`."""

import asyncio
import signal
from contextlib import suppress
from typing import Annotated

import typer

from rostra.commands.serve import require_free
from rostra.settings import Settings


def demo(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    pace: Annotated[float, typer.Option(min=0.01, max=3600, help="Seconds between posts.")] = 4,
    hours: Annotated[float, typer.Option(min=0.0001, help="Start afresh after this long.")] = 12,
) -> None:
    """Play sample debates live, on a gateway that keeps nothing."""
    from rostra import logs
    from rostra.demo import serve

    settings = Settings.from_environment()
    require_free(host, port)
    logs.configure("text")
    # By default SIGTERM would end the process at once, and leave its database behind.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with suppress(KeyboardInterrupt):
        asyncio.run(serve.run(settings, host, port, pace, hours))
