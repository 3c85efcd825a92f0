"""The debates in a file: transcripts, and results with no text."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rostra.client import files
from rostra.client.files import BadRow
from rostra.client.graphql import Json
from rostra.client.values import keyword, one_line
from rostra.replay import ballots, transcripts
from rostra.replay.transcripts import Result, Transcript

# One title for all, since the figures take each title to be a motion of its own.
UNTITLED = "Which of the two is better?"
SIDE_COLUMNS = (("model_a", "model_b"), ("a", "b"), ("pro", "con"))
WINNER_COLUMNS = ("winner", "decision")
TITLE_COLUMNS = ("question", "title", "prompt")
_WINNERS = {"a": "pro", "model_a": "pro", "b": "con", "model_b": "con"}


class Debate(NamedTuple):
    line: int
    transcript: Transcript
    fields: Json
    """All of its row, including what a replay has no use for."""


def read(path: Path) -> Iterator[Debate | BadRow]:
    header = files.Header(_names_a_result, "model_a, model_b and winner (or a, b and winner)")
    for row in files.rows(path, header):
        if isinstance(row, BadRow):
            yield row
            continue
        try:
            yield Debate(row.line, _transcript(row.fields), row.fields)
        except ValueError as error:
            yield BadRow(row.line, str(error))


def _names_a_result(names: Collection[str]) -> bool:
    has_sides = any(pro in names and con in names for pro, con in SIDE_COLUMNS)
    return has_sides and any(name in names for name in WINNER_COLUMNS)


def _transcript(fields: Json) -> Transcript:
    row = {files.column_name(name): value for name, value in fields.items()}
    columns = next((pair for pair in SIDE_COLUMNS if row.keys() & pair), None)
    if columns is None or row.get("turns") is not None or row.get("entries") is not None:
        return transcripts.parse(fields)
    pro, con = (_text(row, name) for name in columns)
    winner = _text(row, *WINNER_COLUMNS)
    if pro is None or con is None or winner is None:
        missing = [*columns, "winner"][[pro, con, winner].index(None)]
        raise ValueError(f"{missing} is missing")
    numbered = (number := _text(row, "question_id")) and f"Question {number}"
    verdict = {name: row.get(name) for name in ("confidence", "key_reasoning")}
    result = {
        "title": _text(row, *TITLE_COLUMNS) or numbered or UNTITLED,
        "turns": [],
        "sides": {"PRO": pro, "CON": con},
        "verdict": verdict | {"decision": _decision(winner, pro, con)},
        "meta": {"judge": _judge(row.get("judge")), "correct_camp": row.get("correct_camp")},
    }
    return transcripts.parse(result, Result)


def _decision(winner: str, pro: str, con: str) -> str:
    named = {pro: "pro", con: "con"} if pro != con else {}
    found = (
        _WINNERS.get(files.column_name(keyword(winner)))
        or ballots.decision(winner)
        or named.get(winner)
    )
    if not found:
        raise ValueError(f"the winner is {winner[:60]!r}; give a, b, tie or a model's name")
    return found


def _judge(value: Any) -> Any:
    """Some sets give a judge as its model and then its prompt."""
    return value[0] if isinstance(value, list) and value else value


def _text(row: Json, *names: str) -> str | None:
    """The first of these columns that holds text or a number."""
    for value in map(row.get, names):
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, str | int | float) and (text := one_line(str(value))):
            return text
    return None
