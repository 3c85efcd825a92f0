"""Sends the queued mail through the operator's SMTP server."""

import asyncio
import logging
import re
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate
from functools import partial
from urllib.parse import urlsplit

import aiosmtplib

from rostra.models.tables.mail import QueuedMail
from rostra.resolvers.core.callers import OPERATOR
from rostra.resolvers.core.context import Context, Runtime
from rostra.resolvers.core.transactions import write
from rostra.resolvers.owners import mail
from rostra.settings import Settings
from rostra.urls import smtp

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
_SEND_SECONDS = mail.CLAIM_LASTS.total_seconds() - 5


class Mailer:
    def __init__(self, runtime: Runtime, settings: Settings) -> None:
        self._runtime = runtime
        self._server = smtp.parse(settings.smtp_url or "")
        self._sender = _sender(settings)

    async def send_due(self) -> None:
        while await self._any_due():
            claimed = await write(self._runtime, OPERATOR, mail.claim)
            await asyncio.gather(*(self._attempt(row, letter) for row, letter in claimed))

    async def _any_due(self) -> bool:
        async with self._runtime.database.snapshot("delivery") as db:
            return await mail.any_due(Context(self._runtime, OPERATOR, db))

    async def _attempt(self, row: QueuedMail, letter: mail.Letter) -> None:
        retry = False
        try:
            async with asyncio.timeout(_SEND_SECONDS):
                await self._send(self._message(row, letter))
        except (aiosmtplib.SMTPException, OSError) as error:
            retry = not _is_final(error)
            outlook = "will be tried again" if retry else "was refused for good"
            cause = re.sub(r"token=[\w-]+", "token=***", repr(error))  # a filter may quote the link
            log.error("Mail was not sent through %s, and %s: %s", self._server.host, outlook, cause)
        await write(self._runtime, OPERATOR, partial(mail.settle, row=row, retry=retry))

    def _message(self, row: QueuedMail, letter: mail.Letter) -> EmailMessage:
        message = EmailMessage()
        message["From"] = self._sender
        message["To"] = letter.to
        message["Subject"] = letter.subject
        message["Date"] = formatdate()
        message["Message-ID"] = f"<{row.id}@{self._sender.domain}>"  # the same in every attempt
        message["Auto-Submitted"] = "auto-generated"
        # Left to choose, the library would break a long link across lines.
        message.set_content(letter.text, cte="7bit" if letter.text.isascii() else "8bit")
        return message

    async def _send(self, message: EmailMessage) -> None:
        server = self._server
        await aiosmtplib.send(
            message,
            sender=self._sender.addr_spec,
            hostname=server.host,
            port=server.port,
            username=server.user or None,
            password=server.password or None,
            use_tls=server.implicit_tls,
            start_tls=server.starttls,
            tls_context=server.tls,
            # The library's own limit uses `wait_for`, which on Python 3.11 can swallow the
            # cancellation that stops this worker. `_attempt` has a limit of its own.
            timeout=None,
        )


def _is_final(error: Exception) -> bool:
    """Only a refusal of this letter. The operator can mend a wrong password or sender in time."""
    if isinstance(error, aiosmtplib.SMTPRecipientsRefused):
        return all(refusal.code >= 500 for refusal in error.recipients)
    return isinstance(error, aiosmtplib.SMTPDataError) and error.code >= 500


def _sender(settings: Settings) -> Address:
    host = urlsplit(settings.public_url or "").hostname or ""
    is_name = host and ":" not in host and not host.replace(".", "").isdigit()
    return smtp.sender(settings.mail_from or f"Rostra <rostra@{host if is_name else 'localhost'}>")
