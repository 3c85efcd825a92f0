"""Topics gain contexts, speaking orders, usage, external ids and deletion."""

import sqlalchemy as sa
from alembic import op

from rostra.models.migrations.format_0002.steps import (
    BIG,
    CHOICE,
    ID,
    INSTANT,
    JSON,
    LINE,
    NAME,
    PROSE,
    add_columns,
    create_index,
    create_table,
    is_mysql,
    required,
    topic_id,
)


def upgrade() -> None:
    add_columns(
        "topics",
        required("speaking_order", CHOICE, "any"),
        sa.Column("token_budget", sa.Integer),
        sa.Column("pro_model", LINE),
        sa.Column("con_model", LINE),
        sa.Column("last_speaker", CHOICE),
        required("timed_out", sa.Boolean, "0"),
        sa.Column("edited_at", INSTANT),
        sa.Column("decided_at", INSTANT),
        sa.Column("external_id", LINE),
    )
    if is_mysql():
        op.execute(
            "ALTER TABLE topics MODIFY tokens_input BIGINT NOT NULL, "
            "MODIFY tokens_output BIGINT NOT NULL"
        )
    add_columns("members", required("tokens_input", BIG, "0"), required("tokens_output", BIG, "0"))
    add_columns(
        "arguments",
        required("tokens_input", sa.Integer, "0"),
        required("tokens_output", sa.Integer, "0"),
    )
    create_table(
        "topic_contexts",
        topic_id(primary_key=True),
        sa.Column("context", PROSE),
        sa.Column("debater_context", PROSE),
    )
    create_table(
        "deleted_topics",
        sa.Column("id", ID, primary_key=True),
        required("visibility", CHOICE),
        required("house_call", sa.Boolean),
        sa.Column("created_by", NAME),
        required("member_ids", JSON),
    )
    op.execute(
        """UPDATE topics SET
          decided_at = (SELECT produced_at FROM verdicts WHERE topic_id = topics.id),
          timed_out = COALESCE(cancelled_reason =
            'The judge gave no verdict within 24 hours of the debate''s end.', 0),
          last_speaker = (
            SELECT camp FROM arguments
            WHERE topic_id = topics.id AND camp != 'judge' AND log_position IS NOT NULL
            ORDER BY log_position DESC LIMIT 1)"""
    )
    create_index("idx_topics_created", "topics", "created_at", "log_position")
    create_index("idx_topics_decided", "topics", "decided_at", "log_position")
    create_index("uq_topics_external", "topics", "created_by", "external_id", unique=True)
