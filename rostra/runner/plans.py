"""A tournament's plan, and the checks that it passes before anything is paid for."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    model_validator,
)

from rostra.client import files, limits
from rostra.client.errors import Stopped
from rostra.runner import motions
from rostra.runner.checking import Name, Table, checked, suggestion
from rostra.runner.model_settings import ModelSettings
from rostra.runner.motions import Motion
from rostra.runner.prompts import Prompts

MAX_AGENTS = 100  # their keys are issued in one request
MAX_DEBATES = 100_000


def _distinct(names: list[str]) -> list[str]:
    folded = [name.casefold() for name in names]
    if twice := [name for name in names if folded.count(name.casefold()) > 1]:
        raise ValueError(f"{twice[-1]!r} is listed twice")
    return names


def _snake_case(value: object) -> object:
    return files.column_name(value) if isinstance(value, str) else value


Names = Annotated[list[Name], AfterValidator(_distinct)]


def _named_by_table(tables: Any) -> Any:
    if not isinstance(tables, dict):
        return tables
    for name, table in tables.items():
        for key in table if isinstance(table, dict) else ():
            if key in Plan.model_fields:
                raise ValueError(
                    f"{key!r} belongs at the top of the file, above every [table], "
                    f"and not under [models.{name}]"
                )
    return {k: {"model": k} | v if isinstance(v, dict) else v for k, v in tables.items()}


Models = Annotated[dict[str, ModelSettings], BeforeValidator(_named_by_table)]


class Plan(Table):
    name: Name
    motions: list[Motion] = Field(min_length=1)
    debaters: Names = Field(min_length=2)
    judges: Names = Field(min_length=1, max_length=limits.JUDGES)
    rounds: int = Field(3, ge=1, le=limits.ROUNDS)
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
            if len(id) > limits.NAME or id.startswith("@"):
                raise ValueError(
                    f"name: the agent id {id!r} may not start with @ or pass {limits.NAME} "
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


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(motions.read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise Stopped(f"{path} is not valid TOML: {error}.") from None
