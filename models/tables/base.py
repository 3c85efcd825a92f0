from typing import Any, ClassVar
from uuid import uuid4

import sqlalchemy as sa
from sqlmodel import SQLModel

from rostra.models.columns import BIG, ID, column


class Row(SQLModel):
    """A row of any table. Change one through its `Transaction`, never by assignment."""

    __table__: ClassVar[sa.Table]


class Identified(Row):
    id: str = column(ID, primary_key=True, default_factory=lambda: str(uuid4()))


class Published(Identified):
    """A row that is listed in the order of the event that announced it. Null until then."""

    log_position: int | None = column(BIG, default=None)
    log_nonce: int | None = column(BIG, default=None)


def topic_reference(**options: Any) -> Any:
    return column(ID, foreign_key="topics.id", ondelete="CASCADE", **options)
