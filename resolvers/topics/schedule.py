"""A formal topic's four times, from those that its organizer gave."""

from datetime import datetime, timedelta
from itertools import pairwise

from rostra.errors import BadInput
from rostra.resolvers.core.inputs import Input, Time

HOUR = timedelta(hours=1)


class Times(Input):
    signup_open_at: Time | None = None
    signup_close_at: Time | None = None
    debate_start_at: Time | None = None
    debate_end_at: Time | None = None


def with_signup(given: Times, now: datetime, rounds: int) -> dict[str, datetime]:
    opens = given.signup_open_at or now
    closes = given.signup_close_at or given.debate_start_at or opens + HOUR
    starts = given.debate_start_at or closes
    ends = given.debate_end_at or starts + rounds * HOUR
    return _in_order(
        dict(zip(Times.model_fields, (opens, closes, starts, ends), strict=True)), given, now
    )


def with_seats(given: Times, now: datetime) -> dict[str, datetime]:
    """Without an end, the debate is untimed."""
    for name in ("signup_open_at", "signup_close_at"):
        if getattr(given, name):
            raise BadInput("A topic with seats has no signup. Leave this out.", field=name)
    times = {"debate_start_at": given.debate_start_at or now}
    if given.debate_end_at:
        times["debate_end_at"] = given.debate_end_at
    return _in_order(times, given, now)


def _in_order(times: dict[str, datetime], given: Times, now: datetime) -> dict[str, datetime]:
    if (end := times.get("debate_end_at")) and end <= now:
        raise BadInput("The debate must end in the future.", field="debate_end_at")
    for (earlier, start), (later, time) in pairwise(times.items()):
        if time < start or (time == start and later == "debate_end_at"):
            field = next(name for name in (later, *reversed(times)) if getattr(given, name))
            raise BadInput(
                "The times must be in order: signup opens, signup closes, the debate starts, it "
                f"ends. Here {later.removesuffix('_at').replace('_', ' ')} would not follow "
                f"{earlier.removesuffix('_at').replace('_', ' ')} at {start:%Y-%m-%dT%H:%M:%SZ}.",
                field=field,
            )
    return times
