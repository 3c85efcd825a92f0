"""The shapes and limits of what callers send. Text is checked, and never altered."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from datetime import UTC, date, datetime, time
from functools import cache
from typing import Annotated, Any, Self, TypeVar

import orjson
from pydantic import AfterValidator, BaseModel, BeforeValidator, TypeAdapter, ValidationError

from rostra.errors import BadInput, Fault

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)

MAX_JSON_DEPTH = 20
MAX_JSON_BYTES = 256 * 1024
MAX_FAULTS = 20
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# An unescaped "+08:00" in a URL arrives as " 08:00".
_LOST_PLUS = re.compile(r"(?<=[:.]\d\d|\d\d\d) (?=\d\d(:?\d\d)?$)")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Input(BaseModel):
    @classmethod
    def parse(cls, data: object) -> Self:
        """From a mapping, or from any object with the same attributes."""
        try:
            return cls.model_validate(data, from_attributes=True)
        except ValidationError as invalid:
            raise _bad_input(invalid) from None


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


def text(longest: int, shortest: int = 1) -> AfterValidator:
    def check(value: str) -> str:
        if not value.strip():
            raise ValueError("Must not be blank")
        if not shortest <= len(value) <= longest:
            raise ValueError(f"Use {shortest:,} to {longest:,} characters, not {len(value):,}")
        return storable(value)

    return AfterValidator(check)


def between(lowest: int, highest: int) -> AfterValidator:
    def check(value: int) -> int:
        if not lowest <= value <= highest:
            raise ValueError(f"Must be from {lowest:,} to {highest:,}")
        return value

    return AfterValidator(check)


def distinct(most: int, fewest: int = 0) -> AfterValidator:
    """A list in which repeats count once."""

    def check(values: list[H]) -> list[H]:
        kept = list(dict.fromkeys(values))
        if not fewest <= len(kept) <= most:
            raise ValueError(f"Give {fewest} to {most:,} different values, not {len(kept):,}")
        return kept

    return AfterValidator(check)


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

Reference = Annotated[str, AfterValidator(storable)]  # any id; an unknown one is just not found
MaybeReference = Annotated[Reference | None, OR_ABSENT]
Name = Annotated[str, text(64), AfterValidator(_printable)]
Line = Annotated[str, text(255)]
MaybeLine = Annotated[Line | None, OR_ABSENT]
Prose = Annotated[str, text(16_000)]
MaybeProse = Annotated[Prose | None, OR_ABSENT]
OPEN_LENGTH = (120, 4000)
OpenText = Annotated[str, text(OPEN_LENGTH[1], OPEN_LENGTH[0])]
Count = Annotated[int, between(0, 2**31 - 1)]
Time = Annotated[datetime, BeforeValidator(parse_time), AfterValidator(_instant)]
TimeOrDate = Annotated[datetime, BeforeValidator(_midnight), AfterValidator(_instant)]
Json = Annotated[Any, AfterValidator(_json)]
