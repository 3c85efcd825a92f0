"""What callers send: its types, limits and descriptions. Text is checked, and never altered.

GraphQL, REST and MCP all derive theirs from the `Input` classes, so each is declared once.
"""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from enum import Enum, auto
from functools import cache
from types import UnionType
from typing import Annotated, Any, ClassVar, Self, TypeVar, Union, get_args, get_origin

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import CoreSchema, core_schema

from rostra.errors import BadInput, Fault
from rostra.models.enums import Scope

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)

MAX_JSON_DEPTH = 20
MAX_JSON_BYTES = 256 * 1024
MAX_FAULTS = 20
MAX_INT = 2**31 - 1
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# An unescaped "+08:00" in a URL arrives as " 08:00".
_LOST_PLUS = re.compile(r"(?<=[:.]\d\d|\d\d\d) (?=\d\d(:?\d\d)?$)")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Marker(Enum):
    """Tells an interface how to present a field."""

    ID = auto()
    HIDDEN = auto()  # only the published REST paths can set it


HIDDEN = Marker.HIDDEN


@dataclass(frozen=True, eq=False)
class Limit:
    """A check, with what it says in words and in JSON Schema."""

    check: Callable[[Any], Any]
    words: str
    keywords: dict[str, int]

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self.check, handler(source))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return handler(schema) | self.keywords


def given(description: str, default: Any = ...) -> Any:
    """A field of an input, required unless it has a default."""
    return Field(default, description=description)


class Input(BaseModel):
    scope: ClassVar[Scope | None] = None  # what a system key needs, to send this
    partial: ClassVar[bool] = False  # leaving a field out differs from sending null

    @classmethod
    def limit_of(cls, name: str) -> Limit | None:
        annotation = cls.model_fields[name].rebuild_annotation()
        return next((mark for mark in marks_of(annotation) if isinstance(mark, Limit)), None)

    @classmethod
    def describe(cls, name: str) -> str:
        limit = cls.limit_of(name)
        return " ".join(
            filter(None, [cls.model_fields[name].description, limit.words if limit else None])
        )

    @classmethod
    def parse(cls, data: object) -> Self:
        """From a mapping, or from any object with the same attributes."""
        try:
            return cls.model_validate(data, from_attributes=True)
        except ValidationError as invalid:
            raise _bad_input(invalid) from None


def marks_of(annotation: Any) -> list[Any]:
    """The `Annotated` metadata of a type, which may be optional."""
    if get_origin(annotation) is Annotated:
        inner, *marks = get_args(annotation)
        return [*marks, *marks_of(inner)]
    if get_origin(annotation) in (Union, UnionType):
        return [mark for member in get_args(annotation) for mark in marks_of(member)]
    return []


def checked(field: str, kind: Any, value: T) -> T:
    """Checks one loose argument against one of the types below."""
    try:
        result: T = _adapter(kind).validate_python(value)
    except ValidationError as invalid:
        raise _bad_input(invalid, field) from None
    return result


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def _bad_input(invalid: ValidationError, *prefix: str) -> BadInput:
    errors = invalid.errors()[:MAX_FAULTS]
    return BadInput(faults=[fault_of(error, (*prefix, *error["loc"])) for error in errors])


def fault_of(error: Mapping[str, Any], path: Iterable[str | int]) -> Fault:
    """One of pydantic's errors, in Rostra's words."""
    message = error["msg"].removeprefix("Value error, ").rstrip(".") + "."
    return Fault(".".join(map(str, path)), message)


def storable(value: str) -> str:
    if _UNSTORABLE.search(value):
        raise ValueError("Remove the NUL character or lone surrogate")
    return value


def text(longest: int, shortest: int = 1) -> Limit:
    def check(value: str) -> str:
        if not value.strip():
            raise ValueError("Must not be blank")
        if not shortest <= len(value) <= longest:
            raise ValueError(f"Use {shortest:,} to {longest:,} characters, not {len(value):,}")
        return storable(value)

    span = "Up" if shortest == 1 else f"{shortest:,}"
    words = f"{span} to {longest:,} characters."
    return Limit(check, words, {"minLength": shortest, "maxLength": longest})


