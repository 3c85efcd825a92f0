"""A server's URL in parts. No error quotes a password."""

import re
from collections.abc import Mapping
from typing import TypeVar
from urllib.parse import unquote, urlsplit

T = TypeVar("T")

_URL = re.compile(r"(?P<scheme>[\w+]+)://((?P<login>[^/?#]*)@)?(?P<rest>.*)")
_ENCODE = "Percent-encode any /, ? or # in the password."
_FLAGS = dict.fromkeys(("true", "1", "yes", "on"), True)
_FLAGS |= dict.fromkeys(("false", "0", "no", "off"), False)


class Url:
    """Options are taken by any spelling: `ssl-ca`, `ssl_ca` and `sslCa` are one name."""

    def __init__(self, text: str, schemes: str, example: str) -> None:
        found = _URL.fullmatch(text)
        if not found or not re.fullmatch(schemes, found["scheme"].lower()):
            raise ValueError(f"Give a URL such as {example}.")
        self.scheme = found["scheme"].lower()
        user, _, password = (found["login"] or "").partition(":")
        self.user, self.password = _decoded(user), _decoded(password)
        try:
            rest = urlsplit(f"//{found['rest']}")
            self.host, self.port = rest.hostname or "", rest.port
            self.host.encode("idna")
        except ValueError:
            raise ValueError(f"The host or port is not valid. {_ENCODE}") from None
        # An @ after the host, and not in an option's value, is the true end of the password.
        if "#" in text or "@" in rest.path + re.sub("=[^&]*", "", rest.query):
            raise ValueError(_ENCODE)
        if self.port == 0:
            raise ValueError("The port cannot be 0.")
        self.path = _decoded(rest.path).removeprefix("/")
        self._options: dict[str, tuple[str, str]] = {}
        for pair in filter(None, rest.query.split("&")):
            name, _, value = map(_decoded, pair.partition("="))
            if self._options.setdefault(_plain(name), (name, value))[1] != value:
                raise ValueError(f"The option {name!r} is given twice.")

    def take(self, *names: str) -> str | None:
        """The value of an option that goes by any of these names."""
        given = {self._options.pop(key)[1] for key in map(_plain, names) if key in self._options}
        if len(given) > 1:
            raise ValueError(f"The option {names[0]!r} is given twice.")
        if given == {""}:
            raise ValueError(f"The option {names[0]!r} needs a value.")
        return given.pop() if given else None

    def choose(self, name: str, meanings: Mapping[str, T]) -> T | None:
        if (value := self.take(name)) is None:
            return None
        for spelling, meaning in meanings.items():
            if _plain(spelling) == _plain(value):
                return meaning
        raise ValueError(f"The option {name!r} must be one of: {', '.join(meanings)}.")

    def flag(self, name: str) -> bool | None:
        return self.choose(name, _FLAGS)

    def refuse_the_rest(self, known: str) -> None:
        for name, _ in self._options.values():
            raise ValueError(f"The option {name!r} is not supported. Remove it, or use {known}.")


def flags(*, on: T, off: T) -> dict[str, T]:
    return {word: on if is_on else off for word, is_on in _FLAGS.items()}


def _decoded(part: str) -> str:
    try:
        return unquote(part, errors="strict")
    except UnicodeDecodeError:
        raise ValueError("Percent-encode it as UTF-8, and write a % itself as %25.") from None


def _plain(word: str) -> str:
    return re.sub(r"[-_ ]", "", word.lower())
