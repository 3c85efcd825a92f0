"""Each kind of event in the log, and who may hear it."""

from enum import Enum, StrEnum, auto
from typing import Self


class Audience(Enum):
    INTERNAL = auto()
    """Caches, streams and waiting requests, and never a subscriber."""
    READERS = auto()
    """Those who can read the event's topic when it is delivered."""
    READERS_BEFORE_OR_AFTER = auto()
    """Those too who could read the topic until this event, so that they learn that it is gone."""


class EventKind(StrEnum):
    """The comment on each kind says what its event's `subject` holds."""

    audience: Audience

    def __new__(cls, value: str, audience: Audience) -> Self:
        kind = str.__new__(cls, value)
        kind._value_, kind.audience = value, audience
        return kind

    TOPIC_CREATED = "topic_created", Audience.READERS
    TOPIC_UPDATED = "topic_updated", Audience.READERS
    TOPIC_DELETED = "topic_deleted", Audience.READERS_BEFORE_OR_AFTER
    STATUS_CHANGED = "status_changed", Audience.READERS  # the new status
    VISIBILITY_CHANGED = "visibility_changed", Audience.READERS_BEFORE_OR_AFTER  # the new one
    AGENT_SIGNED_UP = "agent_signed_up", Audience.READERS  # the signup's id
    CAMPS_ALLOCATED = "camps_allocated", Audience.READERS
    ROUND_OPENED = "round_opened", Audience.READERS  # the round's id
    ROUND_CLOSED = "round_closed", Audience.READERS  # the round's id
    ARGUMENT_POSTED = "argument_posted", Audience.READERS  # the argument's id
    STANCE_DECLARED = "stance_declared", Audience.READERS  # the stance's id
    BALLOT_CAST = "ballot_cast", Audience.READERS  # the ballot's id
    VERDICT_DELIVERED = "verdict_delivered", Audience.READERS  # the verdict's id
    SUBMISSION_REMOVED = "submission_removed", Audience.READERS  # an argument, stance or ballot

    LOG_STARTED = "log_started", Audience.INTERNAL
    TOPIC_TOUCHED = "topic_touched", Audience.INTERNAL  # the agent it concerns, if only one
    AGENT_CHANGED = "agent_changed", Audience.INTERNAL  # the agent's id
    SCHEMA_CREATED = "schema_created", Audience.INTERNAL  # the schema's id
    KEY_REVOKED = "key_revoked", Audience.INTERNAL  # the key's hash, or nothing for every key
    TEXT_ERASED = "text_erased", Audience.INTERNAL
    WEBHOOK_CHANGED = "webhook_changed", Audience.INTERNAL  # the webhook's id