def between(lowest: int, highest: int) -> Limit:
    def check(value: int) -> int:
        if not lowest <= value <= highest:
            raise ValueError(f"Must be from {lowest:,} to {highest:,}")
        return value

    words = "" if highest == MAX_INT else f"From {lowest:,} to {highest:,}."
    return Limit(check, words, {"minimum": lowest, "maximum": highest})


def distinct(most: int, fewest: int = 0) -> Limit:
    """A list in which repeats count once."""

    def check(values: list[H]) -> list[H]:
        kept = list(dict.fromkeys(values))
        if not fewest <= len(kept) <= most:
            raise ValueError(f"Give {fewest} to {most:,} different values, not {len(kept):,}")
        return kept

    words = f"{fewest} to {most:,}." if fewest else f"Up to {most:,}."
    return Limit(check, words, {"minItems": fewest, "maxItems": most})


def at_most(most: int) -> Limit:
    def check(values: list[T]) -> list[T]:
        if len(values) > most:
            raise ValueError(f"Give at most {most}")
        return values

    return Limit(check, f"Up to {most}.", {"maxItems": most})


def _printable(value: str) -> str:
    if not value.isprintable():
        raise ValueError("Use printable characters only")
    return value


def parse_time(value: Any) -> date:
    """A time, or a date alone. Pydantic's parser would take `2030` for a count of seconds."""
    if isinstance(value, date):
        return value
    try:
        if _DATE.fullmatch(value):
            return date.fromisoformat(value)
        return datetime.fromisoformat(_LOST_PLUS.sub("+", value).upper())
    except (TypeError, ValueError):
        raise ValueError("Give a time such as 2030-01-31T09:00:00Z.") from None


def _midnight(value: Any) -> date:
    parsed = parse_time(value)
    return parsed if isinstance(parsed, datetime) else datetime.combine(parsed, time(), UTC)


def _instant(value: datetime) -> datetime:
    if value.utcoffset() is None:
        raise ValueError("Give the time's offset, as in 2030-01-31T09:00:00Z")
    if not 1000 < value.year < 9000:
        raise ValueError("The year is out of range")
    return value.astimezone(UTC)


def _json(value: Any) -> Any:
    _check_json(value, MAX_JSON_DEPTH)
    if len(orjson.dumps(value)) > MAX_JSON_BYTES:
        raise ValueError(f"Must be at most {MAX_JSON_BYTES // 1024} KiB as JSON")
    return value


def _check_json(value: Any, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth == 0:
            raise ValueError(f"Must nest at most {MAX_JSON_DEPTH} deep")
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            _check_json(item, depth - 1)
    elif isinstance(value, str):
        storable(value)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("JSON has no NaN or infinity")
    elif isinstance(value, int) and abs(value) >= 2**63:
        raise ValueError("Integers must fit in 64 bits")


OR_ABSENT = BeforeValidator(lambda v: None if isinstance(v, str) and not v.strip() else v)
OR_EMPTY = BeforeValidator(lambda v: [] if v is None else v)

Storable = Annotated[str, AfterValidator(storable)]
Reference = Annotated[Storable, Marker.ID]  # any id; an unknown one is just not found
MaybeReference = Annotated[Reference | None, OR_ABSENT]
Name = Annotated[str, text(64), AfterValidator(_printable)]
AgentId = Annotated[Name, Marker.ID]
Line = Annotated[str, text(255)]
MaybeLine = Annotated[Line | None, OR_ABSENT]
Prose = Annotated[str, text(16_000)]
MaybeProse = Annotated[Prose | None, OR_ABSENT]
OpenText = Annotated[str, text(4000, shortest=120)]
Count = Annotated[int, between(0, MAX_INT)]
Time = Annotated[datetime, BeforeValidator(parse_time), AfterValidator(_instant)]
TimeOrDate = Annotated[datetime, BeforeValidator(_midnight), AfterValidator(_instant)]
Json = Annotated[Any, AfterValidator(_json)]
