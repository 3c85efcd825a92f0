import secrets
import time
from functools import cache
from typing import Any, ClassVar
from uuid import UUID

import sqlalchemy as sa
from sqlmodel import SQLModel

from rostra.models.columns import BIG, ID, column


def new_id() -> str:
    """A version 7 UUID, so that rows made together are stored together, and read together."""
    milliseconds, version, variant = time.time_ns() // 10**6, 0x7, 0b10
    high = milliseconds << 16 | version << 12 | secrets.randbits(12)
    return str(UUID(int=high << 64 | variant << 62 | secrets.randbits(62)))


class Row(SQLModel):
    """A row of any table. Change one through its `Transaction`, never by assignment."""

    __table__: ClassVar[sa.Table]

    def __init__(self, **values: Any) -> None:
        """SQLModel's own sets each attribute through the ORM, which never sees these rows."""
        defaults, factories = _defaults(type(self))
        made = {name: make() for name, make in factories.items() if name not in values}
        vars(self).update(defaults, **made, **values)


@cache
def _defaults(model: type[Row]) -> tuple[dict[str, Any], dict[str, Any]]:
    optional = {name: f for name, f in model.model_fields.items() if not f.is_required()}
    factories = {name: f.default_factory for name, f in optional.items() if f.default_factory}
    return {name: f.default for name, f in optional.items() if name not in factories}, factories


class Identified(Row):
    id: str = column(ID, primary_key=True, default_factory=new_id)


class Published(Identified):
    """A row that is listed in the order of the event that announced it. Null until then."""

    log_position: int | None = column(BIG, default=None)
    log_nonce: int | None = column(BIG, default=None)


def topic_reference(**options: Any) -> Any:
    return column(ID, foreign_key="topics.id", ondelete="CASCADE", **options)
