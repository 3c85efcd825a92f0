"""ROSTRA_DATABASE_URL."""

import ssl
from dataclasses import dataclass, field
from functools import cache

from rostra.urls import tls
from rostra.urls.parts import Url
from rostra.urls.tls import Mode, Tls


@dataclass(frozen=True)
class MysqlServer:
    host: str
    port: int
    socket: str | None
    user: str
    password: str = field(repr=False)
    database: str
    tls: ssl.SSLContext | None
    requires_tls: bool


@cache
def parse(text: str) -> MysqlServer:
    url = Url(text, r"(mysql2?|mariadb)(\+\w+)?", "mysql://user:password@host:3306/database")
    socket = url.take("unix_socket", "socket", "socketPath")
    asked = Tls.taken_from(url)
    # Both describe what every connection does anyway.
    url.choose("charset", {"utf8mb4": True, "utf8": True})
    url.choose("reconnect", {"true": True})
    url.refuse_the_rest(f"{tls.OPTIONS} or unix_socket")
    if not (url.host or socket):
        raise ValueError("Give a host, or the option unix_socket.")
    if not url.path:
        raise ValueError("It must end with the database's name.")
    mode = Mode.PREFERRED if asked.mode is None else asked.mode
    if socket and mode >= Mode.REQUIRED:
        raise ValueError("A Unix socket does not use TLS. Remove the TLS options.")
    return MysqlServer(
        host=url.host or "localhost",
        port=url.port or 3306,
        socket=socket,
        user=url.user,
        password=url.password,
        database=url.path,
        tls=None if socket or mode is Mode.DISABLED else asked.context(mode),
        requires_tls=mode >= Mode.REQUIRED,
    )
