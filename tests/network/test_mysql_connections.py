"""Managed databases: TLS, sockets, passwords, and a server with defaults of its own."""

import asyncio
import socket
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pymysql
import pytest
from packaging.requirements import Requirement

from rostra.errors import CannotStart
from rostra.models import migrations
from rostra.models.engine.drivers import mysql_connect
from rostra.models.engine.drivers.mysql_connect import connect
from rostra.settings import Settings
from tests.support import PEPPER, ROOT, DatabaseServer, Process

PASSWORD = "密码 café/@#?"
TITLE = "辩论 café 🚌"


class Managed(DatabaseServer):
    """It requires TLS, and starts an ordinary user's sessions in a way that Rostra must undo."""

    def __init__(self, folder, certificates):
        tls = certificates.fill("--ssl-ca={ca} --ssl-cert={server} --ssl-key={server_key}")
        super().__init__(
            folder,
            *tls.split(),
            "--require-secure-transport=ON",
            "--character-set-server=latin1",
            "--init-connect=SET NAMES latin1, autocommit = 0, sql_mode = 'NO_BACKSLASH_ESCAPES'",
        )

    async def ready(self):
        return self.socket.exists() and await Process.ready(self) and await super().ready()

    def connect(self, database=None):
        path = str(self.socket)
        return pymysql.connect(unix_socket=path, user="root", database=database, autocommit=True)

    def url_with(self, query, host="127.0.0.1", user="rostra"):
        login = f"{user}:{quote(PASSWORD, safe='')}"
        return f"mysql://{login}@{host and f'{host}:{self.port}'}/rostra?{query}"


@pytest.fixture(scope="module")
async def managed(certificates):
    with tempfile.TemporaryDirectory() as folder:  # short enough for a socket's path
        async with Managed(Path(folder), certificates) as server:
            server.sql(
                "CREATE DATABASE rostra",
                f"CREATE USER rostra@localhost IDENTIFIED BY '{PASSWORD}'",
                f"CREATE USER certified@localhost IDENTIFIED BY '{PASSWORD}' REQUIRE X509",
                "GRANT ALL ON rostra.* TO rostra@localhost, certified@localhost",
            )
            yield server


@pytest.fixture
def serve(launch, tmp_path):
    return lambda url: launch(
        {"database_url": url, "key_pepper": PEPPER, "data_dir": tmp_path, "rate_limits": False}
    )


async def test_a_managed_database_is_migrated_served_and_stores_text_exactly(
    managed, certificates, serve
):
    gateway = await serve(managed.url_with(f"ssl_ca={certificates.ca}"))
    followed = "subscription ($after: String) { events(after: $after) { __typename } }"
    async with gateway.admin.subscribe(followed, after=await gateway.admin.cursor()) as events:
        topic = await gateway.open_topic(title=TITLE, summary="it's a \\ sign")
        assert await events.next() == {"__typename": "TopicCreated"}
    managed.sql("FLUSH PRIVILEGES")  # MySQL then asks for the password itself
    await gateway.restart()

    read = await gateway.anyone.one("query ($id: ID!) {topic(id: $id) {title summary}}", id=topic)
    assert read == {"title": TITLE, "summary": "it's a \\ sign"}
    stored = managed.sql(f"SELECT HEX(title) FROM rostra.topics WHERE id = '{topic}'")
    assert stored == [(TITLE.encode().hex().upper(),)]


def test_a_migration_sends_text_exactly(managed):
    with migrations.exclusively(Settings(database_url=managed.url_with(""))) as connection:
        sent = connection.exec_driver_sql(f"SELECT HEX('{TITLE}'), CHAR_LENGTH('{TITLE}')").one()
    assert sent == (TITLE.encode().hex().upper(), len(TITLE))


async def ciphers(url):
    """The cipher of a connection for migrating, and that of one for serving."""
    settings, question = Settings(database_url=url), "SHOW STATUS LIKE 'Ssl_cipher'"
    with migrations.exclusively(settings) as connection:
        migrating = connection.exec_driver_sql(question).one()[1]
    with closing(await connect(settings)) as connection:
        await (cursor := await connection.cursor()).execute(question)
        return migrating, (await cursor.fetchone())[1]


@pytest.mark.parametrize(
    ("query", "where"),
    [
        ("", {}),
        ("ssl-mode=REQUIRED", {}),
        ("ssl-mode=VERIFY_CA&ssl-ca={ca}", {"host": "localhost"}),
        ("ssl-ca={ca}&ssl-cert={client}&ssl-key={client_key}", {"user": "certified"}),
    ],
)
async def test_every_connection_uses_tls(managed, certificates, query, where):
    assert all(await ciphers(managed.url_with(certificates.fill(query), **where)))


async def test_ssl_true_trusts_the_systems_authorities(managed, certificates, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificates.ca))
    assert all(await ciphers(managed.url_with("ssl=true")))


@pytest.mark.parametrize(
    ("query", "host"),
    [("ssl_ca={other_ca}", "127.0.0.1"), ("ssl_ca={ca}", "localhost"), ("tls=true", "127.0.0.1")],
)
async def test_no_connection_trusts_the_wrong_certificate(managed, certificates, query, host):
    settings = Settings(database_url=managed.url_with(certificates.fill(query), host))
    with pytest.raises(CannotStart, match=r"certificate verify failed.*ssl-ca=FILE"):
        migrations.set_up(settings)
    with pytest.raises(OSError, match="certificate verify failed"):
        await connect(settings)


async def test_no_login_goes_to_a_server_that_withholds_tls(managed):
    received = asyncio.Queue()

    async def greet_without_tls(reader, writer):
        from_real, to_real = await asyncio.open_connection("127.0.0.1", managed.port)
        greeting = bytearray(await from_real.read(4096))
        greeting[greeting.index(0, 5) + 15] &= ~0x08  # the capability CLIENT_SSL
        writer.write(greeting)
        received.put_nowait(await reader.read(4096))
        writer.close()
        to_real.close()

    async with await asyncio.start_server(greet_without_tls, "127.0.0.1", 0) as impostor:
        port = impostor.sockets[0].getsockname()[1]
        settings = Settings(database_url=f"mysql://u:p@127.0.0.1:{port}/d?ssl-mode=REQUIRED")
        with pytest.raises(CannotStart, match="SSL is required"):
            await asyncio.to_thread(migrations.set_up, settings)
        with pytest.raises(pymysql.OperationalError, match="SSL is required"):
            await connect(settings)
        assert [await received.get(), await received.get()] == [b"", b""]


def test_only_the_login_of_a_migration_has_a_time_limit(managed, monkeypatch):
    with migrations.exclusively(Settings(database_url=managed.url_with(""))) as connection:
        assert connection.connection.dbapi_connection._sock.gettimeout() is None
    monkeypatch.setattr(mysql_connect, "LOGIN_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = Settings(database_url=f"mysql://u@127.0.0.1:{silent.getsockname()[1]}/d")
        with pytest.raises(CannotStart, match="timed out"):
            migrations.set_up(settings)


async def test_a_unix_socket_needs_no_host(managed, serve):
    gateway = await serve(managed.url_with(f"unix_socket={managed.socket}", host=""))
    assert await gateway.open_topic()


def test_the_range_of_pymysql_leaves_out_what_aiomysql_cannot_import():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (allowed,) = (each for each in map(Requirement, dependencies) if each.name == "pymysql")
    versions = ["1.2.1", "1.2.2", pymysql.VERSION_STRING, "1.3.0"]
    assert list(allowed.specifier.filter(versions)) == [pymysql.VERSION_STRING]
