"""The little language of verdict schemas: `a|b|c`, `number X..Y`, `string`, `array of string`."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rostra.errors import BadInput, Fault
from rostra.resolvers.core.inputs import MAX_FAULTS

Shape = Mapping[str, str]

_NUMBER = r"(-?[0-9]+(?:\.[0-9]+)?)"


@dataclass(frozen=True)
class Choice:
    options: tuple[str, ...]

    def admits(self, value: Any) -> bool:
        return value in self.options

    def json_schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.options)}

    def __str__(self) -> str:
        return f"one of {', '.join(self.options)}"


@dataclass(frozen=True)
class Number:
    lowest: float
    highest: float

    def admits(self, value: Any) -> bool:
        return type(value) in (int, float) and self.lowest <= value <= self.highest

    def json_schema(self) -> dict[str, Any]:
        return {"type": "number", "minimum": self.lowest, "maximum": self.highest}

    def __str__(self) -> str:
        return f"a number from {self.lowest:g} to {self.highest:g}"


class Text:
    def admits(self, value: Any) -> bool:
        return isinstance(value, str)

    def json_schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def __str__(self) -> str:
        return "a string"


class Texts:
    def admits(self, value: Any) -> bool:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)

    def json_schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "string"}}

    def __str__(self) -> str:
        return "an array of strings"


Kind = Choice | Number | Text | Texts


def parse(notation: str) -> Kind:
    notation = notation.strip()
    if notation == "string":
        return Text()
    if notation == "array of string":
        return Texts()
    if bounds := re.fullmatch(rf"number +{_NUMBER} *\.\. *{_NUMBER}", notation):
        lowest, highest = map(float, bounds.groups())
        if not -math.inf < lowest <= highest < math.inf:
            raise ValueError("Put the lower bound first, and keep both finite")
        return Number(lowest, highest)
    options = tuple(option.strip() for option in notation.split("|"))
    if len(options) > 1 and all(options) and len(set(options)) == len(options):
        return Choice(options)
    raise ValueError("Use `a|b|c`, `number X..Y`, `string` or `array of string`")


def check(shape: Shape, value: Any) -> None:
    """A verdict has exactly its shape's keys and types."""
    if not isinstance(value, dict):
        raise BadInput(f"Must be an object with the keys {', '.join(shape)}.", field="value")
    faults = []
    for key, notation in shape.items():
        kind = parse(notation)
        if key not in value:
            faults.append(Fault(f"value.{key}", f"Is missing: give {kind}."))
        elif not kind.admits(value[key]):
            faults.append(Fault(f"value.{key}", f"Must be {kind}."))
    extra = [key for key in value if key not in shape][:MAX_FAULTS]
    faults += [Fault(f"value.{key[:64]}", "Is not in the schema: remove it.") for key in extra]
    if faults:
        raise BadInput(faults=faults)


def json_schema(shape: Shape) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {key: parse(notation).json_schema() for key, notation in shape.items()},
        "required": list(shape),
        "additionalProperties": False,
    }


def free_text(shape: Shape, value: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a verdict's value that its judge wrote in its own words."""
    chosen = {key for key in shape if isinstance(parse(shape[key]), Choice)}
    return {k: v for k, v in value.items() if k not in chosen and isinstance(v, str | list)}
