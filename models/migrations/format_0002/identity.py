"""Agents gain a model and a manager, and system keys can be confined."""

import sqlalchemy as sa

from rostra.models.migrations.format_0002.steps import (
    LINE,
    NAME,
    add_columns,
    required,
)


def upgrade() -> None:
    add_columns(
        "agents",
        sa.Column("model", LINE),
        sa.Column("created_by", NAME),
        sa.Column("managed_by", LINE),
    )
    add_columns("system_keys", required("own_topics", sa.Boolean, "0"))
