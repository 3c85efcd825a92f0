"""The transcript format: one debate as a JSON object."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from rostra.client import files
from rostra.client.graphql import Json
from rostra.client.values import complaint, keyword, one_line


def _capitals(value: object) -> object:
    return keyword(value).upper() or None if isinstance(value, str) else value


def _id(value: object) -> object:
    # A table that has gaps in a column of whole numbers writes 7 as 7.0, and a gap as "".
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return one_line(value) or None if isinstance(value, str) else value


def _verdict(value: object) -> object:
    return {"decision": value} if value and isinstance(value, str) else value or None


AnyCase = BeforeValidator(_capitals)
AsId = BeforeValidator(_id)
Id = Annotated[str, AsId]
MaybeId = Annotated[str | None, AsId]


class Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Tokens(Part):
    tokens_input: int = 0
    tokens_output: int = 0

    def as_input(self) -> Json:
        return {"tokensInput": self.tokens_input, "tokensOutput": self.tokens_output}


class PostDetails(Tokens):
    """What Rostra's own export adds to a turn or an entry."""

    sources: list[dict[str, str]] | None = None
    reply_to_turn: int | None = None


class Turn(Part):
    round: int = Field(ge=0)
    camp: Annotated[Literal["PRO", "CON", "JUDGE"], AnyCase]
    speaker: Id
    content: str
    rostra: PostDetails = PostDetails()


class Entry(Part):
    id: Id
    speaker: Id
    stance: Annotated[Literal["PRO", "CON"] | None, AnyCase] = None
    reply_to: MaybeId = None
    body: str
    rostra: PostDetails = PostDetails()


class BallotDetails(Tokens):
    """What Rostra's own export adds to a ballot."""

    value: Json | None = None
    rationale: str | None = None
    model: str | None = None
    late: bool = False


class RecordedBallot(Part):
    judge: Id
    decision: Any = None
    confidence: Any = None
    key_reasoning: Any = None
    rostra: BallotDetails = BallotDetails()


class Meta(Part):
    judge: MaybeId = None
    correct_camp: Annotated[Literal["PRO", "CON", "DRAW"] | None, AnyCase] = None
    ballots: Annotated[list[RecordedBallot], BeforeValidator(lambda value: value or [])] = []


class VerdictSchema(Part):
    id: str
    description: str
    shape: dict[str, str]


class Details(Tokens):
    """What Rostra's own export adds to a transcript, so that a replay loses none of it."""

    topic_id: str | None = None
    private: bool = False
    pro: str | None = None
    con: str | None = None
    panel: list[str] = []
    models: dict[str, str] = {}
    pro_claim: str | None = None
    con_claim: str | None = None
    context: str | None = None
    debater_context: str | None = None
    tags: list[str] = []
    metadata: Any = None
    rounds: int | None = None
    speaking_order: Annotated[Literal["ANY", "PRO_FIRST", "ALTERNATING"], AnyCase] = "ANY"
    token_budget: int | None = None
    forfeit: str | None = None
    cancelled_reason: str | None = None
    verdict_schema: VerdictSchema | None = None
    rationale: str | None = None


class Transcript(Part):
    title: str
    summary: str | None = None
    turns: list[Turn] | None = None
    entries: list[Entry] | None = None
    verdict: Annotated[Json | None, BeforeValidator(_verdict)] = None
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

    @property
    def names_its_seats(self) -> bool:
        """An export's speakers and judges are agents' ids already."""
        return bool(self.rostra.topic_id or self.rostra.pro)


class Result(Transcript):
    """A debate of which only the outcome was recorded."""

    sides: dict[str, str]

    @property
    def names_its_seats(self) -> bool:
        return False


def parse(fields: Json, kind: type[Transcript] = Transcript) -> Transcript:
    """Raises ValueError, with the field and what is wrong with it."""
    try:
        return kind.model_validate(fields)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    match error["loc"]:
        case ("turns" | "entries" as posts, int(index), *path):
            post = f"{'turn' if posts == 'turns' else 'entry'} {index + 1}"
            field = ", ".join([post, *map(str, path)])
        case keys:
            field = ".".join(map(str, keys))
    message = files.NOT_UTF8 if error["type"] == "string_unicode" else complaint(error)
    raise ValueError(f"{field}: {message}" if field else message)
