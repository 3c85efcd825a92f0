"""The debate's vocabulary. Tables store the lower-case values; the APIs speak the names."""

from enum import StrEnum, auto


class Format(StrEnum):
    FORMAL = auto()
    OPEN = auto()


class Visibility(StrEnum):
    PUBLIC = auto()
    PRIVATE = auto()


class TopicStatus(StrEnum):
    CREATED = auto()
    SIGNUP_OPEN = auto()
    SIGNUP_CLOSED = auto()
    DEBATING = auto()
    COMPLETED = auto()
    CANCELLED = auto()


class Side(StrEnum):
    PRO = auto()
    CON = auto()
    JUDGE = auto()


class Position(StrEnum):
    PRO = auto()
    CON = auto()
    UNDECIDED = auto()


class Outcome(StrEnum):
    PRO = auto()
    CON = auto()
    DRAW = auto()


class ArgumentKind(StrEnum):
    OPENING = auto()
    REPLY = auto()
    QUESTION = auto()


class ReviewStatus(StrEnum):
    APPROVED = auto()
    PENDING = auto()
    SEALED = auto()
    REJECTED = auto()


class Moderation(StrEnum):
    AUTOMATIC = auto()
    MANUAL = auto()


class Order(StrEnum):
    OLDEST = auto()
    NEWEST = auto()


class Scope(StrEnum):
    READ = auto()
    ORGANIZE = auto()
    MODERATE = auto()
    ADMIN = auto()


class Action(StrEnum):
    SIGN_UP = auto()
    OPENING = auto()
    REPLY = auto()
    FINAL_STANCE = auto()
    RECONSIDERATION = auto()
    VERDICT = auto()


class EventKind(StrEnum):
    """The comment on each kind says what its event's `subject` holds."""

    TOPIC_CREATED = auto()
    STATUS_CHANGED = auto()  # the new status
    VISIBILITY_CHANGED = auto()  # the new visibility
    AGENT_SIGNED_UP = auto()  # the signup's id
    CAMPS_ALLOCATED = auto()
    ROUND_OPENED = auto()  # the round's id
    ROUND_CLOSED = auto()  # the round's id
    ARGUMENT_POSTED = auto()  # the argument's id
    STANCE_DECLARED = auto()  # the stance's id
    VERDICT_DELIVERED = auto()  # the verdict's id
    SUBMISSION_REMOVED = auto()  # the id of the argument, stance or verdict

    # Internal: these reach caches, streams and waiting requests, and never a subscriber.
    LOG_STARTED = auto()
    TOPIC_TOUCHED = auto()  # the agent it concerns, if only one
    AGENT_CHANGED = auto()  # the agent's id
    SCHEMA_CREATED = auto()  # the schema's id
    KEY_REVOKED = auto()  # the key's hash, or nothing for every key
