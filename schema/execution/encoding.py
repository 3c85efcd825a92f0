"""A result as JSON. A large one is encoded in pieces, between which other requests can run."""

from collections.abc import Iterator
from typing import Any

import orjson

PIECE_BYTES = 256 * 1024


def whole(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)


def pieces(value: Any, size: int) -> Iterator[bytes | memoryview]:
    """`size` is a guess at its bytes, and is taken to be spread evenly."""
    if size <= PIECE_BYTES or not (value and isinstance(value, dict | list)):
        yield whole(value)
    elif isinstance(value, dict):
        yield from _of_object(value, size)
    else:
        yield from _of_list(value, size)


def _of_object(members: dict[str, Any], size: int) -> Iterator[bytes | memoryview]:
    each = size // max(1, sum(isinstance(value, dict | list) for value in members.values()))
    for place, (key, value) in enumerate(members.items()):
        yield b"%b%b:" % (b"," if place else b"{", whole(key))
        yield from pieces(value, each)
    yield b"}"


def _of_list(items: list[Any], size: int) -> Iterator[bytes | memoryview]:
    at_once = len(items) * PIECE_BYTES // size
    for start in range(0, len(items), at_once or 1):
        yield b"," if start else b"["
        if at_once:
            yield memoryview(whole(items[start : start + at_once]))[1:-1]
        else:
            yield from pieces(items[start], size // len(items))
    yield b"]"
