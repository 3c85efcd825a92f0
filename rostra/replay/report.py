"""What a replay played, skipped and assumed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

PLACES_SHOWN = 10


class Heading(Enum):
    BAD_LINE = "Lines not played"
    SKIPPED = "Skipped"
    ASSUMED = "Assumed"


@dataclass
class Account:
    played: Counter[str] = field(default_factory=Counter)
    notes: dict[Heading, dict[str, list[str]]] = field(
        default_factory=lambda: {heading: defaultdict(list) for heading in Heading}
    )
    line: str = ""
    """The line being played, to which new notes refer."""

    def bad_line(self, reason: str) -> None:
        self._note(Heading.BAD_LINE, reason)

    def skipped(self, reason: str, part: str) -> None:
        self._note(Heading.SKIPPED, reason, part)

    def assumed(self, assumption: str, part: str = "") -> None:
        self._note(Heading.ASSUMED, assumption, part)

    def _note(self, heading: Heading, reason: str, part: str = "") -> None:
        self.notes[heading][reason].append(f"{self.line} ({part})" if part else self.line)

    def count(self, heading: Heading) -> int:
        return sum(map(len, self.notes[heading].values()))

    def report(self, *, in_full: bool) -> Iterator[str]:
        played = (counted(self.played[noun], noun) for noun in ("topic", "post", "verdict"))
        yield "Played {}, {} and {}.".format(*played)
        if not self.count(Heading.SKIPPED) and not self.count(Heading.BAD_LINE):
            yield "Skipped nothing."
        for heading in reversed(Heading):
            if self.notes[heading]:
                yield ""
                yield f"{heading.value}: {self.count(heading):,}"
            for reason, places in self.notes[heading].items():
                shown = places if in_full or heading is Heading.BAD_LINE else places[:PLACES_SHOWN]
                rest = len(places) - len(shown)
                yield f"  {len(places):,} × {reason}"
                yield "      " + ", ".join(shown) + (f" and {rest:,} more" if rest else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
