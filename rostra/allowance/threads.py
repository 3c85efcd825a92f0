"""Threads for callers' long work, which must leave the event loop its share of a core."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

_NICENESS = 10


def background_thread(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, name, initializer=_give_way)


def _give_way() -> None:
    if sys.platform == "linux":  # elsewhere, a priority is the whole process's
        own = threading.get_native_id()
        with suppress(PermissionError):  # which would leave the executor with no thread
            os.setpriority(os.PRIO_PROCESS, own, os.getpriority(os.PRIO_PROCESS, own) + _NICENESS)
