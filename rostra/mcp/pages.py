"""Long texts in pages that a model's client will take whole."""

from collections.abc import Iterable
from itertools import dropwhile
from typing import Annotated, Any, NamedTuple

import orjson

from rostra.errors import BadInput
from rostra.mcp import views
from rostra.mcp.tools import Result
from rostra.models.tables import Ruling
from rostra.resolvers.core.inputs import OR_ABSENT, Storable

PAGE_BYTES = 60_000  # under the 25,000 tokens at which some clients refuse a tool's result
_LEAST_PART = 2000
_LONGEST_IN_HEADING = 4000

After = Annotated[Storable | None, OR_ABSENT]


class Text(NamedTuple):
    place: str  # finds it again on a later call
    section: str
    facts: Result
    content: str
    untrusted: Result = {}  # the rest of what its author wrote


class Place(NamedTuple):
    """Where a page starts: at a text, and some characters into it."""

    text: str
    offset: int

    def __str__(self) -> str:
        return f"{self.text}:{self.offset}"

    @classmethod
    def parse(cls, after: str) -> "Place":
        text, _, offset = after.rpartition(":")
        if not (text and offset.isdecimal() and len(offset) < 10):
            raise BadInput("Send the `after` that the last page gave, exactly.", field="after")
        return cls(text, int(offset))


def set_apart(**written: Any) -> tuple[Result, list[Text]]:
    """The values that are short enough for a heading, and the rest as sections of text."""
    long = {name: value for name, value in written.items() if _size(value) > _LONGEST_IN_HEADING}
    short = {name: value for name, value in written.items() if name not in long}
    as_text = {n: v if isinstance(v, str) else orjson.dumps(v).decode() for n, v in long.items()}
    return views.fields(**short), sections(**as_text)


def sections(**materials: str | None) -> list[Text]:
    return [Text(name, name, {}, content) for name, content in materials.items() if content]


def ruling(row: Ruling | None) -> tuple[Result | None, list[Text]]:
    if row is None:
        return None, []
    said, long = set_apart(value=row.verdict_json, rationale=row.rationale)
    untrusted = {"judge": row.judge_agent_id, **said}
    texts = [text._replace(section=f"verdict_{text.section}") for text in long]
    return views.fields(id=row.id, outcome=row.outcome, untrusted=untrusted), texts


def starting_at(texts: Iterable[Text], start: Place | None) -> list[Text]:
    rest = list(dropwhile(lambda text: start is not None and text.place != start.text, texts))
    if start and not rest:
        raise BadInput("That text has changed or gone. Start again without this.", field="after")
    return rest


def fitting(items: Iterable[Result]) -> list[Result]:
    """The first items of a list that fit on a page, and always one."""
    kept, room = list[Result](), PAGE_BYTES
    for item in items:
        room -= _size(item)
        if kept and room < 0:
            break
        kept.append(item)
    return kept


def fill(page: Result, texts: Iterable[Text], start: Place | None) -> Place | None:
    """Adds to `page` what fits, each text under its section. Says where the next page starts."""
    room = PAGE_BYTES - _size(page)
    for text in texts:
        offset = start.offset if start and start.text == text.place else 0
        room -= _size([text.facts, text.untrusted])
        rest = text.content[offset : offset + PAGE_BYTES + 1]
        fits = _size(rest) <= room
        # A text that a page of its own would hold is never split.
        if not fits and (room < _LEAST_PART or (_size(rest) < PAGE_BYTES // 2 and not offset)):
            return Place(text.place, offset)
        part = rest if fits else _start_of(rest, room)
        split = views.fields(continued=bool(offset) or None, continues=not fits or None)
        written = views.fields(content=part, **({} if offset else text.untrusted))
        page.setdefault(text.section, []).append(text.facts | split | {"untrusted": written})
        if not fits:
            return Place(text.place, offset + len(part))
        room -= _size(part)
    return None


def _size(value: Any) -> int:
    return len(orjson.dumps(value))


def _start_of(text: str, room: int) -> str:
    while (size := _size(text)) > room:
        text = text[: len(text) * room // size]
    return text
