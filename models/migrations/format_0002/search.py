"""Search moves to full-text indexes, and lists learn where in the log each date falls."""

from collections.abc import Callable

import sqlalchemy as sa
from alembic import op

from rostra.models import words
from rostra.models.columns import Json
from rostra.models.migrations.format_0002.steps import (
    BIG,
    INSTANT,
    NAME,
    PROSE,
    create_table,
    is_mysql,
    required,
)

_BATCH = 500
_SPAN = 1024
_ARGUMENTS = "arguments r WHERE review_status = 'approved' AND"
_VERDICTS = "verdicts r JOIN topics t ON t.id = r.topic_id WHERE"
_TEXTS: dict[str, tuple[str, Callable[..., tuple[str, str]]]] = {
    "topics": (
        "title, summary, tags FROM topics WHERE",
        lambda title, summary, tags: words.entry(title, summary, *Json.decode(tags)),
    ),
    "arguments": (f"content FROM {_ARGUMENTS}", words.entry),
}
_DATES = {
    "topics.created_at": ("created_at", "topics r WHERE"),
    "arguments.posted_at": ("posted_at", _ARGUMENTS),
    "verdicts.created_at": ("t.created_at", _VERDICTS),
    "verdicts.decided_at": ("t.decided_at", _VERDICTS),
}


def upgrade() -> None:
    if not is_mysql():
        op.execute("PRAGMA secure_delete = ON")  # or text erased later would stay in freed pages
    op.drop_table("search_texts", if_exists=True)
    for kind in _TEXTS:
        position = sa.Column("position", BIG, primary_key=True, autoincrement=False)
        create_table(f"search_{kind}", position, required("words", PROSE), required("codes", PROSE))
    create_table(
        "date_spans",
        sa.Column("name", NAME, primary_key=True),
        sa.Column("stop", BIG, primary_key=True, autoincrement=False),
        required("earliest", INSTANT),
        required("latest", INSTANT),
    )
    fill(op.get_bind())
    for kind in _TEXTS:  # last, since an index is built faster than it is grown
        (_index_on_mysql if is_mysql() else _index_on_sqlite)(
            f"search_{kind}", f"search_index_{kind}"
        )


def fill(db: sa.Connection) -> None:
    """Derives the tables' rows from what is published, after any that they already hold."""
    mark = "?" if db.dialect.name == "sqlite" else "%s"
    for kind, (source, entry) in _TEXTS.items():
        last = db.scalar(sa.text(f"SELECT COALESCE(MAX(position), -1) FROM search_{kind}"))
        page = f"SELECT log_position, {source} log_position > {mark} ORDER BY 1 LIMIT {_BATCH}"
        insert = f"INSERT INTO search_{kind} VALUES ({mark}, {mark}, {mark})"
        while rows := db.exec_driver_sql(page, (last,)).all():
            db.exec_driver_sql(insert, [(position, *entry(*texts)) for position, *texts in rows])
            last = rows[-1][0]
    db.execute(sa.text("DELETE FROM date_spans"))
    stop = f"r.log_position - r.log_position % {_SPAN} + {_SPAN}"
    for name, (date, source) in _DATES.items():
        db.execute(
            sa.text(
                f"INSERT INTO date_spans SELECT '{name}', {stop}, MIN({date}), MAX({date}) "
                f"FROM {source} {stop} <= (SELECT position FROM log_head) GROUP BY 2"
            )
        )


def _index_on_mysql(table: str, index: str) -> None:
    if not sa.inspect(op.get_bind()).has_index(table, index):
        op.execute(f"CREATE FULLTEXT INDEX {index} ON {table} (codes)")
    op.execute(f"REPLACE INTO {table} VALUES (-1, '', '')")  # the blank entry


def _index_on_sqlite(table: str, index: str) -> None:
    op.execute(
        f"CREATE VIRTUAL TABLE IF NOT EXISTS {index} USING fts5(codes, content = {table}, "
        "content_rowid = position, tokenize = ascii, detail = none, columnsize = 0)"
    )
    op.execute(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
    # Or the next posts would each pay for a part of this merge.
    op.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
    op.execute(
        f"CREATE TRIGGER IF NOT EXISTS {index}_add AFTER INSERT ON {table} BEGIN "
        f"INSERT INTO {index} (rowid, codes) VALUES (new.position, new.codes); END"
    )
    op.execute(
        f"CREATE TRIGGER IF NOT EXISTS {index}_remove AFTER DELETE ON {table} BEGIN INSERT INTO "
        f"{index} ({index}, rowid, codes) VALUES ('delete', old.position, old.codes); END"
    )
