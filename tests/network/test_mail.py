"""Sign-in mail, through real SMTP servers."""

import asyncio
import email.policy
import sqlite3
from contextlib import closing

import pytest
from aiosmtpd.smtp import SMTP, AuthResult

from rostra.settings import Settings
from rostra.workers.mail import Mailer
from tests.owners.browsing import LINK, Browser, Mailbox
from tests.support import free_port, until

ADDRESS = "ada@example.org"
# aiosmtpd warns of its own use of a name that it has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


class Relay(Mailbox):
    """Gives each of `refusals` once, and then accepts."""

    def __init__(self, port, *refusals, implicit_tls=None, **options):
        super().__init__(**options)
        self.port, self.refusals, self.implicit_tls = port, list(refusals), implicit_tls

    async def __aenter__(self):
        self.server = await asyncio.get_running_loop().create_server(
            lambda: SMTP(self, hostname="localhost", **self.options),
            "127.0.0.1",
            self.port,
            ssl=self.implicit_tls,
        )
        return self

    async def handle_DATA(self, server, session, envelope):
        self.was_encrypted = server.transport.get_extra_info("ssl_object") is not None
        if self.refusals:
            return self.refusals.pop(0).format(LINK.search(envelope.content.decode())[0])
        return await super().handle_DATA(server, session, envelope)


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def ask(launch, stack, port):
    """Start a gateway, and ask it for a link."""

    async def ask(storage, url="smtp://127.0.0.1:PORT", **settings):
        site = await launch(storage, smtp_url=url.replace("PORT", str(port)), **settings)
        person = await stack.enter_async_context(Browser(site))
        await person.ask_for_link(ADDRESS)
        return site, person

    return ask


def queued(storage):
    with closing(sqlite3.connect(storage["data_dir"] / "rostra.sqlite3")) as database:
        return database.execute("SELECT * FROM queued_mail").fetchall()


def in_time(clock, condition):
    """For `until`: each look moves the gateway's clock on a little."""

    def look():
        clock.advance(seconds=0.1)
        return condition()

    return look


@pytest.mark.parametrize(
    "url",
    [
        "smtp://127.0.0.1:PORT",
        "smtp://localhost:PORT",
        "smtp://me:p%40ss@127.0.0.1:PORT?ssl-ca={ca}",
        "smtps://me:p%40ss@127.0.0.1:PORT?ssl_ca={ca}",
        "smtps://localhost:PORT",
    ],
)
async def test_mail_arrives_over_tls(sqlite, ask, port, certificates, url):
    logins = []

    def authenticate(server, session, envelope, mechanism, login):
        logins.append(tuple(login))
        return AuthResult(success=True)

    tls = {"implicit_tls" if url.startswith("smtps") else "tls_context": certificates.serving()}
    async with Relay(port, authenticator=authenticate, auth_require_tls=False, **tls) as relay:
        await ask(sqlite, certificates.fill(url))
        assert (await relay.next())["To"] == ADDRESS
    assert relay.was_encrypted
    assert logins == ([(b"me", b"p@ss")] if "@" in url else [])


async def test_a_named_authority_is_insisted_on(sqlite, ask, port, certificates, caplog):
    async with Relay(port, tls_context=certificates.serving()) as relay:
        await ask(sqlite, certificates.fill("smtp://127.0.0.1:PORT?ssl-ca={other_ca}"))
        await until(lambda: "certificate verify failed" in caplog.text)
    assert relay.mail.empty()


@pytest.mark.parametrize(
    ("typed", "name", "address"),
    [
        ("Acme, Inc. <a@b.example>", "Acme, Inc.", "a@b.example"),
        ('"Acme, Inc." <a@b.example>', "Acme, Inc.", "a@b.example"),
        ("辩论: (测试) <a@例子.example>", "辩论: (测试)", "a@xn--fsqu00a.example"),
        ("a@b.example", "", "a@b.example"),
    ],
)
async def test_the_sender_is_taken_as_typed(sqlite, ask, port, typed, name, address):
    async with Relay(port) as relay:
        await ask(sqlite, mail_from=typed)
        (sender,) = (await relay.next())["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (name, address)


async def test_a_passing_refusal_is_retried_and_a_final_one_is_not(
    sqlite, ask, port, clock, caplog
):
    async with Relay(port, "451 Later", "451 Still checking {}") as relay:
        _, person = await ask(sqlite)
        await until(in_time(clock, relay.mail.qsize))
        assert (await relay.link()).partition("=")[2] not in caplog.text

        relay.refusals.append("554 Spam")
        await person.ask_for_link(ADDRESS)
        await until(lambda: "refused for good" in caplog.text and not queued(sqlite))
    assert relay.mail.empty()


async def test_mail_survives_a_restart_and_one_process_sends_it(
    storage, ask, launch, port, clock, caplog
):
    site, person = await ask(storage)
    await until(lambda: "will be tried again" in caplog.text)
    await site.stop()
    async with Relay(port) as relay:
        await site.start()
        await launch(site.settings)
        await until(in_time(clock, relay.mail.qsize))
        await person.open(await relay.link())
        await person.submit("confirm")
        assert person.signed_in

        clock.advance(minutes=1)
        await person.submit("sign-out")
        await person.ask_for_link("later@example.org")
        assert (await relay.next())["To"] == "later@example.org"


async def test_waiting_mail_shows_no_link_and_ends_with_it(sqlite, ask, clock, caplog):
    await ask(sqlite)
    await until(lambda: "will be tried again" in caplog.text)
    (row,) = queued(sqlite)
    assert [text for text in ("token=", ADDRESS) if text in str(row)] == []
    await until(lambda: clock.advance(minutes=1) or "expired unsent" in caplog.text)
    await until(lambda: not queued(sqlite))


@pytest.mark.parametrize("turns", range(5))
async def test_sending_stops_whenever_it_is_cancelled(port, monkeypatch, turns):
    """Otherwise a gateway that is stopped as it connects to the relay would never exit."""
    loop = asyncio.get_running_loop()
    connect = loop.create_connection

    def cancel_after(turns):
        loop.call_soon(cancel_after, turns - 1) if turns else sending.cancel()

    async def connect_then_cancel(*arguments, **options):
        connected = await connect(*arguments, **options)
        loop.call_soon(cancel_after, turns)
        return connected

    monkeypatch.setattr(loop, "create_connection", connect_then_cancel)
    message = email.message_from_string(f"To: {ADDRESS}\n\nHello.", policy=email.policy.default)
    async with Relay(port):
        mailer = Mailer(
            None, Settings(smtp_url=f"smtp://127.0.0.1:{port}", public_url="http://127.0.0.1")
        )
        sending = asyncio.create_task(mailer._send(message))
        await asyncio.wait([sending])
    assert sending.cancelled()
