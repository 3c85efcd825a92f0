"""The TLS that a URL asks for, in the spellings of the drivers that providers write URLs for."""

import ssl
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, Self

from rostra.urls.parts import Url, flags

OPTIONS = "ssl-mode, ssl-ca, ssl-cert, ssl-key"


class Mode(IntEnum):
    """MySQL's names, from the weakest."""

    DISABLED = 0
    PREFERRED = 1
    REQUIRED = 2
    VERIFY_CA = 3
    VERIFY_IDENTITY = 4


def _at_least(mode: Mode) -> set[Mode]:
    return {each for each in Mode if each >= mode}


_ANY, _OFF = set(Mode), {Mode.DISABLED}
_ON, _VERIFIED, _NAMED = map(_at_least, (Mode.REQUIRED, Mode.VERIFY_CA, Mode.VERIFY_IDENTITY))
_SWITCH = flags(on=_ON, off=_OFF)
# Each value of each option, and the modes that agree with it.
_ALLOWED = {
    "ssl-mode": {mode.name: {mode} for mode in Mode}
    | {"disable": _OFF, "prefer": {Mode.PREFERRED}, "require": {Mode.REQUIRED}}
    | {"verify-full": _NAMED},
    "ssl": _SWITCH
    | {'{"rejectUnauthorized":true}': _NAMED, '{"rejectUnauthorized":false}': {Mode.REQUIRED}},
    "tls": _SWITCH | {"skip-verify": {Mode.REQUIRED}, "preferred": {Mode.PREFERRED}},
    "sslaccept": {"strict": _NAMED, "accept_invalid_certs": {Mode.REQUIRED}},
    "useSSL": _SWITCH,
    "requireSSL": flags(on=_ON, off=_ANY),
    "ssl_disabled": flags(on=_OFF, off=_ANY),
    "verifyServerCertificate": flags(on=_VERIFIED, off=_ANY - _VERIFIED),
    "ssl_verify_cert": flags(on=_VERIFIED, off=_ANY - _VERIFIED),
    "ssl_verify_identity": flags(on=_NAMED, off=_ANY - _NAMED),
    "ssl_check_hostname": flags(on=_NAMED, off=_ANY - _NAMED),
}


class Tls(NamedTuple):
    mode: Mode | None  # None if the URL does not say whether to use TLS
    strictest: Mode  # that the URL allows
    ca: str | None
    cert: str | None
    key: str | None

    @classmethod
    def taken_from(cls, url: Url) -> Self:
        """A URL that asks for TLS gets the strictest mode that all its options allow."""
        ca = url.take("ssl-ca", "sslrootcert")
        cert, key = url.take("ssl-cert"), url.take("ssl-key")
        if key and not cert:
            raise ValueError("The option 'ssl-key' needs 'ssl-cert'.")
        asked = [url.choose(name, meanings) for name, meanings in _ALLOWED.items()]
        if ca:  # as in MySQL's own client, naming a CA turns REQUIRED into VERIFY_CA
            asked = [{Mode.VERIFY_CA} if each == {Mode.REQUIRED} else each for each in asked]
        asked += [_VERIFIED if ca else None, _ON if cert else None]
        allowed = _ANY.intersection(*filter(None, asked))
        if not allowed:
            raise ValueError("Its TLS options contradict each other.")
        is_open = allowed >= {Mode.DISABLED, Mode.PREFERRED}
        return cls(None if is_open else max(allowed), max(allowed), ca, cert, key)

    def context(self, mode: Mode) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = mode is Mode.VERIFY_IDENTITY
        try:
            if mode < Mode.VERIFY_CA:
                context.verify_mode = ssl.CERT_NONE
            elif self.ca:
                context.load_verify_locations(Path(self.ca).expanduser())
            else:
                context.load_default_certs()
        except OSError as error:
            raise ValueError(f"Cannot load the CA in {self.ca!r}: {error}") from None
        try:
            if self.cert:
                # Given no password, OpenSSL would wait for one to be typed.
                context.load_cert_chain(self.cert, self.key, password="")
        except OSError as error:
            raise ValueError(f"Cannot load {self.cert!r} and its key: {error}") from None
        return context
