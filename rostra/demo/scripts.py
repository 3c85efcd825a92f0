"""The sample debates, from samples/*.toml. A script refers to its own lines by number, from 1."""

import tomllib
from importlib.resources import files
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

from rostra.models.enums import Position, Side

NOTICE = "*A scripted sample: its speakers, places and figures are made up.*"


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Speech(Part):
    camp: Side
    content: str
    reply_to: int | None = None
    sources: list[dict[str, str]] = []


class OpenSpeech(Speech):
    speaker: int


class Declaration(Part):
    speaker: int
    position: Position
    reconsiders: bool = False
    reason: str | None = None
    doubt: str | None = None
    credits: list[int] = []


class Ruling(Part):
    value: dict[str, Any]
    rationale: str


class Script(Part):
    title: str
    summary: str
    pro_claim: str
    con_claim: str
    tags: list[str]

    def topic(self) -> dict[str, Any]:
        """The fields of a public topic that nobody will take for a real one."""
        return {
            "title": self.title,
            "summary": f"{self.summary}\n\n{NOTICE}",
            "pro_claim": self.pro_claim,
            "con_claim": self.con_claim,
            "tags": ["sample", *self.tags],
            "visibility": "public",
        }


class FormalScript(Script):
    sealed_rounds: int = 0
    turns: list[Speech]
    verdict: Ruling


class OpenScript(Script):
    steps: list[OpenSpeech | Declaration]
    verdict: Ruling | None = None


S = TypeVar("S", bound=Script)


def _load(kind: type[S], name: str) -> S:
    text = (files("rostra.demo") / "samples" / f"{name}.toml").read_text(encoding="utf-8")
    return kind.model_validate(tomllib.loads(text))


FORMAL = [_load(FormalScript, n) for n in ("buses", "flaky-tests", "homework", "library-fines")]
OPEN = _load(OpenScript, "night-market")
UPCOMING = _load(Script, "upcoming")
STANDING = _load(OpenScript, "your-turn")
