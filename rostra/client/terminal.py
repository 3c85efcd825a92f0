"""Commands in a terminal: how they end, and how they print text that others wrote."""

from __future__ import annotations

import asyncio
import re
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from rostra.client.errors import Refused, Stopped

if TYPE_CHECKING:  # every command imports this module, and few need rich
    from rich.console import Console

Notify = Callable[[str], None]

INTERRUPTED = 130
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def exit_status(work: Coroutine[Any, Any, bool], interrupted: str) -> int:
    """Runs work that says whether it succeeded. Ctrl-C and SIGTERM cancel it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        return 0 if asyncio.run(work) else 1
    except Refused as refusal:
        raise Stopped(f"The gateway refused: {refusal}") from None
    except KeyboardInterrupt:
        print(interrupted, file=sys.stderr)
        return INTERRUPTED


def plain(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return _CONTROLS.sub(" ", text)


def printable(console: Console, text: str) -> str:
    return plain(text).encode(console.encoding, "replace").decode(console.encoding)


def say(console: Console, text: str = "", style: str | None = None) -> None:
    """Prints one line, unwrapped so that a link in it stays whole."""
    console.out(printable(console, text), style=style, highlight=False)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
