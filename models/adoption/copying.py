"""Writing Dialectic's rows into Rostra's first tables, with the columns that those add."""

from collections.abc import Callable
from importlib import import_module

from rostra.models.adoption.history import History
from rostra.models.adoption.source import DialecticDatabase, Row

first = import_module("rostra.models.migrations.versions.0001_first_tables")


def copy(source: DialecticDatabase, history: History) -> None:
    """All in the connection's one transaction."""
    connection, tables = source.connection, first.metadata.tables

    def insert(table: str, rows: list[Row]) -> None:
        if rows:
            connection.execute(tables[table].insert(), rows)

    def with_prose(table: str, complete: Callable[[Row], Row]) -> None:
        known = {row["id"]: row for row in history.rows(table)}
        for page in source.pages(table):
            insert(table, [complete(row | known[row["id"]]) for row in page])

    for page in source.pages("verdict_schemas"):
        insert("verdict_schemas", page)
    for page in source.pages("agent_keys"):
        insert("agent_keys", page)
    for page in source.pages("system_keys"):
        insert("system_keys", [key | {"scopes": '["organize"]'} for key in page])
    insert("agents", _agents(history))
    with_prose("topics", _topic)
    for table in ("signups", "camps", "rounds"):
        insert(table, history.rows(table))
    with_prose("arguments", _argument)
    with_prose("verdicts", _verdict)
    insert("members", [row for debate in history.debates.values() for row in debate.members()])

    first.seed(connection)
    insert("events", history.events)
    connection.execute(tables["log_head"].update().values(position=len(history.events)))
    connection.execute(tables["installation"].update().values(adopted_at=history.now))


def _agents(history: History) -> list[Row]:
    agents: dict[str, Row] = {}
    for id, since in history.agents.items():
        folded = id.casefold()
        if folded in agents:  # as with `ß` and `ss`, which were two agents and stay so
            folded += f"\n{len(agents)}"
        agent = {"id": id, "folded_id": folded, "name": id}
        agents[folded] = agent | {"suspended": False, "created_at": since}
    return list(agents.values())


def _topic(row: Row) -> Row:
    return row | {"format": "formal", "moderation": "automatic", "sealed_rounds": 0, "tags": "[]"}


def _argument(row: Row) -> Row:
    kind = "question" if row["camp"] == "judge" else "reply" if row["round_no"] else "opening"
    return row | {"kind": kind, "review_status": "approved", "sources": "[]"}


def _verdict(row: Row) -> Row:
    return row | {"redacted": False}
