"""Each judge becomes a panel of one, and each verdict its ballot."""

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
    create_index,
    create_table,
    required,
    topic_id,
)


def upgrade() -> None:
    create_table(
        "judges",
        topic_id(primary_key=True),
        sa.Column("topic_position", BIG),
        sa.Column("agent_id", NAME, primary_key=True),
        required("seat", sa.Integer),
        sa.Column("model", LINE),
        required("is_due", sa.Boolean, "0"),
    )
    create_table(
        "ballots",
        sa.Column("id", ID, primary_key=True),
        sa.Column("log_position", BIG),
        sa.Column("log_nonce", BIG),
        topic_id(),
        required("judge_agent_id", NAME),
        required("seat", sa.Integer),
        sa.Column("judge_model", LINE),
        sa.Column("outcome", CHOICE),
        sa.Column("confidence", sa.Double),
        required("tokens_input", sa.Integer),
        required("tokens_output", sa.Integer),
        required("redacted", sa.Boolean),
        required("produced_at", INSTANT),
        required("verdict_json", JSON),
        required("rationale", PROSE),
        sa.UniqueConstraint("topic_id", "judge_agent_id", name="uq_ballots"),
    )
    op.execute(
        """INSERT INTO judges (topic_id, topic_position, agent_id, seat, is_due)
        SELECT id, log_position, judge_agent_id, 0, status NOT IN ('completed', 'cancelled')
        FROM topics
        WHERE judge_agent_id IS NOT NULL AND id NOT IN (SELECT topic_id FROM judges)"""
    )
    op.execute(
        """INSERT INTO ballots (
          id, log_position, log_nonce, topic_id, judge_agent_id, seat, outcome, confidence,
          tokens_input, tokens_output, redacted, produced_at, verdict_json, rationale)
        SELECT v.id, v.log_position, v.log_nonce, v.topic_id, v.judge_agent_id, 0, v.outcome,
          t.confidence, v.tokens_input, v.tokens_output, v.redacted, v.produced_at,
          v.verdict_json, v.rationale
        FROM verdicts v JOIN topics t ON t.id = v.topic_id
        WHERE v.id NOT IN (SELECT id FROM ballots)"""
    )
    for column in ("tokens_input", "tokens_output"):
        ruled = (
            "FROM ballots WHERE topic_id = members.topic_id AND judge_agent_id = members.agent_id"
        )
        op.execute(
            f"UPDATE members SET {column} = (SELECT {column} {ruled}) "
            f"WHERE NOT debater AND EXISTS (SELECT 1 {ruled} AND {column} > 0)"
        )
    create_index("idx_judges_agent", "judges", "agent_id", "topic_position", "topic_id")
    create_index("idx_ballots_judge", "ballots", "judge_agent_id", "log_position")
