"""Column types as this format stores them, and changes that skip what is already done."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import mysql

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
CHOICE = sa.String(24)
HASH = sa.CHAR(64)
ID = sa.CHAR(36)
INSTANT = sa.String(26).with_variant(mysql.DATETIME(fsp=6), "mysql")
JSON = sa.Text().with_variant(mysql.LONGTEXT(), "mysql")
LINE = sa.String(255)
NAME = sa.String(64)
PROSE = sa.Text().with_variant(mysql.MEDIUMTEXT(), "mysql")


def is_mysql() -> bool:
    return op.get_bind().dialect.name != "sqlite"


def required(name: str, kind: Any, default: str | None = None) -> sa.Column[Any]:
    """`default` fills the rows that exist."""
    return sa.Column(name, kind, nullable=False, server_default=default)


def topic_id(**options: Any) -> sa.Column[Any]:
    topic = sa.ForeignKey("topics.id", ondelete="CASCADE")
    return sa.Column("topic_id", ID, topic, nullable=False, **options)


def create_table(name: str, *parts: Any) -> None:
    is_mariadb = getattr(op.get_bind().dialect, "is_mariadb", False)
    op.create_table(
        name,
        *parts,
        if_not_exists=True,
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_nopad_bin" if is_mariadb else "utf8mb4_0900_bin",
    )


def add_columns(table: str, *columns: sa.Column[Any]) -> None:
    present = {column["name"] for column in sa.inspect(op.get_bind()).get_columns(table)}
    missing = [column for column in columns if column.name not in present]
    if is_mysql() and missing:  # in one statement, since each waits for the disk
        sa.Table(table, sa.MetaData(), *missing)
        added = (f"ADD {sa.schema.CreateColumn(each).compile(op.get_bind())}" for each in missing)
        op.execute(f"ALTER TABLE {table} {', '.join(added)}")
    else:
        for column in missing:
            op.add_column(table, column)


def create_index(name: str, table: str, *columns: str, unique: bool = False) -> None:
    if not sa.inspect(op.get_bind()).has_index(table, name):
        op.create_index(name, table, list(columns), unique=unique)
