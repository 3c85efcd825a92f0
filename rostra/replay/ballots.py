"""A transcript's verdict and ballots, as values that fit one verdict schema."""

from dataclasses import dataclass
from typing import Any

from rostra.client import limits, values
from rostra.client.graphql import Json
from rostra.replay.report import Notes
from rostra.replay.transcripts import (
    BallotDetails,
    RecordedBallot,
    Result,
    Transcript,
    VerdictSchema,
)

NO_REASON = "No reason was recorded."
NO_CONFIDENCE = VerdictSchema(
    id="binary-without-confidence",
    description="Who won and why, from a record that does not say how sure the judge was.",
    shape={"decision": "pro|con|draw", "key_reasoning": "string"},
)


@dataclass
class Ballot:
    judge: str | None
    value: Json
    rationale: str
    details: BallotDetails


@dataclass
class Panel:
    chair: str | None
    others: list[str]
    ballots: list[Ballot]
    schema: VerdictSchema | None
    """None is the gateway's own `binary`."""


def decision(value: Any) -> str | None:
    word = values.keyword(str(value))
    if word in ("tie", "draw", "both_bad", "tie (bothbad)", "tie (inconsistent)"):
        return "draw"
    return word if word in ("pro", "con") else None


def confidence(value: Any) -> float | None:
    """A bare number above 10 is a percentage. One from 1 to 10 may be on any scale."""
    number = values.number(value)
    if number is not None and 10 < number <= 100 and "%" not in values.keyword(str(value)):
        return number / 100
    return number if number is not None and 0 <= number <= 1 else None


def panel_of(transcript: Transcript, chair: str | None, notes: Notes) -> Panel:
    recorded = _first_ballots(transcript, chair, notes)
    chair = chair or next((ballot.judge for ballot in recorded if ballot.judge), None)
    schema = transcript.rostra.verdict_schema
    if schema:
        fitted = [(each, each.rostra.value or {}) for each in recorded]
    else:
        fitted = [(each, value) for each in recorded if (value := _binary(each, transcript, notes))]
        given = [value["confidence"] is not None for _, value in fitted]
        if not all(given):
            if any(given):
                notes.assumed("only some ballots have a confidence, so none is kept")
            schema = NO_CONFIDENCE
            fitted = [(each, {k: value[k] for k in schema.shape}) for each, value in fitted]
    ballots = [
        Ballot(each.judge or chair, value, _rationale(each, value), each.rostra)
        for each, value in fitted
    ]
    judges = dict.fromkeys([*transcript.rostra.panel, *(ballot.judge for ballot in ballots)])
    others = [judge for judge in judges if judge and judge != chair]
    room = limits.JUDGES - 1 if transcript.turns is not None else 0
    for judge in others[room:]:
        notes.lost(f"A debate of this format has no seat for judge number {room + 2}.", judge)
    seated = [ballot for ballot in ballots if ballot.judge not in others[room:]]
    return Panel(chair, others[:room], seated, schema)


def _first_ballots(transcript: Transcript, chair: str | None, notes: Notes) -> list[RecordedBallot]:
    """One for each judge. The verdict is the chair's, unless it only sums up the others."""
    first: dict[str, RecordedBallot] = {}
    for ballot in transcript.meta.ballots:
        first.setdefault(ballot.judge, ballot)
    if len(first) < len(transcript.meta.ballots):
        notes.assumed("a judge has several ballots, so its first counts")
    verdict, is_exported = transcript.verdict, any(each.rostra.value for each in first.values())
    if verdict is None or is_exported or (first and not chair):
        return list(first.values())
    details = transcript.rostra.model_dump(include={"rationale", "tokens_input", "tokens_output"})
    ruling = RecordedBallot.model_construct(
        judge=chair or "",
        decision=verdict.get("decision"),
        confidence=verdict.get("confidence"),
        key_reasoning=verdict.get("key_reasoning"),
        rostra=BallotDetails(value=verdict, **details),
    )
    own = first.pop(ruling.judge, None)
    if own and decision(own.decision) != decision(ruling.decision):
        ruling = own
    elif own:  # the verdict is the same ruling, with its reasons
        ruling = own.model_copy(update={"key_reasoning": own.key_reasoning or ruling.key_reasoning})
    return [ruling, *first.values()]


def _binary(ballot: RecordedBallot, transcript: Transcript, notes: Notes) -> Json | None:
    given = dict(ballot) | (ballot.rostra.value or {})
    part = f"ballot of {ballot.judge}" if transcript.meta.ballots else "verdict"
    if not (decided := decision(given["decision"])):
        notes.lost(f"The decision is {given['decision']!r:.60}; give pro, con or draw.", part)
        return None
    sure = confidence(given["confidence"])
    if sure is None and given["confidence"] not in (None, ""):
        notes.assumed("a confidence is not from 0 to 1 or a percentage, so it is left out", part)
    reason = str(given["key_reasoning"] or "")
    if not reason.strip():
        reason = NO_REASON
        if not isinstance(transcript, Result):
            notes.assumed(f'the verdict gives no reason, so it reads "{NO_REASON}"', part)
    return {"decision": decided, "confidence": sure, "key_reasoning": reason}


def _rationale(ballot: RecordedBallot, value: Json) -> str:
    """If it is cut, the value still holds all of it."""
    reasons = (ballot.rostra.rationale, value.get("key_reasoning"), NO_REASON)
    text = next(reason for reason in reasons if isinstance(reason, str) and reason.strip())
    return text if len(text) <= limits.PROSE else f"{text[: limits.PROSE - 1]}…"
