"""Webhooks, and the lease on sending them."""

import sqlalchemy as sa
from alembic import op

from rostra.models.migrations.format_0002.steps import (
    BIG,
    ID,
    INSTANT,
    JSON,
    NAME,
    PROSE,
    create_index,
    create_table,
    required,
)


def upgrade() -> None:
    create_table(
        "webhooks",
        sa.Column("id", ID, primary_key=True),
        required("key_name", NAME),
        required("url", PROSE),
        required("subscription", PROSE),
        required("variables", JSON),
        sa.Column("topic_id", ID),
        required("arguments_only", sa.Boolean),
        required("position", BIG),
        required("nonce", BIG),
        required("failures", sa.Integer),
        sa.Column("last_error", PROSE),
        sa.Column("failing_since", INSTANT),
        sa.Column("next_attempt_at", INSTANT),
        required("paused", sa.Boolean),
        required("created_at", INSTANT),
    )
    create_index("idx_webhooks_key", "webhooks", "key_name")
    create_table(
        "webhook_lease",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("holder", ID),
        required("renewals", BIG),
    )
    op.execute("DELETE FROM webhook_lease")
    op.execute("INSERT INTO webhook_lease (id, renewals) VALUES (1, 0)")
