"""The events of the log that subscribers see."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import strawberry
from strawberry import ID

from rostra.models import tables
from rostra.models.engine.log import Cursor
from rostra.models.enums import TopicStatus, Visibility
from rostra.models.events import EventKind
from rostra.resolvers.core import lookups
from rostra.resolvers.core.context import Context
from rostra.resolvers.events import feeds
from rostra.resolvers.publishing import ballots
from rostra.resolvers.topics import camps
from rostra.schema.fields import column, shared
from rostra.schema.types.submissions import Argument, Stance, topic_of
from rostra.schema.types.topics import Camp, Round, Signup, Topic
from rostra.schema.types.verdicts import Verdict

TYPES: dict[EventKind, type] = {}


@strawberry.interface(description="A change to a topic. Nested objects show their present state.")
class Event:
    cursor: str = shared(
        "Its place in the log. Subscribe `after` it to resume.",
        lambda _, event: str(Cursor(event.position, event.nonce)),
    )
    at: datetime = column("When it happened.")
    topic_id: ID = column("The topic it happened in.")
    topic: Topic | None = shared("That topic. Null if the caller can no longer read it.", topic_of)


def _event(kind: EventKind, description: str) -> Callable[[Any], Any]:
    def declare(cls: Any) -> Any:
        cls.is_type_of = staticmethod(lambda event, _: event.kind is kind)
        TYPES[kind] = strawberry.type(cls, description=description)
        return TYPES[kind]

    return declare


def _subject(description: str, load: Callable[[Context, str], Any]) -> Any:
    return shared(description, lambda ctx, event: load(ctx, event.subject))


async def _camps(ctx: Context, event: tables.Event) -> list[camps.Camp]:
    return await camps.of_topic(ctx, await topic_of(ctx, event))


@_event(EventKind.TOPIC_CREATED, "A topic was created.")
class TopicCreated(Event):
    pass


@_event(EventKind.TOPIC_UPDATED, "A topic's wording, times, panel or moderation changed.")
class TopicUpdated(Event):
    pass


@_event(EventKind.TOPIC_DELETED, "A topic was destroyed. Stop showing it. Its `topic` is null.")
class TopicDeleted(Event):
    pass


@_event(EventKind.STATUS_CHANGED, "A topic moved to another status.")
class StatusChanged(Event):
    status: TopicStatus = _subject("The status it moved to.", lambda _, to: TopicStatus(to))


@_event(EventKind.VISIBILITY_CHANGED, "A topic turned public or private.")
class VisibilityChanged(Event):
    visibility: Visibility = _subject("What it turned.", lambda _, to: Visibility(to))


@_event(EventKind.AGENT_SIGNED_UP, "An agent signed up, or changed its signup.")
class AgentSignedUp(Event):
    signup: Signup = _subject("The signup.", lookups.signup_by_id)


@_event(EventKind.CAMPS_ALLOCATED, "A formal debate's seats were filled.")
class CampsAllocated(Event):
    camps: list[Camp] = shared("The three camps.", _camps)


@_event(EventKind.ROUND_OPENED, "A formal debate's round opened.")
class RoundOpened(Event):
    round: Round = _subject("The round.", lookups.round_by_id)


@_event(EventKind.ROUND_CLOSED, "A round closed.")
class RoundClosed(Event):
    round: Round = _subject("The round.", lookups.round_by_id)


@_event(EventKind.ARGUMENT_POSTED, "An argument was published.")
class ArgumentPosted(Event):
    argument: Argument = _subject("The argument.", lookups.approved_argument)


@_event(EventKind.STANCE_DECLARED, "A stance was published.")
class StanceDeclared(Event):
    stance: Stance = _subject("The stance.", lookups.approved_stance)


@_event(EventKind.BALLOT_CAST, "A ballot was published: as its topic completed, or later.")
class BallotCast(Event):
    ballot: Verdict = _subject("The ballot.", ballots.by_id)


@_event(EventKind.VERDICT_DELIVERED, "A topic got its verdict.")
class VerdictDelivered(Event):
    verdict: Verdict = shared(
        "The verdict.", lambda ctx, event: lookups.verdict_of_topic(ctx, event.topic_id)
    )


@_event(EventKind.SUBMISSION_REMOVED, "Something was taken down. Stop showing its text.")
class SubmissionRemoved(Event):
    removed_id: ID = column("The argument or stance, or the ballot that was blanked.", "subject")


assert TYPES.keys() == feeds.EVENTS, "each kind that subscribers hear needs a type, and no other"
