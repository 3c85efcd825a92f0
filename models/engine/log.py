"""Places in the event log."""

import re
from typing import NamedTuple, Self

from sqlmodel import col, select

from rostra.models.engine.snapshot import Snapshot
from rostra.models.engine.statements import param, prepare
from rostra.models.tables import Event, Published

NONCE_BITS = 48

HEAD = select(Event.position, Event.nonce).order_by(col(Event.position).desc()).limit(1)
_HEAD = prepare(HEAD)
_NONCE = prepare(select(Event.nonce).where(Event.position == param("position")))


class Cursor(NamedTuple):
    """A position, and the random nonce of its event. A restored backup reuses only the first."""

    position: int
    nonce: int

    def __str__(self) -> str:
        return f"{self.position:012x}{self.nonce:012x}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not re.fullmatch("[0-9a-f]{24}", text):
            return None
        return cls(int(text[:12], 16), int(text[12:], 16))

    @classmethod
    def of(cls, row: Published) -> Self | None:
        if row.log_position is None or row.log_nonce is None:
            return None
        return cls(row.log_position, row.log_nonce)


async def head(db: Snapshot) -> Cursor:
    return Cursor(*await db.one(_HEAD))


async def holds(db: Snapshot, cursor: Cursor) -> bool:
    return await db.first(_NONCE, position=cursor.position) == cursor.nonce
