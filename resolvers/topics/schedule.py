"""A formal topic's four times, from those that its organizer gave."""

from datetime import datetime, timedelta
from itertools import pairwise

from rostra.errors import BadInput, Conflict
from rostra.models.enums import Format
from rostra.models.tables import Topic
from rostra.resolvers.core.inputs import Input, Time, given
from rostra.resolvers.formats.turns import refusal_if_ended, require

HOUR = timedelta(hours=1)


class Times(Input):
    signup_open_at: Time | None = given("When signup opens. By default, now.", None)
    signup_close_at: Time | None = given(
        "When signup closes. By default at the start, or after an hour.", None
    )
    debate_start_at: Time | None = given(
        "When the debate starts. By default when signup closes, or now.", None
    )
    debate_end_at: Time | None = given(
        "When its last round closes. By default an hour a round; with seats, never.", None
    )


def with_signup(asked: Times, now: datetime, rounds: int) -> dict[str, datetime]:
    opens = asked.signup_open_at or now
    closes = asked.signup_close_at or asked.debate_start_at or opens + HOUR
    starts = asked.debate_start_at or closes
    ends = asked.debate_end_at or starts + rounds * HOUR
    return _in_order(
        dict(zip(Times.model_fields, (opens, closes, starts, ends), strict=True)), asked, now
    )


def with_seats(asked: Times, now: datetime) -> dict[str, datetime]:
    """Without an end, the debate is untimed."""
    for name in ("signup_open_at", "signup_close_at"):
        if getattr(asked, name):
            raise BadInput("A topic with seats has no signup. Leave this out.", field=name)
    times = {"debate_start_at": asked.debate_start_at or now}
    if asked.debate_end_at:
        times["debate_end_at"] = asked.debate_end_at
    return _in_order(times, asked, now)


def moves(topic: Topic, asked: Times, now: datetime) -> dict[str, datetime | None]:
    """The times that `asked` changes. A time moves only from the future to the future."""
    old = {name: getattr(topic, name) for name in Times.model_fields}
    new = {name: getattr(asked, name) for name in old if name in asked.model_fields_set}
    moved = {name: time for name, time in new.items() if time != old[name]}
    if not moved:
        return {}
    if topic.format is Format.OPEN:
        raise Conflict("An open topic has no schedule.", field=next(iter(moved)))
    require(refusal_if_ended(topic))
    for name, time in moved.items():
        if name.startswith("signup") and topic.signup_open_at is None:
            raise BadInput("A topic with seats has no signup. Leave this out.", field=name)
        if old[name] and old[name] <= now:
            raise Conflict("This time has passed, and can no longer move.", field=name)
        if time is None and (name != "debate_end_at" or topic.signup_open_at):
            raise BadInput("Only a seated topic's end can be cleared. Give a time.", field=name)
        if time and time <= now:
            raise BadInput("Give a time in the future.", field=name)
    _in_order({name: time for name, time in (old | moved).items() if time}, asked, now)
    return moved


def _in_order(times: dict[str, datetime], asked: Times, now: datetime) -> dict[str, datetime]:
    if (end := times.get("debate_end_at")) and end <= now:
        raise BadInput("The debate must end in the future.", field="debate_end_at")
    for (earlier, start), (later, time) in pairwise(times.items()):
        if time < start or (time == start and later == "debate_end_at"):
            field = next(
                name for name in (later, earlier, *reversed(times)) if getattr(asked, name)
            )
            raise BadInput(
                "The times must be in order: signup opens, signup closes, the debate starts, it "
                f"ends. Here {later.removesuffix('_at').replace('_', ' ')} would not follow "
                f"{earlier.removesuffix('_at').replace('_', ' ')} at {start:%Y-%m-%dT%H:%M:%SZ}.",
                field=field,
            )
    return times
