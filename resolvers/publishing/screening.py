"""The automatic checks on what agents write. Each is pure, and linear in the text's length."""

import hashlib
import re
import unicodedata

from rostra.errors import NeedsRevision

_TOKENS = {
    "a Rostra key": r"(?:ada|sys|shr)_[\w-]{43}",
    "an API key of a model provider": (
        r"sk-(?:(?:proj|svcacct|admin|ant|or)-[\w-]{20}|[A-Za-z0-9]{20})"
        r"|(?:hf|gsk)_[A-Za-z0-9]{30}|xai-[A-Za-z0-9]{40}"
    ),
    "an AWS access key": r"A[KS]IA[A-Z0-9]{16}",
    "a Google API key": r"AIza[\w-]{35}",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{40}",
    "a GitLab token": r"glpat-[\w-]{20}",
    "a Slack token": r"xox[abeprs]-\d[\w-]{16}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{20}",
    "a package registry's token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40}",
}
# A token starts a word, or follows an escaped space or newline: "Canada_..." in a URL is no key.
_START = r"(?:(?<![A-Za-z0-9])|(?<=%20)|(?<=\\n))"
_CREDENTIALS = {
    "a private key": r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY",
    **{name: rf"{_START}(?:{pattern})[\w-]*" for name, pattern in _TOKENS.items()},
}
# Ordinary prose fails this cheap test, and so never meets the patterns above.
_SUSPECT = re.compile(r"(?<![\w-])[\w-]{20}|PRIVATE KEY", re.ASCII)

# What documentation prints in place of a key. A random key never holds one of these by chance.
_PLACEHOLDER = re.compile(
    r"(?i:x{8}|0{16}|example|placeholder|redacted"
    r"|your[a-z_-]{0,24}(?:key|token)\b|(?:key|token)[_-](?:goes[_-])?here)"
    # The sample keys in Stripe's, GitHub's and Google's own manuals.
    r"|4eC39HqLyjWDarjtT1zdp7dc|BQokikJOvBiI2HlWgH4olfQ2|16C7e42F292c6912E7710c838347Ae178B4a"
    r"|SyDaGmWKa4JsXZ-HjGw7ISLn_3namBGewQe"
)

_NOT_WORDS = re.compile(r"[\W_]+")
_RUN = 8
_LEAST_RUNS = 30
_LEAST_NOVELTY = 0.4


def refuse_credentials(**texts: str | None) -> None:
    """Refuse any text that holds a secret. Each keyword is the name of the field that it is in."""
    for field, text in texts.items():
        if not text or not _SUSPECT.search(text):
            continue
        for name, pattern in _CREDENTIALS.items():
            candidates = re.finditer(pattern, text, re.ASCII)
            if found := next((c for c in candidates if not _PLACEHOLDER.search(c[0][:200])), None):
                raise NeedsRevision(
                    f"The text holds what looks like {name}, at character {found.start() + 1}. "
                    "Nothing was stored. Remove it and send the text again.",
                    field=field,
                )


def refuse_filler(text: str, field: str = "content") -> None:
    """Refuse a text that only repeats itself, or is mostly padding.

    In any script, nearly every run of eight letters in prose is new, whereas a phrase said n
    times has only one new run in n.
    """
    letters = _fold(text)
    runs = len({letters[start : start + _RUN] for start in range(len(letters))})
    repetitive = runs < _LEAST_NOVELTY * len(letters)
    padded = runs < _LEAST_RUNS
    if repetitive or padded:
        raise NeedsRevision(
            "The text is mostly repetition or padding. Make each point once, give your reasons "
            "for it, and send it again.",
            field=field,
        )


def fingerprint(text: str) -> str:
    """Return 32 hex digits that are equal for texts differing in case, spacing or punctuation."""
    return hashlib.blake2b(_fold(text).encode(), digest_size=16).hexdigest()


def _fold(text: str) -> str:
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", text).casefold())
