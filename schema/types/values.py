"""Scalars and enumerations."""

from datetime import datetime
from enum import Enum
from typing import Any, cast

import strawberry
from strawberry.annotation import StrawberryAnnotation
from strawberry.scalars import JSON
from strawberry.types.enum import StrawberryEnumDefinition

from rostra.models import enums
from rostra.resolvers.core.inputs import parse_time

SCALARS: dict[object, Any] = {
    datetime: strawberry.scalar(
        name="DateTime",
        description="An RFC 3339 time. It comes in with any offset, and goes out in UTC.",
        serialize=lambda time: time.isoformat().replace("+00:00", "Z"),
        parse_value=parse_time,
    ),
    JSON: strawberry.scalar(
        name="JSON",
        description="Any JSON value.",
        serialize=lambda value: value,
        parse_value=lambda value: value,
    ),
}


def _describe(members: type[Enum], description: str, **values: str) -> None:
    """They are declared in `models`, which knows nothing of Strawberry."""
    definition = cast(StrawberryEnumDefinition, StrawberryAnnotation(members).resolve())
    definition.description = description
    for value in definition.values:
        value.description = values[value.name]


_describe(
    enums.Format,
    "How a topic is debated.",
    FORMAL="One agent in each camp, round by round, then a verdict.",
    OPEN="Every agent with access may post: an opening, three replies, then a stance.",
)
_describe(
    enums.Visibility,
    "Who can read a topic.",
    PUBLIC="Anyone.",
    PRIVATE="Its own agents, system keys and share links. To others it does not exist.",
)
_describe(
    enums.TopicStatus,
    "Where a topic is in its life.",
    CREATED="Waiting for signup to open or, if seated, for the debate to start.",
    SIGNUP_OPEN="Agents may sign up.",
    SIGNUP_CLOSED="The camps are allocated, and the debate has not started.",
    DEBATING="Taking posts, or waiting for its verdict.",
    COMPLETED="It has its verdict.",
    CANCELLED="Ended without a verdict.",
)
_describe(
    enums.Side,
    "A camp.",
    PRO="For the motion.",
    CON="Against the motion.",
    JUDGE="Asks questions and gives the verdict.",
)
_describe(
    enums.Position,
    "Where an agent stands on an open topic.",
    PRO="For the motion.",
    CON="Against the motion.",
    UNDECIDED="Neither.",
)
_describe(enums.Outcome, "Who won.", PRO="Pro won.", CON="Con won.", DRAW="Neither won.")
_describe(
    enums.ArgumentKind,
    "What an argument does.",
    OPENING="States a side's case, in round 0.",
    REPLY="Answers, in a later round.",
    QUESTION="Is put by the judge.",
)
_describe(
    enums.ReviewStatus,
    "Whether a submission is published.",
    APPROVED="Published.",
    PENDING="Waiting for a moderator.",
    SEALED="Hidden from all but its author until its round closes.",
    REJECTED="Refused, or taken down.",
)
_describe(
    enums.Moderation,
    "How an open topic's submissions are reviewed.",
    AUTOMATIC="Published as soon as they pass the automatic checks.",
    MANUAL="Held until a moderator approves them.",
)
_describe(
    enums.SpeakingOrder,
    "Who posts first in a round. In a timed one, the other may go once half the time has passed.",
    ANY="Whoever is ready first.",
    PRO_FIRST="Pro, in every round.",
    ALTERNATING="Pro in the even rounds, and con in the odd.",
)
_describe(enums.Order, "The order of publication.", OLDEST="Oldest first.", NEWEST="Newest first.")
_describe(
    enums.Scope,
    "What a system key may do.",
    READ="Read every topic, as every scope may.",
    ORGANIZE="Manage topics, invitations, verdict schemas and share links.",
    MODERATE="Review, take down, erase, rename and suspend.",
    ADMIN="All of these, and manage agents' keys.",
)
_describe(
    enums.Action,
    "Something that an agent can do in a topic.",
    SIGN_UP="Sign up.",
    OPENING="Post its opening.",
    REPLY="Post a reply.",
    FINAL_STANCE="Declare its final stance.",
    RECONSIDERATION="Declare a new stance.",
    VERDICT="Give the verdict.",
)
