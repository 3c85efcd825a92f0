"""Reading what a person typed into a search box."""

import re
from typing import Annotated

from pydantic import AfterValidator

from rostra.models import words
from rostra.resolvers.core.inputs import OR_ABSENT, text

MAX_TERMS = 50

_QUOTES = '"“”„‟«»「」『』＂'
_QUOTED = re.compile(f"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]")
_LETTERS = r"[0-9a-z\x80-\U0010ffff]++"
# "don't", "GPT-4" and "3.5" are each one word to whoever typed them.
_WORD = re.compile(rf"{_LETTERS}(?:(?:['-]++|(?<=\d)[.,](?=\d)){_LETTERS})*")


def terms_of(search: str) -> list[str]:
    """What a text's folded words must contain, longest first. A search with none matches nothing.

    A term starts with the space that comes before a word, unless its script has no spaces.
    """
    parts = _QUOTED.split(search)
    loose, phrases = " ".join(parts[::2]), parts[1::2]
    folded = filter(None, map(words.fold, [*phrases, *_WORD.findall(words.simplified(loose))]))
    terms = {term[1:] if words.UNSPACED.match(term, 1) else term for term in folded}
    return sorted(terms, key=lambda term: (-len(term), term))


def _few_terms(search: str) -> str:
    if len(terms_of(search)) > MAX_TERMS:
        raise ValueError(f"Use at most {MAX_TERMS} words, or put a passage in quotes")
    return search


Search = Annotated[Annotated[str, text(4000), AfterValidator(_few_terms)] | None, OR_ABSENT]
