"""Whatever is in a URL is honoured, or refused in one line at the start."""

import os
import re
import ssl

import pytest

from rostra.errors import CannotStart
from rostra.settings import Settings
from rostra.urls import mysql, smtp
from tests.support import rostra

DATABASE = "mysql://rostra:hunter2@db/rostra"


@pytest.fixture
def settings(monkeypatch):
    def read(**variables):
        given = {f"ROSTRA_{name.upper()}": value for name, value in variables.items()}
        monkeypatch.setattr(os, "environ", given)
        return Settings.from_environment()

    return read


def checks(context):
    if context.verify_mode == ssl.CERT_NONE:
        return "nothing"
    return "name" if context.check_hostname else "issuer"


@pytest.mark.parametrize(
    ("query", "checked"),
    [
        ("ssl-mode=REQUIRED", "nothing"),
        ("sslmode=require", "nothing"),
        ("tls=skip-verify", "nothing"),
        ("useSSL=true&verifyServerCertificate=false", "nothing"),
        ("ssl-mode=REQUIRED&ssl-ca={ca}", "issuer"),
        ("sslMode=VERIFY_CA", "issuer"),
        ("ssl_ca={ca}&ssl_check_hostname=false", "issuer"),
        ("ssl_ca={ca}", "name"),
        ("ssl=true", "name"),
        ("tls=true&charset=utf8mb4&reconnect=true", "name"),
        ("sslaccept=strict", "name"),
        ("ssl=%7B%22rejectUnauthorized%22:true%7D", "name"),
        ("useSSL=true&requireSSL=false", "name"),
        ("ssl_ca={ca}&ssl_verify_cert=true&ssl_verify_identity=true", "name"),
        ("ssl_mode=verify-full&sslrootcert={ca}", "name"),
    ],
)
def test_providers_spellings_require_tls(certificates, query, checked):
    server = mysql.parse(f"{DATABASE}?{certificates.fill(query)}")
    assert (server.requires_tls, checks(server.tls)) == (True, checked)


@pytest.mark.parametrize("scheme", ["mariadb", "mysql2", "mysql+pymysql", "mysql+aiomysql"])
def test_a_url_written_for_another_driver_is_understood(scheme):
    server = mysql.parse(f"{scheme}://me@azure:p[a]@ss:%2F@[::1]:25060/my%20db?ssl=false")
    assert (server.user, server.password, server.tls) == ("me@azure", "p[a]@ss:/", None)
    assert (server.host, server.port, server.database) == ("::1", 25060, "my db")


@pytest.mark.parametrize(
    ("url", "implicit", "starttls", "checked"),
    [
        ("smtp://mail.example", False, None, "name"),
        ("smtp://me:secret@mail.example:587", False, True, "name"),
        ("smtp://me:secret@mail.example:465", True, False, "name"),
        ("smtp://mail.example?tls=true", False, True, "name"),
        ("smtp://mail.example?ssl-mode=DISABLED", False, False, "nothing"),
        ("smtp://127.0.0.1.example", False, None, "name"),
        ("smtp://[::1]", False, None, "nothing"),
    ],
)
def test_only_a_loopback_relay_goes_unverified(url, implicit, starttls, checked):
    server = smtp.parse(url)
    assert (server.implicit_tls, server.starttls) == (implicit, starttls)
    assert checks(server.tls) == checked


@pytest.mark.parametrize(
    ("name", "value", "mention"),
    [
        ("database_url", f"{DATABASE}?pool_size=5", "'pool_size' is not supported"),
        ("database_url", f"{DATABASE}?charset=latin1", "utf8mb4"),
        ("database_url", f"{DATABASE}?ssl-mode=always", "VERIFY_IDENTITY"),
        ("database_url", f"{DATABASE}?ssl", "needs a value"),
        ("database_url", f"{DATABASE}?ssl=true&ssl=false", "twice"),
        ("database_url", f"{DATABASE}?ssl=false&ssl_ca={{ca}}", "contradict"),
        ("database_url", f"{DATABASE}?ssl_ca=/no/such.pem", "/no/such.pem"),
        ("database_url", f"{DATABASE}?ssl_cert={{client}}", "its key"),
        ("database_url", f"{DATABASE}?ssl=true&unix_socket=/run/db", "does not use TLS"),
        ("database_url", "mysql://rostra:hunter2@db", "database's name"),
        ("database_url", "mysql://rostra:hunter2/x@db/rostra", "Percent-encode"),
        ("database_url", "mysql://rostra:12?hunter2@db/rostra", "Percent-encode"),
        ("database_url", "mysql://rostra:a@b?hunter2@db/rostra", "Percent-encode"),
        ("database_url", "mysql://rostra:12#hunter2@db/rostra", "Percent-encode"),
        ("database_url", "mysql://rostra:/hunter2+x=@db/rostra", "Percent-encode"),
        ("database_url", "mysql://rostra:hunter2%E9@db/rostra", "%25"),
        ("database_url", "mysql://rostra:hunter2@db:0/rostra", "port"),
        ("database_url", "postgres://rostra:hunter2@db/rostra", "mysql://"),
        ("redis_url", "redis://:hunter2@cache?family=0", "'family' is not supported"),
        ("redis_url", "redis://cache/1?db=2", "'db' contradicts"),
        ("redis_url", "redis://:hunter2@cache?password=other", "'password' contradicts"),
        ("redis_url", "redis://cache/rostra", "number"),
        ("redis_url", "redis://cache?socket_timeout=0", "'socket_timeout'"),
        ("redis_url", "rediss://cache?ssl=false", "contradict"),
        ("redis_url", "rediss://cache?ssl_ca_certs=/no/such.pem", "/no/such.pem"),
        ("smtp_url", "smtp://me:hunter2@mail?pool=true", "'pool' is not supported"),
        ("smtp_url", "smtp://me:hunter2@mail?tls=false", "password"),
        ("smtp_url", "smtp://mail/inbox", "no path"),
        ("mail_from", "Rostra", "one address"),
        ("mail_from", "a@b.example, c@d.example", "one address"),
        ("mail_from", "A\nBcc: e@f.example <a@b.example>", "one address"),
        ("public_url", "https://example.org/debates?x=1", "query"),
        ("public_url", "example.org", "URL"),
    ],
)
def test_what_cannot_be_honoured_is_refused(settings, certificates, name, value, mention):
    with pytest.raises(CannotStart, match=re.escape(mention)) as refusal:
        settings(**{name: certificates.fill(value)})
    assert re.fullmatch(rf"ROSTRA_{name.upper()}: .+", str(refusal.value))
    assert "hunter2" not in str(refusal.value)


async def test_the_refusal_is_all_that_the_command_prints(tmp_path):
    done = await rostra("serve", redis_url="redis://127.0.0.1:1?family=0", data_dir=tmp_path)
    assert done.returncode == 1
    assert re.fullmatch(r"rostra: ROSTRA_REDIS_URL: .*'family'.*\n", done.stderr)


@pytest.mark.parametrize("service", ["database", "redis", "smtp", "public", "mysql", "db"])
def test_the_names_that_kubernetes_sets_are_ignored(settings, service):
    ends = ["port", "service_host", "service_port", "service_port_tcp", "port_3306_tcp_addr"]
    assert settings(**{f"{service}_{end}": "tcp://10.0.0.7:3306" for end in ends}) == settings()
