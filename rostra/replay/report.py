"""What a replay played, skipped and assumed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

from rostra.client.terminal import counted

PLACES_SHOWN = 10


class Heading(Enum):
    ASSUMED = "Assumed"
    SKIPPED = "Skipped"
    LOST = "Verdicts lost"
    BAD_LINE = "Lines not played"


FAULTS = (Heading.LOST, Heading.BAD_LINE)


@dataclass
class Report:
    played: Counter[str] = field(default_factory=Counter)
    played_before: int = 0
    notes: dict[Heading, dict[str, list[str]]] = field(
        default_factory=lambda: {heading: defaultdict(list) for heading in Heading}
    )

    @property
    def has_faults(self) -> bool:
        return any(self.notes[heading] for heading in FAULTS)

    def lines(self, *, in_full: bool) -> Iterator[str]:
        played = (counted(self.played[noun], noun) for noun in ("topic", "post", "verdict"))
        yield "Played {}, {} and {}.".format(*played)
        if self.played_before:
            yield f"Left alone {counted(self.played_before, 'topic')} that an earlier run played."
        if not (self.notes[Heading.SKIPPED] or self.has_faults):
            yield "Skipped nothing."
        for heading, reasons in self.notes.items():
            if reasons:
                yield ""
                yield f"{heading.value}: {sum(map(len, reasons.values())):,}"
            for reason, places in reasons.items():
                shown = places if in_full or heading in FAULTS else places[:PLACES_SHOWN]
                rest = len(places) - len(shown)
                yield f"  {len(places):,} × {reason}"
                yield "      " + ", ".join(shown) + (f" and {rest:,} more" if rest else "")


@dataclass
class Notes:
    """Adds to the report, about one line of a file."""

    report: Report
    line: str

    def assumed(self, assumption: str, part: str = "") -> None:
        self._add(Heading.ASSUMED, assumption, part)

    def skipped(self, reason: str, part: str) -> None:
        self._add(Heading.SKIPPED, reason, part)

    def lost(self, reason: str, part: str) -> None:
        self._add(Heading.LOST, reason, part)

    def bad_line(self, reason: str) -> None:
        self._add(Heading.BAD_LINE, reason)

    def _add(self, heading: Heading, reason: str, part: str = "") -> None:
        self.report.notes[heading][reason].append(f"{self.line} ({part})" if part else self.line)
