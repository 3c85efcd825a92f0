"""Text as search stores it. No two databases fold or split text alike, so Rostra does both.

What these functions return is stored, so a change to them needs a migration that indexes afresh.
"""

import re
import string
import unicodedata
from operator import add

# Scripts that put no spaces between words, in which a search matches anywhere.
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\ua9e0-\ua9ff\uaa60-\uaa7f"
_EAST_ASIAN = (
    "\u1100-\u11ff\u2e80-\u9fff\ua960-\ua97f\uac00-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff"
)
_EMOJI = "\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
UNSPACED = re.compile(f"([{_SOUTHEAST_ASIAN}{_EAST_ASIAN}{_EMOJI}]+)")
_HAS_ALPHABET = re.compile(f"[{_SOUTHEAST_ASIAN}\u1100-\u11ff]").search
_IS_EMOJI = re.compile(f"[{_EMOJI}]").match
# Accents that no letter absorbed, and the selectors of a character's style.
_IS_IGNORED = re.compile("[\u0300-\u036f\ufe00-\ufe0f\U000e0100-\U000e01ef]").match

_ADDRESS = r"https?://[^\s()]*+(?:\([^\s()]*+\)[^\s()]*+)?"
_LINK = re.compile(rf'\[([^][]*+)\]\({_ADDRESS}(?: "[^"\n]*+")?\)')
# As on a page, un**believ**able has marks, but 3*4*5 and x**2 + y**2 have none.
_PAIRS = {
    mark: re.compile(rf"{opens}{pair}(?!\s)((?:(?!{pair}).)++)(?<!\s){pair}")
    for mark, pair, opens in [
        ("**", r"\*\*", r"(?!(?<=[A-Za-z0-9)\]%])\*++(?![A-Za-z]{2,}+\*\*)[A-Za-z0-9(\[$])"),
        ("*", r"\*", r"(?<![\w)\]%）^*])"),
        ("`", "`", "(?<![A-Za-z])"),  # where it stands for an apostrophe
        ("~~", "~~", ""),
    ]
}
# Normalizing takes quadratic time over a run of combining marks, so it is given short parts.
_PARTS = re.compile(r".{1,400}(?:\s|\Z)|.{1,400}", re.DOTALL)
# It takes in short gaps, so that a text in any script is a few long stretches.
_NOT_ASCII = re.compile(r"[^\x00-\x7f]++(?:[\x00-\x7f]{1,16}+[^\x00-\x7f]++)*")
_LOOSE_APOSTROPHE = re.compile(rb"'(?:(?<![^ ']')|(?![^ ']))")
_SEPARATORS = bytes(b for b in range(128) if not chr(b).isalnum() and chr(b) != "'")
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
# What Unicode does not take apart into a plain letter and an accent.
_PLAIN_FORMS: dict[str, str] = {
    **dict.fromkeys("‘’‛ʼʻʹ′", "'"),
    "−": "-",
    **dict(zip("øłđħŧıæœ", [*"oldhti", "ae", "oe"], strict=True)),
}

_DIGITS = (string.digits + string.ascii_lowercase).encode()
_SPACE = ord(" ")
_FIVE_BITS = bytes(byte if byte == _SPACE else _DIGITS[byte % 32] for byte in range(256))
_THREE_BITS = bytes(byte if byte == _SPACE else _DIGITS[byte % 8] for byte in range(256))
_PAD = b"00"  # keeps a code clear of InnoDB's stop words and its minimum length


def without_marks(text: str, *, keeping: str = "") -> str:
    """Drops the Markdown that can fall inside a word or a phrase: its marks, and links' targets."""
    if "](" in text:
        text = _LINK.sub(lambda link: link[1], text)
    for mark, pair in _PAIRS.items():
        if mark in text and mark != keeping:
            text = pair.sub(lambda marked: marked[1], text)
    return text


def simplified(text: str) -> str:
    """Without case, accents or width, and with only ASCII's punctuation.

    A hyphen marks each end of a run of unspaced script, where a new word starts.
    """
    text = without_marks(text).replace("´", "'").replace("`", "'")
    if not text.isascii():
        text = "".join(unicodedata.normalize("NFKC", part) for part in _PARTS.findall(text))
        text = _NOT_ASCII.sub(_simplified_stretch, text)
    return text.lower()


def fold(text: str) -> str:
    """The words of a text, each after one space. "Can't" gives " can' t", so "l'eau" has "eau"."""
    spaced = _LOOSE_APOSTROPHE.sub(b" ", simplified(text).encode().translate(_TO_SPACES))
    return b" ".join([b"", *spaced.replace(b"'", b"' ").split()]).decode()


def codes(words: str) -> set[bytes]:
    """What a full-text index is given for folded text: a checksum of the start of each word.

    The code of a word's start is the start of its code, so the index can match prefixes. Other
    words share it, so what the index finds must be checked against the text. Both databases keep a
    deleted row's entries until they next merge the index, which is why they never see a word.
    """
    if not words.isascii():
        words = UNSPACED.sub(_overlapping_pieces, words)
    distinct = b" ".join(set(words.encode().replace(b"'", b"").split()))
    starts, rests = (distinct.translate(table).split() for table in (_FIVE_BITS, _THREE_BITS))
    return {_PAD + a[:4] + b[4:12] for a, b in zip(starts, rests, strict=True) if len(a) > 1}


def entry(*texts: str) -> tuple[str, str]:
    """The words and the codes to store for some texts. No phrase runs from one into the next."""
    folded = [fold(text) for text in texts]
    return " |".join(folded), b" ".join([b"", *codes("".join(folded))]).decode()


class _Simplified(dict[int, str]):
    """A table for `str.translate`, which fills as characters are met."""

    def __missing__(self, code: int) -> str:
        if len(self) >= 2**15:
            self.clear()
        self[code] = simple = chr(code) if code < 128 else _simplified_character(chr(code))
        return simple


_SIMPLIFIED = _Simplified()


def _simplified_stretch(stretch: re.Match[str]) -> str:
    text = stretch[0].translate(_SIMPLIFIED)
    return text if text.isascii() else "-".join(UNSPACED.split(text))


def _simplified_character(character: str) -> str:
    kind = unicodedata.category(character)
    if character in _PLAIN_FORMS or kind == "Pd":
        return _PLAIN_FORMS.get(character, "-")
    if kind == "Cf" or _IS_IGNORED(character):
        return ""
    if kind[0] not in "LMN" and not (kind == "So" and _IS_EMOJI(character)):
        return " "
    base = unicodedata.normalize("NFD", character)[0]
    if base != character and unicodedata.name(character, "").startswith(("LATIN", "GREEK")):
        character = base
    folded = character.casefold()
    return _PLAIN_FORMS.get(folded, folded)


def _overlapping_pieces(run: re.Match[str]) -> str:
    """A word may start at any character. Alphabets need longer pieces to tell words apart."""
    text = run[0]
    if not _HAS_ALPHABET(text):
        return " ".join(set(map(add, text, text[1:] + " ")))  # the same pieces, made faster
    return " ".join([text[i : i + (2 if c >= "\u2300" else 4)] for i, c in enumerate(text)])
