"""Checking settings that a person typed, with a message that names the key and the likely fix."""

import difflib
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from rostra.client import limits
from rostra.client.errors import Stopped
from rostra.client.values import complaint

M = TypeVar("M", bound=BaseModel)


def _name(name: str) -> str:
    if not name or name != name.strip() or not name.isprintable():
        raise ValueError("use printable characters, with no space at either end")
    return name


Name = Annotated[str, Field(max_length=limits.LINE), AfterValidator(_name)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _knows_every_key(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggestion(key, cls.model_fields)}")
        return data


def checked(kind: type[M], data: dict[str, Any], source: str = "") -> M:
    try:
        return kind.model_validate(data)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    key = ".".join(str(part) for part in error["loc"] if not isinstance(part, int))
    match error["type"]:
        case "missing":
            message = "is missing"
        case "list_type":
            message = 'give a list, such as ["a", "b"]'
        case "too_short":
            message = f"give at least {error['ctx']['min_length']}"
        case "int_type" | "float_type" | "bool_type" if isinstance(error["input"], str):
            message = f"{complaint(error)}, with no quotes around it"
        case _:
            message = complaint(error)
    text = f"{source}{key}: {message}" if key else source + message
    raise Stopped(text if text.endswith((".", "?")) else f"{text}.")


def suggestion(wrong: str, known: Iterable[str]) -> str:
    names = list(known)
    if near := difflib.get_close_matches(wrong.casefold(), names, n=1):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(names)}."
