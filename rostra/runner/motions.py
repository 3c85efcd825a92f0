"""The motions of a tournament, from a list or from a file of lines, CSV or JSON."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rostra.client import files, limits
from rostra.client.errors import Stopped
from rostra.client.values import complaint, keyword, one_line

TITLE_COLUMNS = ("title", "motion", "question")
HEADER = files.Header(lambda names: any(n in names for n in TITLE_COLUMNS), "a title column")

Prose = Annotated[str, Field(max_length=limits.PROSE)]
Context = Annotated[str, Field(max_length=limits.CONTEXT)]
AnyCase = BeforeValidator(lambda value: keyword(value) if isinstance(value, str) else value)


class Motion(BaseModel):
    """The limits are the gateway's, checked here so that no run stops part of the way through."""

    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True)

    title: str = Field(max_length=limits.LINE)
    summary: Prose | None = None
    pro_claim: Prose | None = None
    con_claim: Prose | None = None
    context: Context | None = None
    debater_context: Context | None = None
    expected: Annotated[Literal["pro", "con", "draw"] | None, AnyCase] = None


def read(path: Path) -> list[Motion]:
    try:
        if path.suffix.lower() in (".csv", ".tsv", ".json", ".jsonl", ".ndjson"):
            rows = list(files.rows(path, HEADER))
        else:
            rows = _lines(path)
    except OSError as error:
        raise Stopped(f"Cannot read the motions in {path}: {error.strerror}.") from None
    if not rows:
        raise Stopped(f"{path} holds no motions.")
    return _motions(rows, f"{path} line")


def from_list(items: list[Any], source: str) -> list[Motion]:
    fields = [item if isinstance(item, dict) else {"title": item} for item in items]
    return _motions((files.Row(*row) for row in enumerate(fields, start=1)), source)


def read_text(path: Path) -> str:
    with files.open_text(path) as file:
        text = file.read()
    for number, line in enumerate(text.split("\n"), start=1):
        if not files.is_text(line):
            raise Stopped(f"{path} line {number}: {files.NOT_UTF8}.")
    return text


def _lines(path: Path) -> list[files.Row | files.BadRow]:
    lines = list(files.unfenced(read_text(path).split("\n")))
    if HEADER.matches([files.column_name(cell) for cell in lines[0].split("\t")]):
        return list(files.rows(path, HEADER))  # a spreadsheet, saved as text
    return [files.Row(n, {"title": line}) for n, line in enumerate(lines, start=1) if line.strip()]


def _motions(rows: Iterable[files.Row | files.BadRow], source: str) -> list[Motion]:
    places: dict[str, int] = {}
    motions = []
    for row in rows:
        try:
            if isinstance(row, files.BadRow):
                raise ValueError(row.reason)
            motion = parse(row.fields)
            if motion.title in places:
                raise ValueError(
                    f"the same title as {source.split()[-1]} {places[motion.title]}. "
                    "To debate a motion more than once, set repeats"
                )
        except ValueError as error:
            raise Stopped(f"{source} {row.line}: {error}.") from None
        places[motion.title] = row.line
        motions.append(motion)
    return motions


def parse(given: dict[str, Any]) -> Motion:
    """A blank is a missing value. Other columns are ignored, unless one looks like a slip."""
    fields = {}
    for heading, value in given.items():
        name = files.column_name(heading)
        near = difflib.get_close_matches(name, Motion.model_fields, n=1, cutoff=0.8)
        if name in ("expected_outcome", "expectedoutcome"):
            near = ["expected"]
        if near and name not in Motion.model_fields:
            raise ValueError(f"{heading!r} is not a column. Rename it {near[0]!r}, or remove it")
        if isinstance(value, str):
            if not files.is_text(value):
                raise ValueError(files.NOT_UTF8)
            value = value.strip() or None
        if value is not None:
            fields[name] = value
    if title := next((fields[name] for name in TITLE_COLUMNS if name in fields), None):
        fields["title"] = one_line(title) if isinstance(title, str) else title
    try:
        return Motion.model_validate(fields)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    message = "is missing" if error["type"] == "missing" else complaint(error)
    if error["loc"] == ("title",) and error["type"] == "string_too_long":
        message += ". Move the rest to the summary"
    raise ValueError(f"{error['loc'][0]}: {message}")
