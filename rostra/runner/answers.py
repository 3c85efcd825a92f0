"""Reading what a model wrote: its answer without its reasoning, and the JSON in an answer."""

import json
import re
from contextlib import suppress
from typing import Any

from rostra.client import values
from rostra.client.graphql import Json

_NAMES = "(?:seed:)?(?:think|thinking|thought|reasoning|scratchpad)"
_OPENS = re.compile(
    rf"<{_NAMES}(?:\s[^<>]*)?>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis",
    re.IGNORECASE,
)
_CLOSES = re.compile(
    rf"</{_NAMES}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
_OBJECT_START = re.compile(r'\{\s*"')
_JSON = json.JSONDecoder(strict=False, parse_constant=str)  # models put line breaks in strings


class Unreadable(Exception):
    """An answer cannot be used. The message tells the model what to do about it."""


def without_reasoning(text: str) -> str:
    """Drops all before a closing mark, back to its opening one, and all after an unclosed mark.

    Nothing before the first closing mark is kept: a chat template may have opened the reasoning,
    and an opening mark in it may be only a mention.
    """
    *closed, last = _CLOSES.split(text)
    kept: list[str] = []
    for part in closed[1:]:
        opening = _OPENS.search(part)
        kept = [*kept, part[: opening.start()]] if opening else []
    return "".join([*kept, _OPENS.split(last)[0]]).strip()


def starts_inside_reasoning(text: str) -> bool:
    """Some chat templates write the opening mark themselves, so only the closing one is sent."""
    first, *rest = _CLOSES.split(text, maxsplit=1)
    return bool(rest) and not _OPENS.search(first)


def json_in(text: str, schema: Json) -> Json:
    """The one object in the text that has the schema's keys. Broken JSON is never repaired."""
    fields: Json = schema["properties"]
    found = []
    for candidate in _objects(text):
        if candidate.keys() >= fields.keys():
            value = {key: _fitted(key, candidate[key], field) for key, field in fields.items()}
            if value not in found:
                found.append(value)
    if len(found) != 1:
        raise Unreadable(f"Give exactly one complete JSON object, with {', '.join(fields)}.")
    return found[0]


def _objects(text: str) -> list[Json]:
    found, end = [], 0
    for start in _OBJECT_START.finditer(text):
        if start.start() >= end:
            with suppress(ValueError, RecursionError):
                value, end = _JSON.raw_decode(text, start.start())
                found.append(value)
    return found


def _fitted(key: str, value: Any, field: Json) -> Any:
    """Forgives spelling that leaves no doubt: a choice in another case, or a number in quotes."""
    if "enum" in field:
        exact = [each for each in field["enum"] if each == value]
        near = [each for each in field["enum"] if each.casefold() == str(value).strip().casefold()]
        if len(exact or near) != 1:
            raise Unreadable(f"{key} must be one of: {', '.join(field['enum'])}.")
        return (exact or near)[0]
    if field["type"] == "number":
        number = values.number(value)
        is_percentage = isinstance(value, str) and "%" in value
        low, high = field["minimum"], field["maximum"]
        if number is None or not low <= number <= high or (is_percentage and high != 1):
            raise Unreadable(f"{key} must be a number from {low:g} to {high:g}.")
        return number
    return value
