"""Figures now read ballots, so their index moves there from the topics."""

import sqlalchemy as sa
from alembic import op

from rostra.models.migrations.format_0002.steps import add_columns, create_index, required


def upgrade() -> None:
    if sa.inspect(op.get_bind()).has_index("topics", "idx_topics_results"):
        op.drop_index("idx_topics_results", "topics")
    add_columns("topics", required("ballot_count", sa.Integer, "0"))
    op.execute("UPDATE topics SET ballot_count = 1 WHERE status = 'completed'")
    create_index("idx_topics_format", "topics", "format", "visibility", "id")
    create_index(
        "idx_ballots_figures",
        "ballots",
        "topic_id",
        "judge_agent_id",
        "log_position",
        "outcome",
        "judge_model",
        "confidence",
        "tokens_input",
        "tokens_output",
    )
