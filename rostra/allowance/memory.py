"""Keeping the process's size close to what its accounts hold, which glibc alone does not."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Rows are fetched on many threads, whose own heaps would each grow to its largest read."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    """A large answer is not built in the heap, so it cannot reuse what rows have left free."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
