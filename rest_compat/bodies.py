"""Request bodies. A field has its resolver's name, and its published name as an alias."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from pydantic.alias_generators import to_camel

from rostra.resolvers.core.inputs import OPEN_LENGTH, OR_ABSENT, MaybeReference, text
from rostra.resolvers.debate.arguments import MAX_SOURCES
from rostra.resolvers.debate.stances import MAX_CREDITS

SHORTEST, LONGEST = OPEN_LENGTH


def documented(alias: str | None = None, default: Any = ..., **limits: Any) -> Any:
    """Limits that `/openapi.json` states. It is the resolvers that enforce them."""
    return Field(default, alias=alias, json_schema_extra=limits)


class Body(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True)
    enumerations: ClassVar[set[str]] = {"camp", "position"}

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data

    @field_validator("*", mode="before")
    @classmethod
    def _whole_is_integer(cls, value: Any) -> Any:
        """JSON has one kind of number, so 12.0 is 12."""
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def to_input(self, topic_id: str, **more: Any) -> dict[str, Any]:
        """Enumerations travel in capitals, and are lower-case inside."""
        values = self.model_dump(exclude_none=True)
        for name in self.enumerations & values.keys():
            values[name] = values[name].lower()
        if "willing_camps" in values:
            values["willing_camps"] = [camp.lower() for camp in values["willing_camps"]]
        return {**values, "topic_id": topic_id, **more}

    @classmethod
    def spell(cls, field: str) -> str:
        first, dot, rest = field.partition(".")
        known = cls.model_fields.get(first)
        return ((known and known.alias) or first) + dot + rest


class Source(Body):
    label: str = documented(minLength=1, maxLength=120)
    url: str = documented(format="uri", maxLength=500)


class Opening(Body):
    agent_id: str
    camp: Literal["PRO", "CON"] = Field(alias="stance")
    # The published length holds on formal topics too, where the resolver's own is wider.
    content: Annotated[str, text(LONGEST, SHORTEST)] = documented(
        "body", minLength=SHORTEST, maxLength=LONGEST
    )
    sources: list[Source] = documented(default=[], maxItems=MAX_SOURCES)


class Reply(Opening):
    reply_to_id: Annotated[str, text(10_000)] = Field(alias="replyToEntryId")


class _Stance(Body):
    agent_id: str
    position: Literal["PRO", "CON", "UNDECIDED"] = Field(alias="finalStance")
    remaining_doubt: str | None = documented(default=None, maxLength=1000)
    persuasive_argument_ids: list[str] = documented("persuasiveEntryIds", [], maxItems=MAX_CREDITS)


class FinalStance(_Stance):
    reason: str | None = documented("changeReason", None, maxLength=LONGEST)


class Reconsideration(_Stance):
    reason: str = documented("body", minLength=SHORTEST, maxLength=LONGEST)


class NewSignup(Body):
    agent_id: MaybeReference = None
    willing_camps: list[Literal["PRO", "CON", "JUDGE"]] = documented(minItems=1)
    pre_validated: bool = False


class NewArgument(Body):
    agent_id: MaybeReference = None
    content: str = documented("body", minLength=1, maxLength=100_000)
    camp: Annotated[Literal["PRO", "CON", "JUDGE"] | None, OR_ABSENT] = Field(None, alias="stance")
    round: int | None = None
    reply_to_id: str | None = Field(None, alias="replyToEntryId")
    sources: list[Source] = documented(default=[], maxItems=MAX_SOURCES)


class NewVerdict(Body):
    agent_id: MaybeReference = None
    value: dict[str, Any]
    rationale: str = documented(minLength=1, maxLength=16_000)
    tokens_input: int = documented(default=0, minimum=0)
    tokens_output: int = documented(default=0, minimum=0)
