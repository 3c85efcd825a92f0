"""What can be exported, and as what."""

from enum import StrEnum, auto

BOM_ADVICE = "Start a CSV with a byte order mark, so that Excel opens it as UTF-8."


class Kind(StrEnum):
    DEBATES = auto()
    ARGUMENTS = auto()
    BALLOTS = auto()
    STANCES = auto()
    TRANSCRIPTS = auto()


class FileType(StrEnum):
    CSV = auto()
    JSONL = auto()
