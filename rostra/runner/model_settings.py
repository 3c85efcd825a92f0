"""Where a model is served, its key, and its prices."""

import os
import re
from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    JsonValue,
    model_validator,
)

from rostra.client.errors import Stopped
from rostra.client.graphql import is_web_address
from rostra.runner.checking import Name, Table, checked

OPENAI_URL = "https://api.openai.com/v1"
OLLAMA_URL = "http://127.0.0.1:11434/v1"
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


Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]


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


def from_options(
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


def default_url() -> str:
    keyed = _variable("OPENAI_API_KEY")
    return _variable("OPENAI_BASE_URL") or (OPENAI_URL if keyed else OLLAMA_URL)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
