"""Column types that store the same values on SQLite, MySQL and MariaDB."""

from collections.abc import Callable
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import mysql
from sqlmodel import Field


class Coded(sa.TypeDecorator[Any]):
    """A type stored as text. `encode` and `decode` never see null."""

    encode: Callable[[Any], str]
    decode: Callable[[str], Any]

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else self.encode(value)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return None if value is None else self.decode(str(value))


class Instant(Coded):
    """A time in UTC, to the microsecond. TIMESTAMP would follow the session's zone."""

    impl = sa.String(26)
    cache_ok = True

    def load_dialect_impl(self, dialect: sa.Dialect) -> sa.types.TypeEngine[Any]:
        return sa.String(26) if dialect.name == "sqlite" else mysql.DATETIME(fsp=6)

    @staticmethod
    def encode(value: datetime) -> str:
        return value.astimezone(UTC).isoformat(" ", "microseconds")[:26]

    @staticmethod
    def decode(value: str) -> datetime:
        return datetime.fromisoformat(value + "Z")


class Json(Coded):
    """JSON kept as text, since MySQL's own type reorders keys."""

    impl = sa.Text().with_variant(mysql.LONGTEXT(), "mysql")
    cache_ok = True
    decode = staticmethod(orjson.loads)

    @staticmethod
    def encode(value: Any) -> str:
        return orjson.dumps(value).decode()


class Choice(Coded):
    """One member of an enumeration, stored by value."""

    impl = sa.String(24)
    cache_ok = True
    encode = staticmethod(str)

    def __init__(self, members: type[StrEnum]) -> None:
        super().__init__()
        self.members = members
        self.decode = {member.value: member for member in members}.__getitem__


ID = sa.CHAR(36)
NAME = sa.String(64)
HASH = sa.CHAR(64)
LINE = sa.String(255)
PROSE = sa.Text().with_variant(mysql.MEDIUMTEXT(), "mysql")  # TEXT holds bytes, not characters
# SQLite makes an INTEGER primary key the row's own address.
BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
INSTANT = Instant()
JSON = Json()


def column(kind: Any, **options: Any) -> Any:
    """A SQLModel field of the given column type."""
    return Field(sa_type=kind, **options)
