"""Rostra's first tables, frozen: a later change is a later revision."""

import json
import secrets
from datetime import UTC, datetime
from uuid import uuid4

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import mysql

revision = "0001"
down_revision = None

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
CHOICE = sa.String(24)
INSTANT = sa.String(26).with_variant(mysql.DATETIME(fsp=6), "mysql")
JSON = sa.Text().with_variant(mysql.LONGTEXT(), "mysql")
PROSE = sa.Text().with_variant(mysql.MEDIUMTEXT(), "mysql")

metadata = sa.MetaData()
sa.Table(
    "agent_keys",
    metadata,
    sa.Column("key_hash", sa.CHAR(64), nullable=False, unique=True),
    sa.Column("issued_at", INSTANT, nullable=False),
    sa.Column("last_used_at", INSTANT),
    sa.Column("revoked_at", INSTANT),
    sa.Column("agent_id", sa.String(64), primary_key=True),
)
sa.Table(
    "events",
    metadata,
    sa.Column("position", BIG, primary_key=True, autoincrement=False),
    sa.Column("nonce", BIG, nullable=False),
    sa.Column("kind", CHOICE, nullable=False),
    sa.Column("topic_id", sa.CHAR(36)),
    sa.Column("subject", sa.String(64)),
    sa.Column("at", INSTANT, nullable=False),
    sa.Index("idx_events_topic", "topic_id", "position"),
)
sa.Table(
    "idempotency_records",
    metadata,
    sa.Column("id", sa.CHAR(64), primary_key=True),
    sa.Column("request_hash", sa.CHAR(64), nullable=False),
    sa.Column("result_table", sa.String(64)),
    sa.Column("result_id", sa.String(64)),
    sa.Column("expires_at", INSTANT, nullable=False),
    sa.Index("ix_idempotency_records_expires_at", "expires_at"),
)
sa.Table(
    "installation",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column("pepper_check", sa.CHAR(64)),
    sa.Column("adopted_at", INSTANT),
)
sa.Table(
    "log_head",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("position", BIG, nullable=False),
)
sa.Table(
    "owners",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column("email", sa.String(320), nullable=False, unique=True),
    sa.Column("suspended", sa.Boolean, nullable=False),
    sa.Column("created_at", INSTANT, nullable=False),
)
sa.Table(
    "replaced_keys",
    metadata,
    sa.Column("key_hash", sa.CHAR(64), primary_key=True),
    sa.Column("replaced_at", INSTANT, nullable=False),
)
sa.Table(
    "search_texts",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column("folded", PROSE, nullable=False),
)
sa.Table(
    "sign_in_links",
    metadata,
    sa.Column("token_hash", sa.CHAR(64), primary_key=True),
    sa.Column("email", sa.String(320), nullable=False),
    sa.Column("expires_at", INSTANT, nullable=False),
    sa.Index("ix_sign_in_links_expires_at", "expires_at"),
)
sa.Table(
    "system_keys",
    metadata,
    sa.Column("key_hash", sa.CHAR(64), nullable=False, unique=True),
    sa.Column("issued_at", INSTANT, nullable=False),
    sa.Column("last_used_at", INSTANT),
    sa.Column("revoked_at", INSTANT),
    sa.Column("name", sa.String(64), primary_key=True),
    sa.Column("description", PROSE),
    sa.Column("scopes", JSON, nullable=False),
)
sa.Table(
    "verdict_schemas",
    metadata,
    sa.Column("id", sa.String(64), primary_key=True),
    sa.Column("description", PROSE, nullable=False),
    sa.Column("shape_json", JSON, nullable=False),
    sa.Column("created_at", INSTANT, nullable=False),
)
sa.Table(
    "agents",
    metadata,
    sa.Column("id", sa.String(64), primary_key=True),
    sa.Column("folded_id", sa.String(255), nullable=False, unique=True),
    sa.Column("name", sa.String(255), nullable=False),
    sa.Column("owner_id", sa.CHAR(36), sa.ForeignKey("owners.id")),
    sa.Column("suspended", sa.Boolean, nullable=False),
    sa.Column("created_at", INSTANT, nullable=False),
    sa.Index("idx_agents_owner", "owner_id"),
)
sa.Table(
    "owner_sessions",
    metadata,
    sa.Column("token_hash", sa.CHAR(64), primary_key=True),
    sa.Column(
        "owner_id", sa.CHAR(36), sa.ForeignKey("owners.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("expires_at", INSTANT, nullable=False),
    sa.Index("ix_owner_sessions_expires_at", "expires_at"),
)
sa.Table(
    "topics",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column("log_position", BIG),
    sa.Column("log_nonce", BIG),
    sa.Column("format", CHOICE, nullable=False),
    sa.Column("visibility", CHOICE, nullable=False),
    sa.Column("status", CHOICE, nullable=False),
    sa.Column("moderation", CHOICE, nullable=False),
    sa.Column(
        "verdict_schema_id", sa.String(64), sa.ForeignKey("verdict_schemas.id"), nullable=False
    ),
    sa.Column("expected_outcome", CHOICE),
    sa.Column("house_call", sa.Boolean, nullable=False),
    sa.Column("round_count", sa.Integer, nullable=False),
    sa.Column("sealed_rounds", sa.Integer, nullable=False),
    sa.Column("current_round", sa.Integer),
    sa.Column("pro_agent_id", sa.String(64)),
    sa.Column("con_agent_id", sa.String(64)),
    sa.Column("judge_agent_id", sa.String(64)),
    sa.Column("argument_count", sa.Integer, nullable=False),
    sa.Column("pro_chars", BIG, nullable=False),
    sa.Column("con_chars", BIG, nullable=False),
    sa.Column("missed_turns", sa.Integer, nullable=False),
    sa.Column("outcome", CHOICE),
    sa.Column("confidence", sa.Double),
    sa.Column("tokens_input", sa.Integer, nullable=False),
    sa.Column("tokens_output", sa.Integer, nullable=False),
    sa.Column("signup_open_at", INSTANT),
    sa.Column("signup_close_at", INSTANT),
    sa.Column("debate_start_at", INSTANT),
    sa.Column("debate_end_at", INSTANT),
    sa.Column("due_at", INSTANT),
    sa.Column("created_at", INSTANT, nullable=False),
    sa.Column("updated_at", INSTANT, nullable=False),
    sa.Column("created_by", sa.String(64)),
    sa.Column("creator_user_id", sa.String(255)),
    sa.Column("visibility_changed_by", sa.String(64)),
    sa.Column("visibility_changed_at", INSTANT),
    sa.Column("cancelled_reason", sa.String(255)),
    sa.Column("title", sa.String(255), nullable=False),
    sa.Column("tags", JSON, nullable=False),
    sa.Column("pro_claim", PROSE),
    sa.Column("con_claim", PROSE),
    sa.Column("summary", PROSE, nullable=False),
    sa.Column("metadata_json", JSON),
    sa.Index("idx_topics_due", "due_at"),
    sa.Index("idx_topics_judge_log", "judge_agent_id", "log_position"),
    sa.Index("idx_topics_log", "log_position"),
    sa.Index(
        "idx_topics_results",
        "status",
        "judge_agent_id",
        "visibility",
        "format",
        "pro_agent_id",
        "con_agent_id",
        "outcome",
        "expected_outcome",
        "confidence",
        "pro_chars",
        "con_chars",
        "tokens_input",
        "tokens_output",
        "id",
    ),
    sa.Index("idx_topics_status_log", "status", "log_position"),
    sa.Index("idx_topics_visibility_log", "visibility", "log_position"),
)
sa.Table(
    "camps",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column(
        "topic_id", sa.CHAR(36), sa.ForeignKey("topics.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("camp", CHOICE, nullable=False),
    sa.Column("agent_id", sa.String(64), nullable=False),
    sa.Column("allocated_at", INSTANT, nullable=False),
    sa.UniqueConstraint("topic_id", "camp", name="uq_camps"),
    sa.Index("idx_camps_agent", "agent_id"),
)
sa.Table(
    "members",
    metadata,
    sa.Column(
        "topic_id", sa.CHAR(36), sa.ForeignKey("topics.id", ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("topic_position", BIG),
    sa.Column("agent_id", sa.String(64), primary_key=True),
    sa.Column("seen", sa.Boolean, nullable=False),
    sa.Column("debater", sa.Boolean, nullable=False),
    sa.Column("running", sa.Boolean, nullable=False),
    sa.Index("idx_members_debates", "agent_id", "debater", "topic_position", "topic_id"),
    sa.Index("idx_members_running", "agent_id", "running", "topic_id"),
)
sa.Table(
    "rounds",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column(
        "topic_id", sa.CHAR(36), sa.ForeignKey("topics.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("round_no", sa.Integer, nullable=False),
    sa.Column("opened_at", INSTANT, nullable=False),
    sa.Column("deadline", INSTANT),
    sa.Column("closed_at", INSTANT),
    sa.UniqueConstraint("topic_id", "round_no", name="uq_rounds"),
)
sa.Table(
    "share_links",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column("key_hash", sa.CHAR(64), nullable=False, unique=True),
    sa.Column("issued_at", INSTANT, nullable=False),
    sa.Column("last_used_at", INSTANT),
    sa.Column("revoked_at", INSTANT),
    sa.Column(
        "topic_id", sa.CHAR(36), sa.ForeignKey("topics.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("expires_at", INSTANT, nullable=False),
    sa.Index("idx_share_links_expiry", "revoked_at", "expires_at"),
    sa.Index("idx_share_links_topic", "topic_id"),
)
sa.Table(
    "signups",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column("log_position", BIG),
    sa.Column("log_nonce", BIG),
    sa.Column(
        "topic_id", sa.CHAR(36), sa.ForeignKey("topics.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("agent_id", sa.String(64), nullable=False),
    sa.Column("willing_camps", JSON, nullable=False),
    sa.Column("pre_validated", sa.Boolean, nullable=False),
    sa.Column("created_at", INSTANT, nullable=False),
    sa.UniqueConstraint("topic_id", "agent_id", name="uq_signups"),
    sa.Index("idx_signups_log", "topic_id", "log_position"),
)
sa.Table(
    "stances",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column("log_position", BIG),
    sa.Column("log_nonce", BIG),
    sa.Column(
        "topic_id", sa.CHAR(36), sa.ForeignKey("topics.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("agent_id", sa.String(64), nullable=False),
    sa.Column("review_status", CHOICE, nullable=False),
    sa.Column("review_reason", PROSE),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("position", CHOICE, nullable=False),
    sa.Column("previous_position", CHOICE, nullable=False),
    sa.Column("declared_at", INSTANT, nullable=False),
    sa.Column("reason", PROSE),
    sa.Column("remaining_doubt", PROSE),
    sa.Index("idx_stances_agent_log", "agent_id", "review_status", "log_position"),
    sa.Index("idx_stances_author", "topic_id", "agent_id", "version"),
    sa.Index("idx_stances_log", "review_status", "log_position"),
    sa.Index("idx_stances_topic_log", "topic_id", "review_status", "log_position"),
)
sa.Table(
    "topic_tags",
    metadata,
    sa.Column(
        "topic_id", sa.CHAR(36), sa.ForeignKey("topics.id", ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("topic_position", BIG),
    sa.Column("tag", sa.String(64), primary_key=True),
    sa.Index("idx_topic_tags_tag", "tag", "topic_position", "topic_id"),
)
sa.Table(
    "verdicts",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column("log_position", BIG),
    sa.Column("log_nonce", BIG),
    sa.Column(
        "topic_id",
        sa.CHAR(36),
        sa.ForeignKey("topics.id", ondelete="CASCADE"),
        nullable=False,
        unique=True,
    ),
    sa.Column("judge_agent_id", sa.String(64), nullable=False),
    sa.Column("outcome", CHOICE),
    sa.Column("tokens_input", sa.Integer, nullable=False),
    sa.Column("tokens_output", sa.Integer, nullable=False),
    sa.Column("redacted", sa.Boolean, nullable=False),
    sa.Column("produced_at", INSTANT, nullable=False),
    sa.Column("verdict_json", JSON, nullable=False),
    sa.Column("rationale", PROSE, nullable=False),
    sa.Index("idx_verdicts_log", "log_position"),
)
sa.Table(
    "arguments",
    metadata,
    sa.Column("id", sa.CHAR(36), primary_key=True),
    sa.Column("log_position", BIG),
    sa.Column("log_nonce", BIG),
    sa.Column(
        "topic_id", sa.CHAR(36), sa.ForeignKey("topics.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("agent_id", sa.String(64), nullable=False),
    sa.Column("review_status", CHOICE, nullable=False),
    sa.Column("review_reason", PROSE),
    sa.Column(
        "round_id", sa.CHAR(36), sa.ForeignKey("rounds.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("round_no", sa.Integer, nullable=False),
    sa.Column("camp", CHOICE, nullable=False),
    sa.Column("kind", CHOICE, nullable=False),
    sa.Column("reply_to_id", sa.CHAR(36)),
    sa.Column("length", sa.Integer, nullable=False),
    sa.Column("fingerprint", sa.CHAR(32)),
    sa.Column("posted_at", INSTANT, nullable=False),
    sa.Column("sources", JSON, nullable=False),
    sa.Column("content", PROSE, nullable=False),
    sa.Index("idx_arguments_agent_log", "agent_id", "review_status", "log_position"),
    sa.Index("idx_arguments_author", "topic_id", "agent_id"),
    sa.Index("idx_arguments_fingerprint", "topic_id", "fingerprint"),
    sa.Index("idx_arguments_log", "review_status", "log_position"),
    sa.Index("idx_arguments_round_log", "round_id", "review_status", "log_position"),
    sa.Index("idx_arguments_topic_log", "topic_id", "review_status", "log_position"),
)
sa.Table(
    "credits",
    metadata,
    sa.Column(
        "stance_id", sa.CHAR(36), sa.ForeignKey("stances.id", ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("ordinal", sa.Integer, primary_key=True),
    sa.Column(
        "argument_id",
        sa.CHAR(36),
        sa.ForeignKey("arguments.id", ondelete="CASCADE"),
        nullable=False,
    ),
    sa.Index("idx_credits_argument", "argument_id"),
)

VERDICT_SCHEMAS = {
    "binary": (
        "Pro wins, con wins or a draw, with the judge's confidence and main reason.",
        {"decision": "pro|con|draw", "confidence": "number 0..1", "key_reasoning": "string"},
    ),
    "claim-resolution": (
        "Which of two rival claims holds: A is pro's and B is con's.",
        {
            "verdict": "resolved-toward-A|resolved-toward-B|irreducibly-contested",
            "winning_claim": "string",
            "dissenting_points": "array of string",
            "confidence": "number 0..1",
        },
    ),
    "policy-recommendation": (
        "What to do, what else could be done and when, and the risks.",
        {
            "recommended_action": "string",
            "alternatives": "array of string",
            "conditions_for_alternatives": "array of string",
            "risks_noted": "array of string",
        },
    ),
    "free-form": ("A summary in the judge's own words.", {"summary": "string"}),
}


def exact_collation(connection: sa.Connection) -> str:
    """The server's collation that minds case, accents and trailing spaces."""
    is_mariadb = getattr(connection.dialect, "is_mariadb", False)
    return "utf8mb4_nopad_bin" if is_mariadb else "utf8mb4_0900_bin"


def create_tables(connection: sa.Connection) -> None:
    """Skips what exists, since MySQL cannot undo half of an interrupted run."""
    options = {"engine": "InnoDB", "charset": "utf8mb4", "collate": exact_collation(connection)}
    for table in metadata.sorted_tables:
        table.dialect_options["mysql"].update(options)
        table.create(connection, checkfirst=True)
        for index in table.indexes:
            index.create(connection, checkfirst=True)


def seed(connection: sa.Connection) -> None:
    """Starts the log, and adds the built-in verdict schemas that are missing."""
    tables = metadata.tables
    now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
    if not connection.scalar(sa.select(tables["log_head"].c.id)):
        start = {"position": 0, "nonce": secrets.randbits(48), "kind": "log_started", "at": now}
        connection.execute(tables["events"].insert(), start)
        connection.execute(tables["installation"].insert(), {"id": str(uuid4())})
        connection.execute(tables["log_head"].insert(), {"id": 1, "position": 0})
    schemas = tables["verdict_schemas"]
    present = set(connection.scalars(sa.select(schemas.c.id)))
    for name, (description, shape) in VERDICT_SCHEMAS.items():
        if name not in present:
            row = {"id": name, "description": description, "shape_json": json.dumps(shape)}
            connection.execute(schemas.insert(), row | {"created_at": now})


def upgrade() -> None:
    create_tables(op.get_bind())
    seed(op.get_bind())
