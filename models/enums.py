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


class SpeakingOrder(StrEnum):
    ANY = auto()
    PRO_FIRST = auto()
    ALTERNATING = auto()
