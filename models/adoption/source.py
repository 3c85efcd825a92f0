"""The nine tables of Dialectic v2, under their own names or set aside."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from rostra.errors import CannotStart

Row = dict[str, Any]

ASIDE = "dialectic_"

# A table comes after those it refers to, and its primary key is its first column.
COLUMNS = {
    table: columns.split()
    for table, columns in {
        "verdict_schemas": "id description shape_json created_at",
        "topics": "id title summary visibility verdict_schema_id status signup_open_at"
        " signup_close_at debate_start_at debate_end_at creator_user_id visibility_changed_by"
        " visibility_changed_at cancelled_reason created_at updated_at",
        "signups": "id topic_id agent_id willing_camps pre_validated created_at",
        "camps": "id topic_id camp agent_id allocated_at",
        "rounds": "id topic_id round_no opened_at closed_at",
        "arguments": "id topic_id round_id camp agent_id content posted_at",
        "verdicts": "id topic_id judge_agent_id verdict_json rationale tokens_input tokens_output"
        " produced_at",
        "agent_keys": "agent_id key_hash issued_at last_used_at revoked_at",
        "system_keys": "name key_hash description issued_at revoked_at",
    }.items()
}
_PROSE = {"summary", "content", "rationale"}
_REFERENCES = {"topic_id": "topics", "round_id": "rounds", "verdict_schema_id": "verdict_schemas"}
_AGENTS = (
    ("agent_keys", "agent_id", "issued_at"),
    ("camps", "agent_id", "allocated_at"),
    ("signups", "agent_id", "created_at"),
    ("arguments", "agent_id", "posted_at"),
    ("verdicts", "judge_agent_id", "produced_at"),
)
_PAGE = 500


class DialecticDatabase:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self._prefix = ASIDE if sa.inspect(connection).has_table(f"{ASIDE}topics") else ""
        # A TIMESTAMP is read in the session's zone. A value that does not fit must not be cut.
        self._run("SET time_zone = '+00:00', sql_mode = 'TRADITIONAL'")

    @property
    def is_aside(self) -> bool:
        return bool(self._prefix)

    def refuse_surprises(self, reserved: Collection[str]) -> None:
        """Refuses whatever copying would lose, or whatever stands where Rostra's tables go."""
        if self.is_aside:
            return
        if surprise := next(self._surprises(reserved), None):
            raise CannotStart(f"Cannot adopt this database as Dialectic v2: {surprise}.")

    def counts(self) -> dict[str, int]:
        return {t: self._run(f"SELECT COUNT(*) FROM {self._prefix}{t}").one()[0] for t in COLUMNS}

    def pages(self, table: str, *, prose: bool = True) -> Iterator[list[Row]]:
        """The rows in key order. A reference is spelled as its target, which it must now equal."""
        key = COLUMNS[table][0]
        columns = ", ".join(
            f"(SELECT id FROM {self._prefix}{_REFERENCES[name]} WHERE id = t.{name}) AS {name}"
            if name in _REFERENCES
            else name
            for name in COLUMNS[table]
            if prose or name not in _PROSE
        )
        if table == "arguments":
            columns += ", CHAR_LENGTH(content) AS length"
        select = f"SELECT {columns} FROM {self._prefix}{table} t %s ORDER BY {key} LIMIT {_PAGE}"
        found = self._run(select % "")
        while page := [dict(row) for row in found.mappings()]:
            yield page
            found = self._run(select % f"WHERE {key} > :last", last=page[-1][key])

    def agents(self) -> list[sa.Row[str, str, datetime]]:
        """Each spelling of an agent's id, the one to keep, and when it first appeared.

        The old collation took `Ada` and `ada` for one agent. The spelling on its key is kept.
        """
        mentions = " UNION ALL ".join(
            f"SELECT {agent} AS spelling, {rank} AS precedence, MIN({time}) AS since"
            f" FROM {self._prefix}{table} GROUP BY {agent}, HEX({agent})"
            for rank, (table, agent, time) in enumerate(_AGENTS)
        )
        kept = "FIRST_VALUE(spelling) OVER (PARTITION BY spelling ORDER BY precedence, since)"
        return list(self._run(f"SELECT spelling, {kept}, since FROM ({mentions}) AS mentions"))

    def set_aside(self) -> None:
        if not self.is_aside:
            self._run("RENAME TABLE " + ", ".join(f"{t} TO {ASIDE}{t}" for t in COLUMNS))
            self._prefix = ASIDE

    def drop(self) -> None:
        # The topics go last: that table is the sign of an unfinished adoption.
        self._run("SET foreign_key_checks = 0")
        for table in sorted(COLUMNS, key=lambda table: table == "topics"):
            self._run(f"DROP TABLE IF EXISTS {ASIDE}{table}")
        self._run("SET foreign_key_checks = 1")

    def _surprises(self, reserved: Collection[str]) -> Iterator[str]:
        inspector = sa.inspect(self.connection)
        tables = set(inspector.get_table_names())
        for table, expected in COLUMNS.items():
            if table not in tables:
                yield f"it has no table {table}"
            found = {column["name"] for column in inspector.get_columns(table)}
            for name in sorted(set(expected) - found):
                yield f"it has no column {table}.{name}"
            for name in sorted(found - set(expected)):
                yield f"the added column {table}.{name} would be lost; move it elsewhere first"
        for table in sorted(tables - COLUMNS.keys()):
            if table in reserved or table.removeprefix(ASIDE) in COLUMNS:
                yield f"Rostra needs the name of the table {table}; rename it first"
            if any(key["referred_table"] in COLUMNS for key in inspector.get_foreign_keys(table)):
                yield f"the foreign keys of the table {table} would break; drop them first"
        triggers = (
            "SELECT trigger_name, event_object_table FROM information_schema.triggers"
            " WHERE trigger_schema = DATABASE()"
        )
        for trigger, table in self._run(triggers):
            if table in COLUMNS:
                yield f"the trigger {trigger} would be lost; drop it first"
        yield from self._broken_rows()

    def _broken_rows(self) -> Iterator[str]:
        """Rows that a lax sql_mode or an import without foreign key checks can let in."""
        for table, columns in COLUMNS.items():
            for name in columns:
                if name == "round_id":
                    broken = "(round_id, topic_id) NOT IN (SELECT id, topic_id FROM rounds)"
                elif name in _REFERENCES:
                    broken = f"{name} NOT IN (SELECT id FROM {_REFERENCES[name]})"
                elif name.endswith("_at") or name in ("visibility", "status", "camp"):
                    broken = f"{name} + 0 = 0"  # the zero time, or an enum's invalid value
                else:
                    continue
                found = self._run(f"SELECT {columns[0]} FROM {table} WHERE {broken} LIMIT 1")
                for (key,) in found:
                    yield f"the row {key!r} of {table} has an invalid {name}; correct it first"

    def _run(self, sql: str, **values: object) -> "sa.CursorResult[*tuple[Any, ...]]":
        return self.connection.execute(sa.text(sql), values)
