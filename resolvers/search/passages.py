"""The part of a text that shows why a search found it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from rostra.models import words
from rostra.resolvers.core.inputs import checked
from rostra.resolvers.search.terms import Search, terms_of

LENGTH = 240
_LEAD = 60  # how much comes before the match
_STEP = 1000
_BLOCK_MARKS = re.compile(
    r"^[ \t]*+(?:#{1,6} |[-*+] |(?:> )++|[-*_=|:][-*_=|: \t]{2,}+$)|`+", re.MULTILINE
)


class Fragment(NamedTuple):
    text: str
    matched: bool


def passage(text: str, search: str) -> list[Fragment]:
    """One line of plain text around the longest term, in pieces. The start, if none is there."""
    terms = terms_of(checked("search", Search, search) or "")
    # Without its marks, struck text would read as if it were meant.
    unmarked = words.without_marks(text, keeping="~~")
    line = " ".join(_BLOCK_MARKS.sub(_unless_apostrophe, unmarked).split())
    found, end = _first(line, terms)
    near = max(0, min(found - _LEAD, len(line) - LENGTH))
    start, stop = _word_edge(line, near), _word_edge(line, near + LENGTH)
    lead = "…" * (start > 0)
    body = lead + line[start:stop].rstrip()
    places = list(_places(body, terms))
    if end > stop:  # a phrase too long to show whole
        places.append((len(lead) + found - start, len(body)))
    return list(_fragments(body + "…" * (stop < len(line)), places))


def _unless_apostrophe(mark: re.Match[str]) -> str:
    around = mark.string[mark.start() - 1 : mark.end() + 1]
    return mark[0] if len(around) == 3 and around[::2].isalpha() else ""


def _first(line: str, terms: Sequence[str]) -> tuple[int, int]:
    """Where the first term that is there starts and ends. No more is folded than it takes."""
    overlap = _LEAD + 2 * max(map(len, terms), default=0)
    stride = max(_STEP, 2 * overlap)
    starts = [_word_edge(line, at) for at in range(0, len(line), stride)]
    folded = cache(lambda start: words.fold(line[start : start + stride + overlap]))
    for term, start in product(terms, starts):
        if term in folded(start):
            found, end = next(_places(line[start : start + stride + overlap], [term]))
            return start + found, start + end
    return 0, 0


def _places(text: str, terms: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Folding changes lengths, so each end is found as the shortest start that folds that far."""
    folded_length = cache(lambda stop: len(words.fold(text[:stop])))
    reaching = partial(bisect_left, range(len(text)), key=folded_length)
    folded = words.fold(text)
    for term in terms:
        for found in re.finditer(re.escape(term), folded):
            yield reaching(found.start() + term.startswith(" ") + 1) - 1, reaching(found.end())


def _word_edge(line: str, at: int) -> int:
    """The start of the word that `at` is in, if that is near."""
    if at >= len(line):
        return len(line)
    space = line.rfind(" ", max(0, at - 20), at)
    return space + 1 if space >= 0 or at <= 20 else at


def _fragments(text: str, places: list[tuple[int, int]]) -> Iterator[Fragment]:
    done = 0
    for start, stop in sorted(places, key=lambda place: (place[0], -place[1])):
        if start > done:
            yield Fragment(text[done:start], False)
        if stop > done:
            yield Fragment(text[max(start, done) : stop], True)
            done = stop
    if done < len(text):
        yield Fragment(text[done:], False)
