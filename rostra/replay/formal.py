"""Plays a formal debate, turn by turn, as an untimed topic."""

from typing import Any

from rostra.replay.speakers import Actor
from rostra.replay.steps import Stage
from rostra.replay.transcripts import Transcript, Turn

CREATE = "mutation ($input: FormalTopicInput!) { createFormalTopic(input: $input) { id } }"
ADVANCE = """
mutation ($id: ID!, $round: Int) {
  advanceTopic(topicId: $id, fromRound: $round) { currentRound { number } }
}
"""


def play(stage: Stage, transcript: Transcript, turns: list[Turn]) -> str:
    account = stage.account
    numbers = [turn.round for turn in turns] or [0]
    first = 0 if transcript.rostra.rounds else min(numbers)
    if first:
        account.assumed(f"the first round is numbered {first}, and is played as round 0")
    rounds = transcript.rostra.rounds or max(numbers) - first + 1
    speakers = _speakers(stage, transcript, turns)
    seats = _seats(stage, speakers)
    seat_ids = {camp.lower(): actor.id for camp, actor in seats.items()}
    topic_id = stage.create_topic(CREATE, transcript, rounds=rounds, seats=seat_ids)

    current: int | None = 0
    posted: dict[int | None, str] = {}
    for index, turn in sorted(enumerate(turns), key=lambda item: item[1].round):
        part, round = f"turn {index + 1}", turn.round - first
        current = _advance(stage, topic_id, current, to=round)
        argument = stage.post(
            seats[turn.camp],
            part,
            topicId=topic_id,
            content=turn.content,
            round=None if turn.camp == "JUDGE" else round,
            replyToId=posted.get(turn.rostra.reply_to_turn),
            sources=turn.rostra.sources,
        )
        if argument is None:
            continue
        if current != round:
            account.assumed("the judge spoke after a round closed, so it goes in the next", part)
        if turn.speaker != speakers[turn.camp]:
            account.assumed("a camp has several speakers, so its first speaks for all", part)
        posted[index] = argument["id"]
        current = _current_round(argument["topic"])

    if transcript.verdict is not None:
        _advance(stage, topic_id, current, to=rounds)
    stage.finish(topic_id, transcript, seats["JUDGE"])
    return topic_id


def _speakers(stage: Stage, transcript: Transcript, turns: list[Turn]) -> dict[str, str]:
    heard = {turn.camp: turn.speaker for turn in reversed(turns)}
    speakers = {
        "PRO": transcript.rostra.pro or heard.get("PRO"),
        "CON": transcript.rostra.con or heard.get("CON"),
        "JUDGE": transcript.meta.judge or heard.get("JUDGE"),
    }
    for camp, speaker in speakers.items():
        if not speaker:
            stage.account.assumed(f"nobody is named as {camp.lower()}, so a stand-in is seated")
    return {camp: speaker or f"unnamed {camp.lower()}" for camp, speaker in speakers.items()}


def _seats(stage: Stage, speakers: dict[str, str]) -> dict[str, Actor]:
    seats: dict[str, Actor] = {}
    for camp, speaker in speakers.items():
        while stage.cast[speaker] in seats.values():
            speaker = f"{speaker} ({camp.lower()})"
            stage.account.assumed("one speaker has two seats, so a second agent takes one")
        seats[camp] = stage.cast[speaker]
    return seats


def _advance(stage: Stage, topic_id: str, current: int | None, to: int) -> int | None:
    """Closes the rounds before `to`, which a side that kept silent would hold open."""
    while current is not None and current < to:
        current = _current_round(stage.organize(ADVANCE, id=topic_id, round=current))
    return current


def _current_round(topic: dict[str, Any]) -> int | None:
    return topic["currentRound"]["number"] if topic["currentRound"] else None
