"""Sends mail through the operator's SMTP server."""

import logging
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import unquote, urlsplit

import aiosmtplib

log = logging.getLogger(__name__)


async def send_mail(smtp_url: str, *, sender: str, to: str, subject: str, text: str) -> None:
    """Runs after the response has gone, so a failure is the operator's to see, in the log."""
    message = EmailMessage()
    message["From"] = sender
    message["To"] = to
    message["Subject"] = subject
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain=message["From"].addresses[0].domain)
    message["Auto-Submitted"] = "auto-generated"
    # Left to choose, the library would break a long link across lines.
    message.set_content(text, cte="7bit" if text.isascii() else "8bit")

    server = urlsplit(smtp_url)
    try:
        await aiosmtplib.send(
            message,
            hostname=server.hostname,
            port=server.port,
            username=server.username and unquote(server.username),
            password=server.password and unquote(server.password),
            use_tls=server.scheme == "smtps",
            # A password never travels in the clear. Without one, STARTTLS is used if offered.
            start_tls=True if server.scheme == "smtp" and server.password else None,
            timeout=20,
        )
    except (aiosmtplib.SMTPException, OSError) as error:
        log.error("Mail was not sent through %s: %s", server.hostname, error)
