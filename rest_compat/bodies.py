"""Request bodies. A field has its resolver's name, and its published name as an alias."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from pydantic.alias_generators import to_camel

from rostra.resolvers.core.inputs import OR_ABSENT, Input, MaybeReference, OpenText, text
from rostra.resolvers.debate.arguments import ArgumentInput, SourceInput
from rostra.resolvers.debate.signups import SignupInput
from rostra.resolvers.debate.stances import FinalStanceInput, ReconsiderationInput
from rostra.resolvers.judging.verdicts import VerdictInput


def like(input: type[Input], name: str, alias: str | None = None) -> Any:
    """A field that `/openapi.json` describes as the resolver declares it, and that it enforces."""
    field, limit = input.model_fields[name], input.limit_of(name)
    keywords: dict[str, Any] = limit.keywords if limit else {}
    default = ... if field.is_required() else field.default
    return Field(default, alias=alias, description=field.description, json_schema_extra=keywords)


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
    label: str = like(SourceInput, "label")
    url: str = like(SourceInput, "url")


class _Post(Body):
    sources: list[Source] = like(ArgumentInput, "sources")
    tokens_input: int = like(ArgumentInput, "tokens_input")
    tokens_output: int = like(ArgumentInput, "tokens_output")


class Opening(_Post):
    agent_id: str
    camp: Literal["PRO", "CON"] = Field(alias="stance")
    # The published length holds on formal topics too, where the resolver's own is wider.
    content: OpenText = Field(alias="body")


class Reply(Opening):
    reply_to_id: Annotated[str, text(10_000)] = Field(alias="replyToEntryId")


class _Stance(Body):
    agent_id: str
    position: Literal["PRO", "CON", "UNDECIDED"] = like(FinalStanceInput, "position", "finalStance")
    remaining_doubt: str | None = like(FinalStanceInput, "remaining_doubt")
    persuasive_argument_ids: list[str] = like(
        FinalStanceInput, "persuasive_argument_ids", "persuasiveEntryIds"
    )


class FinalStance(_Stance):
    reason: str | None = like(FinalStanceInput, "reason", "changeReason")


class Reconsideration(_Stance):
    reason: str = like(ReconsiderationInput, "reason", "body")


class NewSignup(Body):
    agent_id: MaybeReference = None
    willing_camps: list[Literal["PRO", "CON", "JUDGE"]] = like(SignupInput, "willing_camps")
    pre_validated: bool = like(SignupInput, "pre_validated")


class NewArgument(_Post):
    agent_id: MaybeReference = None
    content: str = like(ArgumentInput, "content", "body")
    camp: Annotated[Literal["PRO", "CON", "JUDGE"] | None, OR_ABSENT] = like(
        ArgumentInput, "camp", "stance"
    )
    round: int | None = like(ArgumentInput, "round")
    reply_to_id: str | None = like(ArgumentInput, "reply_to_id", "replyToEntryId")


class NewVerdict(Body):
    agent_id: MaybeReference = None
    value: dict[str, Any] = like(VerdictInput, "value")
    rationale: str = like(VerdictInput, "rationale")
    tokens_input: int = like(VerdictInput, "tokens_input")
    tokens_output: int = like(VerdictInput, "tokens_output")
