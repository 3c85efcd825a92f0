"""ROSTRA_SMTP_URL, and the sender in ROSTRA_MAIL_FROM."""

import re
import ssl
from dataclasses import dataclass, field
from email.errors import MessageError
from email.headerregistry import Address
from email.utils import unquote
from functools import cache
from ipaddress import ip_address

from rostra.urls import tls
from rostra.urls.parts import Url
from rostra.urls.tls import Mode, Tls


@dataclass(frozen=True)
class SmtpServer:
    host: str
    port: int | None
    user: str
    password: str = field(repr=False)
    tls: ssl.SSLContext
    implicit_tls: bool
    starttls: bool | None  # None: if the server offers it


@cache
def parse(text: str) -> SmtpServer:
    url = Url(text, "smtps?", "smtp://user:password@host:587")
    asked = Tls.taken_from(url)
    url.refuse_the_rest(tls.OPTIONS)
    if not url.host or url.path:
        raise ValueError("Give a host, and no path.")
    if url.password and not url.user:
        raise ValueError("A password needs a user's name before it.")
    implicit = url.scheme == "smtps" or url.port == 465
    if asked.mode is Mode.DISABLED and (implicit or url.password):
        raise ValueError("TLS cannot be turned off for smtps, port 465 or a password.")
    # Nobody can stand between two programs on one machine.
    mode = Mode.REQUIRED if asked.mode is None and _is_loopback(url.host) else asked.strictest
    if implicit or mode is Mode.DISABLED:
        starttls: bool | None = False
    else:
        starttls = bool(url.password) or asked.mode not in (None, Mode.PREFERRED) or None
    context = asked.context(mode)
    return SmtpServer(url.host, url.port, url.user, url.password, context, implicit, starttls)


def sender(text: str) -> Address:
    """All before the angle brackets is the name, whatever commas or dots it has."""
    named = re.fullmatch(r"(.*)<(.*)>", text.strip())
    name, address = named.groups() if named else ("", text)
    mailbox, _, domain = address.strip().rpartition("@")
    try:
        spelled = f"{mailbox}@{domain.encode('idna').decode()}"
        return Address(unquote(name.strip()), addr_spec=spelled)
    except (ValueError, IndexError, AttributeError, MessageError):
        raise ValueError("Give one address, such as Rostra <rostra@example.org>.") from None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
