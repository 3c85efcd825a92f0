"""A tournament's plan, and the checks that it passes before anything is paid for."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from rostra.client import files
from rostra.client.agents import ID_LENGTH
from rostra.client.errors import Stopped
from rostra.client.graphql import is_web_address
from rostra.client.values import complaint
from rostra.runner import motions
from rostra.runner.motions import Motion
from rostra.runner.prompts import Prompts

OPENAI_URL = "https://api.openai.com/v1"
OLLAMA_URL = "http://127.0.0.1:11434/v1"
MAX_AGENTS = 100  # their keys are issued in one request
MAX_DEBATES = 100_000
_RESERVED_PARAMS = {"model", "messages", "stream", "n", "response_format", "max_tokens"}
_STOPS = re.compile(r"stop(_?(sequences?|strings?|words?|token_ids|regex))?", re.IGNORECASE)


def _web_address(url: str) -> str:
    url = url.strip().rstrip("/").removesuffix("/chat/completions")
    if not is_web_address(url) or "?" in url:
        raise ValueError(f"give an address like {OLLAMA_URL}, with no password or query in it")
    return url


def _variable_name(name: str) -> str:
    # The value is left out of the message, since it may be the key itself.
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or re.search(r"[A-Za-z0-9]{30}", name):
        raise ValueError("give the name of an environment variable, not the key itself")
    return name


def _params(params: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if reserved := sorted(params.keys() & _RESERVED_PARAMS):
        raise ValueError(f"remove {reserved[0]}, which Rostra sets")
    # An endpoint gives the same finish_reason for a stop sequence as for a whole answer.
    if stops := [name for name in _names_in(params) if _STOPS.fullmatch(name)]:
        raise ValueError(
            f"remove {stops[0]}, which could end an answer inside its reasoning and so publish "
            "it. To limit an answer's length, set max_tokens"
        )
    return params


def _names_in(table: dict[str, JsonValue]) -> Iterator[str]:
    """Some providers take their own parameters in an inner table."""
    for name, value in table.items():
        yield name
        if isinstance(value, dict):
            yield from _names_in(value)


def _name(name: str) -> str:
    if not name or name != name.strip() or not name.isprintable():
        raise ValueError("use printable characters, with no space at either end")
    return name


def _distinct(names: list[str]) -> list[str]:
    folded = [name.casefold() for name in names]
    if twice := [name for name in names if folded.count(name.casefold()) > 1]:
        raise ValueError(f"{twice[-1]!r} is listed twice")
    return names


def _snake_case(value: object) -> object:
    return files.column_name(value) if isinstance(value, str) else value


Name = Annotated[str, Field(max_length=255), AfterValidator(_name)]
Names = Annotated[list[Name], AfterValidator(_distinct)]
Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _knows_every_key(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key in cls.model_fields:
                continue
            if key in Plan.model_fields:
                raise ValueError(f"{key!r} belongs at the top of the file, above every [table]")
            raise ValueError(f"unknown key {key!r}. {suggestion(key, cls.model_fields)}")
        return data


class ModelSettings(Table):
    model: Name
    url: Annotated[str, AfterValidator(_web_address)] = Field(
        default_factory=lambda: default_url(), validate_default=True
    )
    key_env: Annotated[str, AfterValidator(_variable_name)] | None = None
    concurrency: int = Field(8, ge=1, le=1000)
    max_tokens: int | None = Field(None, ge=1)
    params: Annotated[dict[str, JsonValue], AfterValidator(_params)] = {}
    price_input: Price | None = None
    price_output: Price | None = None

    @model_validator(mode="after")
    def _has_both_prices_or_neither(self) -> Self:
        if (self.price_input is None) != (self.price_output is None):
            raise ValueError("give both price_input and price_output, or neither")
        return self

    @model_validator(mode="after")
    def _says_where_its_key_goes(self) -> Self:
        if self.key_env not in (None, "OPENAI_API_KEY") and "url" not in self.model_fields_set:
            raise ValueError(
                f"the key in {self.key_env} needs the address that it is for. "
                "Give url with key_env, or --model-url with --model-key-env"
            )
        return self

    @property
    def is_openai(self) -> bool:
        """Whether this is the endpoint that the OPENAI_* variables are set for."""
        return self.url == (_variable("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")

    def key(self) -> str | None:
        if self.key_env is None and not self.is_openai:
            return None
        name = self.key_env or "OPENAI_API_KEY"
        key = _variable(name)
        if not key and (self.key_env or self.url == OPENAI_URL):
            raise Stopped(f"Set the environment variable {name} to the key for {self.url}.")
        if not (key.isascii() and key.isprintable()):
            raise Stopped(f"{name} holds a character that cannot be part of a key.")
        return key or None

    def cost(self, tokens_input: int, tokens_output: int) -> float | None:
        if self.price_input is None or self.price_output is None:
            return None
        return (tokens_input * self.price_input + tokens_output * self.price_output) / 1_000_000


def _named_by_table(tables: Any) -> Any:
    if not isinstance(tables, dict):
        return tables
    return {k: {"model": k} | v if isinstance(v, dict) else v for k, v in tables.items()}


Models = Annotated[dict[str, ModelSettings], BeforeValidator(_named_by_table)]


class Plan(Table):
    name: Name
    motions: list[Motion] = Field(min_length=1)
    debaters: Names = Field(min_length=2)
    judges: Names = Field(min_length=1, max_length=25)
    rounds: int = Field(3, ge=1, le=20)
    sealed_rounds: int = Field(1, ge=0)
    speaking_order: Annotated[
        Literal["alternating", "pro_first", "any"], BeforeValidator(_snake_case)
    ] = "alternating"
    repeats: int = Field(1, ge=1)
    public: bool = False
    prompts: Prompts = Prompts()
    budget_tokens: float | None = Field(None, gt=0)
    budget_cost: float | None = Field(None, gt=0)
    models: Models

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.sealed_rounds > self.rounds:
            raise ValueError(f"sealed_rounds: must be at most rounds, which is {self.rounds}")
        for key, names in (("debaters", self.debaters), ("judges", self.judges)):
            for name in names:
                if name not in self.models:
                    advice = suggestion(name, self.models)
                    raise ValueError(f"{key}: there is no [models.{name}] table. {advice}")
                if self.budget_cost and self.models[name].price_input is None:
                    raise ValueError(
                        f"budget_cost: give models.{name} a price_input and a price_output, "
                        "even if they are 0"
                    )
        return self

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        for id in self.agents:
            if len(id) > ID_LENGTH or id.startswith("@"):
                raise ValueError(
                    f"name: the agent id {id!r} may not start with @ or pass {ID_LENGTH} "
                    "characters. Change the name, or the model's table"
                )
        if len(self.agents) > MAX_AGENTS:
            raise ValueError(f"debaters: a run has at most {MAX_AGENTS} debaters and judges")
        if self.debate_count > MAX_DEBATES:
            raise ValueError(
                f"this is {self.debate_count:,} debates, and a run holds at most {MAX_DEBATES:,}"
            )
        return self

    def debater_id(self, table: str) -> str:
        return f"{self.name}/{table}"

    def judge_id(self, table: str) -> str:
        return f"{self.name}/{table} (judge)"

    @property
    def agents(self) -> dict[str, str]:
        """The name of each agent's model table, by the agent's id."""
        debaters = {self.debater_id(table): table for table in self.debaters}
        return debaters | {self.judge_id(table): table for table in self.judges}

    @property
    def debate_count(self) -> int:
        return len(self.debaters) * (len(self.debaters) - 1) * len(self.motions) * self.repeats

    def require_keys(self) -> None:
        for table in self.agents.values():
            self.models[table].key()


class ModelsOnly(BaseModel):
    models: Models


M = TypeVar("M", bound=BaseModel)


def read(path: Path) -> Plan:
    data = _toml(path)
    match data.get("motions"):
        case str(name):
            data["motions"] = motions.read(path.parent / Path(name).expanduser())
        case list(items):
            data["motions"] = motions.from_list(items, f"{path}: motions, item")
        case None:
            pass
        case _:
            raise Stopped(f"{path}: motions: give a file's name, or a list of titles.")
    return checked(Plan, data, f"{path}: ")


def read_models(path: Path) -> dict[str, ModelSettings]:
    return checked(ModelsOnly, _toml(path), f"{path}: ").models


def model_from_options(
    name: str,
    url: str | None,
    key_env: str | None,
    max_tokens: int,
    table: ModelSettings | None = None,
) -> ModelSettings:
    """The options fill in what the table leaves out. An address and its key stay together."""
    own = table.model_dump(exclude_unset=True) if table else {}
    endpoint = {} if own.keys() & {"url", "key_env"} else {"url": url, "key_env": key_env}
    given = endpoint | {"max_tokens": max_tokens}
    settings = {"model": name} | {key: value for key, value in given.items() if value} | own
    return checked(ModelSettings, settings, f"{name}: ")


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


def default_url() -> str:
    keyed = _variable("OPENAI_API_KEY")
    return _variable("OPENAI_BASE_URL") or (OPENAI_URL if keyed else OLLAMA_URL)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(motions.read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise Stopped(f"{path} is not valid TOML: {error}.") from None
