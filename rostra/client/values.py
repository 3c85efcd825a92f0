"""Reading values as people and other programs write them."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(%?)")


def keyword(text: str) -> str:
    """Whatever its case and width, and without a full stop after it."""
    return unicodedata.normalize("NFKC", text).strip().casefold().rstrip(".。")


def one_line(text: str) -> str:
    """For names and titles, which another kind or number of spaces must not make different."""
    return " ".join(text.split())


def number(value: object) -> float | None:
    """From 0.85, "0.85", "0,85" or "85%"."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    if isinstance(value, str) and (found := _NUMBER.fullmatch(keyword(value))):
        return float(found[1].replace(",", ".")) / (100 if found[2] else 1)
    return None


def complaint(error: Mapping[str, Any]) -> str:
    """The message of one of pydantic's errors."""
    return str(error["msg"]).removeprefix("Value error, ")
