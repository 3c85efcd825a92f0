"""Mail that waits to be sent."""

from datetime import datetime

from rostra.models.columns import HASH, INSTANT, PROSE, column
from rostra.models.tables.base import Identified


class QueuedMail(Identified, table=True):
    __tablename__ = "queued_mail"

    recipient_hash: str = column(HASH)
    encrypted: str = column(PROSE)  # the address, subject and text
    attempts: int = 0
    due_at: datetime = column(INSTANT, index=True)
    expires_at: datetime = column(INSTANT)
