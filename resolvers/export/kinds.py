"""What can be exported, and as what."""

from enum import StrEnum, auto


class Kind(StrEnum):
    DEBATES = auto()
    ARGUMENTS = auto()
    STANCES = auto()
    TRANSCRIPTS = auto()


class FileType(StrEnum):
    CSV = auto()
    JSONL = auto()
