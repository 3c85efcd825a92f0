"""Reading values as people and other programs write them."""

import re
from collections.abc import Mapping
from typing import Any

_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(%?)")


def number(value: object) -> float | None:
    """From 0.85, "0.85", "0,85" or "85%"."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    if isinstance(value, str) and (found := _NUMBER.fullmatch(value.strip())):
        return float(found[1].replace(",", ".")) / (100 if found[2] else 1)
    return None


def complaint(error: Mapping[str, Any]) -> str:
    """The message of one of pydantic's errors."""
    return str(error["msg"]).removeprefix("Value error, ")
