"""The ways in which endpoints that are "compatible" differ, and what their errors mean."""

import asyncio
import re
from dataclasses import dataclass, field, replace
from typing import Self

from rostra.client.graphql import Json

FORMATS = ("json_schema", "json_object", None)

TOO_LONG = re.compile(
    r"context[ _](length|window|size)|maximum context|(prompt|input) is too long"
    r"|too many (input )?tokens|input token count|max_model_len|reduce the length",
    re.IGNORECASE,
)
# Not the bare word "quota", which some providers also use for a limit that lifts in a minute.
OUT_OF_QUOTA = re.compile(
    r"insufficient[ _](quota|credit|balance|funds)|credit balance|billing_hard_limit", re.IGNORECASE
)
_FORMAT = re.compile(r"response_format|json[ _]?(schema|object|mode)|structured output", re.I)
_ROLES = re.compile(r"alternat|\broles?\b|\b(system|developer)\b.{0,20}(message|instruction)", re.I)


@dataclass(frozen=True)
class Wording:
    """How to word a request for one model. Each starts as most endpoints like it."""

    limit_name: str = "max_tokens"
    system_role: bool = True
    format: str | None = FORMATS[0]

    def request(self, messages: list[Json], schema: Json | None, limit: int | None) -> Json:
        """The first message is the system's, and the rest alternate, starting with the user's."""
        if not self.system_role:
            system, first, *rest = messages
            joined = f"{system['content']}\n\n{first['content']}"
            messages = [{"role": "user", "content": joined}, *rest]
        request: Json = {"messages": messages}
        if limit:
            request[self.limit_name] = limit
        if schema and self.format:
            request["response_format"] = {"type": self.format}
        if schema and self.format == "json_schema":
            form = {"name": "answer", "strict": True, "schema": schema}
            request["response_format"]["json_schema"] = form
        return request

    def after(self, refusal: str, request: Json) -> Self | None:
        """What to try next, if the refusal names something that can be worded differently."""
        if "max_tokens" in request and re.search(
            r"max_completion_tokens|(?i:unsupported|unknown|unrecognized).{0,40}max_tokens", refusal
        ):
            return replace(self, limit_name="max_completion_tokens")
        if "response_format" in request and _FORMAT.search(refusal):
            return self.with_plainer_format()
        if self.system_role and _ROLES.search(refusal):
            return replace(self, system_role=False)
        return None

    def with_plainer_format(self) -> Self:
        return replace(self, format=FORMATS[FORMATS.index(self.format) + 1])


@dataclass
class Quirks:
    """What has been learned of one model at one endpoint."""

    wording: Wording = Wording()
    format_works: bool = False
    starts_inside_reasoning: bool = False
    omits_usage: bool = False
    first_calls: dict[bool, asyncio.Event] = field(default_factory=dict)
    """Set when the first call for JSON (True) or for prose (False) has ended."""
