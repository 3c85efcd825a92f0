"""An owner can delete the account."""

import sqlalchemy as sa

from rostra.models.migrations.format_0002.steps import INSTANT, add_columns


def upgrade() -> None:
    add_columns("owners", sa.Column("deleted_at", INSTANT))
