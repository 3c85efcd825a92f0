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

_NO_VERDICT = (
    "COALESCE(cancelled_reason, '') = "
    "'The judge gave no verdict within 24 hours of the debate''s end.'"
)
_NOT_ALL_APPROVED = (
    "SELECT topic_id FROM arguments WHERE review_status IN ('pending', 'sealed', 'rejected')"
)


def upgrade() -> None:
    add_columns(
        "topics",
        required("speaking_order", CHOICE, "any"),
        sa.Column("token_budget", sa.Integer),
        sa.Column("pro_model", LINE),
        sa.Column("con_model", LINE),
        sa.Column("last_speaker", CHOICE),
        sa.Column("reworded_at", INSTANT),
        sa.Column("edited_at", INSTANT),
        sa.Column("decided_at", INSTANT),
        sa.Column("external_id", LINE),
    )
    if is_mysql():
        op.execute(
            "ALTER TABLE topics MODIFY tokens_input BIGINT NOT NULL, "
            "MODIFY tokens_output BIGINT NOT NULL"
        )
    add_columns(
        "members",
        required("argument_count", sa.Integer, "0"),
        required("missed_turns", sa.Integer, "0"),
        required("tokens_input", BIG, "0"),
        required("tokens_output", BIG, "0"),
    )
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
    # Reading every argument's row takes minutes. So these first take all of them for approved,
    # which needs little but an index, and then go over the topics in which that is not so.
    in_order = "FORCE INDEX (idx_arguments_topic_log)" if is_mysql() else ""
    last_camp = f"""SELECT camp FROM arguments {in_order}
      WHERE topic_id = topics.id AND camp != 'judge' AND {{}} ORDER BY log_position DESC LIMIT 1"""
    op.execute(
        f"""UPDATE topics SET
          decided_at = CASE WHEN {_NO_VERDICT} AND (pro_chars > 0) != (con_chars > 0)
            THEN (SELECT MAX(at) FROM events WHERE topic_id = topics.id AND kind = 'status_changed')
            ELSE (SELECT produced_at FROM verdicts WHERE topic_id = topics.id) END,
          last_speaker = ({last_camp.format("review_status = 'approved'")})"""
    )
    op.execute(
        f"""UPDATE topics SET last_speaker = ({last_camp.format("log_position IS NOT NULL")})
        WHERE id IN ({_NOT_ALL_APPROVED})"""
    )
    # It names the topic and the author alone, so that SQLite takes that index.
    own = "FROM arguments WHERE topic_id = members.topic_id AND agent_id = members.agent_id"
    op.execute(f"UPDATE members SET argument_count = (SELECT COUNT(*) {own})")
    op.execute(
        f"""UPDATE members SET argument_count = (
          SELECT COUNT(CASE WHEN review_status = 'approved' THEN 1 END) {own})
        WHERE topic_id IN ({_NOT_ALL_APPROVED})"""
    )
    # A cancellation closes the round in progress too, which is no missed turn for either side.
    op.execute(
        f"""UPDATE members SET missed_turns = (
          SELECT COUNT(*) FROM rounds r JOIN topics t ON t.id = r.topic_id
          WHERE r.topic_id = members.topic_id AND r.closed_at IS NOT NULL
            AND NOT (t.status = 'cancelled' AND NOT ({_NO_VERDICT}) AND r.closed_at = t.updated_at)
            AND NOT EXISTS (
              SELECT 1 FROM arguments a
              WHERE a.topic_id = r.topic_id AND a.agent_id = members.agent_id AND a.round_id = r.id
                AND a.log_position IS NOT NULL))
        WHERE debater AND topic_id IN (SELECT id FROM topics WHERE missed_turns > 0)"""
    )
    create_index("idx_topics_created", "topics", "created_at", "log_position")
    create_index("idx_topics_decided", "topics", "decided_at", "log_position")
    create_index("uq_topics_external", "topics", "created_by", "external_id", unique=True)
