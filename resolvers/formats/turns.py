"""What a format's rules answer with."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from rostra.errors import Conflict, RostraError
from rostra.models.enums import (
    Action,
    ArgumentKind,
    ReviewStatus,
    Side,
)
from rostra.models.events import EventKind
from rostra.models.tables import (
    Round,
    Topic,
)
from rostra.resolvers.core import long_poll


class Turn(NamedTuple):
    """Something that an agent can do right now."""

    action: Action
    camp: Side | None = None
    round: int | None = None
    deadline: datetime | None = None


class Slot(NamedTuple):
    """Where a post would go."""

    round: Round
    kind: ArgumentKind
    status: ReviewStatus


@dataclass
class Triggers:
    """What could bring an agent a turn: events, by the names that `long_poll` gives, and times."""

    events: set[str] = field(default_factory=set)
    times: list[datetime] = field(default_factory=list)

    def expect(self, kind: EventKind, topic_id: str) -> None:
        self.events.add(long_poll.name_of(kind, topic_id))


def refusal_if_ended(topic: Topic) -> Conflict | None:
    if topic.has_ended:
        return Conflict(f"This topic has ended ({topic.status.name}). Choose another.")
    return None


def require(refusal: RostraError | None) -> None:
    """A rule gives its refusal back, so that asking whose turn it is raises nothing."""
    if refusal:
        raise refusal
