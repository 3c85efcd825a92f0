"""Reaching a MySQL or MariaDB server, in one way for serving and for migrating."""

from typing import Any

import aiomysql
import pymysql
from pymysql.constants import CLIENT, CR

from rostra.settings import Settings
from rostra.urls import mysql

LOGIN_SECONDS = 10


class _Connection(aiomysql.Connection):  # type: ignore[misc]
    """aiomysql itself logs in without TLS when a server, or an impostor, does not offer it."""

    requires_tls = True

    @property
    def was_closed_by_server(self) -> bool:
        """The test that aiomysql's own pool makes."""
        return bool(self._reader.eof_received or self._reader.exception())

    async def _request_authentication(self) -> None:
        if not self.server_capabilities & CLIENT.SSL:
            if self.requires_tls:
                message = "SSL is required but the server doesn't support it"
                raise pymysql.OperationalError(CR.CR_SSL_CONNECTION_ERROR, message)
            self.client_flag &= ~CLIENT.SSL
        await super()._request_authentication()


async def connect(settings: Settings, **options: Any) -> Any:
    """`options` go to aiomysql."""
    server = mysql.parse(settings.database_url or "")
    connection = _Connection(db=server.database, ssl=server.tls, **_login(server), **options)
    connection.requires_tls = server.requires_tls
    try:
        await connection._connect()
    except BaseException as error:
        connection.close()
        if isinstance(error.__cause__, OSError):  # such as an expired certificate
            raise error.__cause__ from None
        raise
    return connection


def connect_blocking(settings: Settings) -> "pymysql.Connection[Any]":
    server = mysql.parse(settings.database_url or "")
    connection = pymysql.connect(
        database=server.database,
        # Given no context, PyMySQL uses TLS if the server offers it, and verifies nothing.
        ssl=server.tls if server.requires_tls else None,
        ssl_disabled=server.tls is None,
        read_timeout=LOGIN_SECONDS,  # a wrong port may belong to a server that never speaks first
        **_login(server),
    )
    connection._read_timeout = None  # type: ignore[attr-defined]  # a migration may take hours
    return connection


def _login(server: mysql.MysqlServer) -> dict[str, Any]:
    return {
        "host": server.host,
        "port": server.port,
        "unix_socket": server.socket,
        "user": server.user,
        # Both drivers encode a password as Latin-1, and the server expects UTF-8.
        "password": server.password.encode().decode("latin-1"),
        "charset": "utf8mb4",
        # The server's `init_connect` runs after the login, and may have changed the character set
        # or autocommit. The reply to this tells the driver of the second.
        "init_command": "SET NAMES utf8mb4",
    }
