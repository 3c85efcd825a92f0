"""Mail waits in a table, so that it survives a restart."""

import sqlalchemy as sa

from rostra.models.migrations.format_0002.steps import (
    HASH,
    ID,
    INSTANT,
    PROSE,
    create_index,
    create_table,
    required,
)


def upgrade() -> None:
    create_table(
        "queued_mail",
        sa.Column("id", ID, primary_key=True),
        required("recipient_hash", HASH),
        required("encrypted", PROSE),
        required("attempts", sa.Integer),
        required("due_at", INSTANT),
        required("expires_at", INSTANT),
    )
    create_index("ix_queued_mail_due_at", "queued_mail", "due_at")
