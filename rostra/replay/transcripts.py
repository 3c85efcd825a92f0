"""The transcript format: JSON Lines, one debate a line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator


def _capitals(value: object) -> object:
    return value.strip().upper() or None if isinstance(value, str) else value


def _id(value: object) -> object:
    # A table that has gaps in a column of whole numbers writes 7 as 7.0, and a gap as "".
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return None if value == "" else value


AnyCase = BeforeValidator(_capitals)
AsId = BeforeValidator(_id)


class Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class PostDetails(Part):
    """What Rostra's own export adds to a turn or an entry."""

    sources: list[dict[str, str]] | None = None
    reply_to_turn: int | None = None


class Turn(Part):
    round: int = Field(ge=0)
    camp: Annotated[Literal["PRO", "CON", "JUDGE"], AnyCase]
    speaker: Annotated[str, AsId]
    content: str
    rostra: PostDetails = PostDetails()


class Entry(Part):
    id: Annotated[str, AsId]
    speaker: Annotated[str, AsId]
    stance: Annotated[Literal["PRO", "CON"] | None, AnyCase] = None
    reply_to: Annotated[str | None, AsId] = None
    body: str
    rostra: PostDetails = PostDetails()


class Meta(Part):
    judge: Annotated[str | None, AsId] = None
    correct_camp: Annotated[Literal["PRO", "CON", "DRAW"] | None, AnyCase] = None


class VerdictSchema(Part):
    id: str
    description: str
    shape: dict[str, str]


class Details(Part):
    """What Rostra's own export adds to a transcript, so that a replay loses none of it."""

    private: bool = False
    pro: str | None = None
    con: str | None = None
    pro_claim: str | None = None
    con_claim: str | None = None
    tags: list[str] = []
    metadata: Any = None
    rounds: int | None = None
    cancelled_reason: str | None = None
    verdict_schema: VerdictSchema | None = None
    rationale: str | None = None
    tokens_input: int = 0
    tokens_output: int = 0


class Transcript(Part):
    title: str
    summary: str | None = None
    turns: list[Turn] | None = None
    entries: list[Entry] | None = None
    verdict: dict[str, Any] | None = None
    meta: Annotated[Meta, BeforeValidator(lambda value: value or {})] = Meta()
    rostra: Details = Details()

    @model_validator(mode="after")
    def _is_one_format(self) -> Self:
        if (self.turns is None) == (self.entries is None):
            raise ValueError('give either "turns" (a formal debate) or "entries" (an open one)')
        for id, uses in Counter(entry.id for entry in self.entries or ()).items():
            if uses > 1:
                raise ValueError(f"{uses} entries have the id {id!r}")
        return self


@dataclass(frozen=True)
class BadLine:
    reason: str


def read(lines: Iterable[str]) -> Iterator[tuple[int, Transcript | BadLine]]:
    """Each line that is not blank, with its number. One bad line does not spoil the rest."""
    for number, line in enumerate(lines, start=1):
        # Joining files with `cat` leaves each one's byte order mark at the start of a line.
        if text := line.removeprefix("\ufeff").strip():
            yield number, _parse(text)


def _parse(line: str) -> Transcript | BadLine:
    try:
        return Transcript.model_validate_json(line)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    match error["loc"]:
        case ("turns" | "entries" as posts, int(index), *path):
            post = f"{'turn' if posts == 'turns' else 'entry'} {index + 1}"
            field = ", ".join([post, *map(str, path)])
        case keys:
            field = ".".join(map(str, keys))
    message = error["msg"].removeprefix("Value error, ")
    if field:
        return BadLine(f"{field}: {message}")
    if error["type"] == "string_unicode" or "\0" in line:
        return BadLine("not UTF-8 text; save the file as UTF-8")
    if error["type"] in ("json_invalid", "model_type"):
        cause = message.replace("at line 1 column", "at column")
        return BadLine(f"{cause}; each line must be one whole JSON object")
    return BadLine(message)
