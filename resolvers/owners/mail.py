"""The queue of mail. A letter may hold a sign-in link, so it is encrypted under the pepper."""

import base64
import hmac
import json
import logging
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from cryptography.fernet import Fernet, InvalidToken
from sqlmodel import col, select

from rostra.models.engine.statements import param, prepare
from rostra.models.tables.mail import QueuedMail
from rostra.resolvers.core.context import Context, WriteContext
from rostra.resolvers.identity import pepper

log = logging.getLogger(__name__)

CLAIM_LASTS = timedelta(seconds=25)
_LONGEST_WAIT_SECONDS = 30
_AT_ONCE = 4  # relays limit the connections from one address

_due = select(QueuedMail).where(col(QueuedMail.due_at) <= param("now"))
_due = _due.order_by(col(QueuedMail.due_at)).limit(_AT_ONCE)
_DUE, _LOCKED_DUE = prepare(_due), prepare(_due.with_for_update())
_DISCARD = prepare(sa.delete(QueuedMail).where(col(QueuedMail.recipient_hash) == param("hash")))


class Letter(NamedTuple):
    to: str
    subject: str
    text: str


def queue(ctx: WriteContext, *, to: str, subject: str, text: str, expires_at: datetime) -> None:
    """It is tried until `expires_at`, so one that expires now is never sent."""
    encrypted = _cipher(ctx).encrypt(json.dumps(Letter(to, subject, text)).encode())
    ctx.db.insert(
        QueuedMail(
            recipient_hash=_recipient_hash(ctx, to),
            encrypted=encrypted.decode(),
            due_at=ctx.now,
            expires_at=expires_at,
        )
    )


async def discard(ctx: WriteContext, to: str) -> None:
    ctx.db.execute(_DISCARD, hash=_recipient_hash(ctx, to))


async def any_due(ctx: Context) -> bool:
    return bool(await ctx.db.all(_DUE, now=ctx.now))


async def claim(ctx: WriteContext) -> list[tuple[QueuedMail, Letter]]:
    """Keeps due letters from other processes for `CLAIM_LASTS`, and drops those of no use."""
    claimed = []
    for row in await ctx.db.all(_LOCKED_DUE, now=ctx.now):
        if row.expires_at > ctx.now and (letter := _opened(ctx, row)):
            ctx.db.update(row, due_at=ctx.now + CLAIM_LASTS, attempts=row.attempts + 1)
            claimed.append((row, letter))
        else:
            ctx.db.delete(row)
            if row.attempts:
                log.error("Mail expired unsent. Attempts made: %d", row.attempts)
    return claimed


async def settle(ctx: WriteContext, row: QueuedMail, *, retry: bool) -> None:
    if retry:
        wait = timedelta(seconds=min(2 ** (row.attempts - 1), _LONGEST_WAIT_SECONDS))
        ctx.db.update(row, due_at=ctx.now + wait)
    else:
        ctx.db.delete(row)


def _opened(ctx: Context, row: QueuedMail) -> Letter | None:
    try:
        return Letter(*json.loads(_cipher(ctx).decrypt(row.encrypted)))
    except InvalidToken:
        return None  # the pepper was rotated, which ended its link too


def _cipher(ctx: Context) -> Fernet:
    key = hmac.digest(ctx.runtime.pepper.encode(), b"queued mail", "sha256")
    return Fernet(base64.urlsafe_b64encode(key))


def _recipient_hash(ctx: Context, to: str) -> str:
    return pepper.hashed(ctx, f"mail to {to}")
