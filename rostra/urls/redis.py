"""ROSTRA_REDIS_URL. redis-py takes any option, and fails only when it connects."""

import re
from urllib.parse import quote, urlencode

from rostra.urls import tls
from rostra.urls.parts import Url
from rostra.urls.tls import Mode, Tls

_SECONDS = r"(?=.*[1-9])\d+(\.\d+)?"
_PASSED_ON = {
    "db": r"\d+",
    "username": r".+",
    "password": r".+",
    "client_name": r"[!-~]+",
    "max_connections": r"[2-9]|[1-9]\d+",  # one listens while another publishes
    "protocol": r"[23]",
    "health_check_interval": r"\d+",
    "socket_timeout": _SECONDS,
    "socket_connect_timeout": _SECONDS,
}
_CERT_REQS = {"none": False, "CERT_NONE": False, "required": True, "CERT_REQUIRED": True}


def for_redis_py(text: str) -> str:
    """The same URL, in the one spelling that redis-py honours."""
    url = Url(text, "(redis|valkey)s?|unix", "redis://host:6379/0")
    options = {name: value for name in _PASSED_ON if (value := url.take(name))}
    for name, value in options.items():
        if not re.fullmatch(_PASSED_ON[name], value):
            raise ValueError(f"The option {name!r} cannot be {value!r}.")
    database = "" if url.scheme == "unix" else url.path
    for name, value in {"username": url.user, "password": url.password, "db": database}.items():
        if value and options.get(name, value) != value:
            raise ValueError(f"The option {name!r} contradicts the rest of the URL.")
    login = f"{quote(url.user, safe='')}:{quote(url.password, safe='')}@".removeprefix(":@")
    if url.scheme == "unix":
        if url.host or not url.path:
            raise ValueError("Give a socket as unix:///run/redis/redis.sock.")
        address = f"unix://{login}/{quote(url.path)}"
    else:
        if not url.host or not re.fullmatch("[0-9]*", url.path):
            raise ValueError("Give a host, and after it at most a database's number.")
        secure = _tls_options(url)
        options |= secure
        for name in ("socket_keepalive", "retry_on_timeout"):
            if (is_on := url.flag(name)) is not None:
                options[name] = str(is_on)
        host = f"[{url.host}]" if ":" in url.host else url.host
        address = f"{'rediss' if secure else 'redis'}://{login}{host}:{url.port or 6379}/{url.path}"
    url.refuse_the_rest(f"{tls.OPTIONS} or db")
    return f"{address.rstrip('/')}?{urlencode(options)}".removesuffix("?")


def _tls_options(url: Url) -> dict[str, str]:
    """Empty for a connection in the clear."""
    asked = Tls.taken_from(url)
    files = {
        "ssl_ca_certs": url.take("ssl_ca_certs") or asked.ca,
        "ssl_certfile": url.take("ssl_certfile") or asked.cert,
        "ssl_keyfile": url.take("ssl_keyfile") or asked.key,
    }
    verifies = url.choose("ssl_cert_reqs", _CERT_REQS)
    implied = url.scheme in ("rediss", "valkeys") or verifies is not None or any(files.values())
    if not implied and asked.mode in (None, Mode.DISABLED):
        return {}
    mode = Mode.REQUIRED if asked.mode is None and verifies is False else asked.strictest
    if mode < Mode.REQUIRED or verifies not in (None, mode >= Mode.VERIFY_CA):
        raise ValueError("Its TLS options contradict each other.")
    Tls(mode, mode, *files.values()).context(mode)  # to find an unreadable file now
    return {
        "ssl_cert_reqs": "required" if mode >= Mode.VERIFY_CA else "none",
        "ssl_check_hostname": str(mode is Mode.VERIFY_IDENTITY),
    } | {name: path for name, path in files.items() if path}
