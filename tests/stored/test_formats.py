"""What a release stored opens, whole, in every later one.

Each `NNNN.sqlite3` was written through the APIs by the release of that format, and `NNNN.json`
holds its keys and what it answered then. Never write them again: add a pair for each new format.
"""

import json
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from rostra.models import migrations
from rostra.settings import Settings
from tests.support import Gateway, prose, refused, staff
from tests.support.apis import Rest

HERE = Path(__file__).parent


def recorded(format):
    return json.loads((HERE / f"{format}.json").read_text(encoding="utf-8"))


def on_sqlite(format, folder):
    shutil.copy(HERE / f"{format}.sqlite3", folder / "rostra.sqlite3")
    return {"data_dir": folder, "key_pepper": recorded(format)["pepper"]}


@pytest.fixture(params=["sqlite", "mysql"])
def first_format(request, tmp_path):
    """The settings of a database of format 0001: the stored file, or its rows on the server."""
    settings = on_sqlite("0001", tmp_path)
    if request.param == "sqlite":
        return settings
    server = request.getfixturevalue("database_server")
    settings["database_url"] = server.url(server.create_database())
    with (
        migrations.exclusively(Settings(**settings)) as connection,
        closing(sqlite3.connect(tmp_path / "rostra.sqlite3")) as stored,
    ):
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        command.upgrade(config, "0001")
        connection.exec_driver_sql("SET foreign_key_checks = 0")
        for table in sa.inspect(connection).get_table_names():
            connection.exec_driver_sql(f"DELETE FROM `{table}`")
            rows = stored.execute(f"SELECT * FROM `{table}`")
            target = sa.table(table, *(sa.column(name) for name, *_ in rows.description))
            for row in rows:
                connection.execute(target.insert().values(row))
    return settings


async def check_answers(gateway, then):
    callers = {name: gateway.client(key) for name, key in then["keys"].items()}
    gateway.admin = callers["admin"]
    for asked in then["answers"]:
        assert await callers[asked["as"]].graphql(asked["query"]) == asked["data"]
    assert await staff.events(gateway, gateway.admin, then["start"], "cursor") == then["events"]
    return callers


class Interrupted(Exception):
    pass


def upgrade_with_interruptions(settings):
    """Stops the upgrade once before each of its changes, and gives how often that was."""
    seen = set()

    def interrupt(connection, cursor, statement, *_):
        is_change = statement.split()[0] in (
            "ALTER",
            "CREATE",
            "DROP",
            "INSERT",
            "UPDATE",
            "DELETE",
        )
        if is_change and statement not in seen:
            seen.add(statement)
            raise Interrupted

    sa.event.listen(sa.Engine, "before_cursor_execute", interrupt)
    try:
        while True:
            with suppress(Interrupted):
                migrations.set_up(Settings(**settings))
                return len(seen)
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", interrupt)


FILLED_IN = """{
  topics { nodes {
    status verdict { id } ballots { id } panel { id } camps { side agents { nodes { id } } }
    arguments { totalCount nodes { content } }
  } }
  totals { overall { arguments tokensInput } byAgent { arguments tokensInput } }
}"""


async def test_the_first_format_upgrades_through_interruptions_and_goes_on(first_format, clock):
    then = recorded("0001")
    clock.now = datetime.fromisoformat(then["time"])
    assert upgrade_with_interruptions(first_format) > 40
    async with Gateway(first_format, clock) as gateway:
        callers = await check_answers(gateway, then)
        with refused("UNAUTHENTICATED", "replaced"):
            await callers["replaced"].cursor()

        found = await gateway.admin.graphql(FILLED_IN)
        topics, totals = found["topics"]["nodes"], found["totals"]
        assert any(topic["verdict"] for topic in topics)
        for topic in topics:
            assert topic["ballots"] == ([topic["verdict"]] if topic["verdict"] else [])
            judges = [camp["agents"]["nodes"] for camp in topic["camps"] if camp["side"] == "JUDGE"]
            assert [topic["panel"]] == (judges or [[]])
        for name, total in totals["overall"].items():
            assert sum(each[name] for each in totals["byAgent"]) == total > 0
        text = next(a["content"] for topic in topics for a in topic["arguments"]["nodes"])
        search = "query ($s: String) { arguments(filter: {search: $s}) { nodes { content } } }"
        assert {"content": text} in (await gateway.admin.one(search, s=text[:60]))["nodes"]

        sealed = then["sealed topic"]
        await callers["con"].argue(sealed, prose())
        assert await staff.read(gateway.admin, sealed, "arguments { totalCount }") == {
            "arguments": {"totalCount": 2}
        }
        while (await Rest().topic(gateway.admin, sealed))["currentRound"] is not None:
            await staff.advance(gateway.admin, sealed)
        judge = await gateway.agent((await Rest().topic(gateway.admin, sealed))["judgeAgentId"])
        await Rest().judge(judge, sealed)
        assert (await Rest().topic(judge, sealed))["status"] == "COMPLETED"


async def test_a_forfeit_that_the_first_format_cancelled_is_rated(tmp_path, clock):
    clock.now, settings = (
        datetime.fromisoformat(recorded("0001")["time"]),
        on_sqlite("0001", tmp_path),
    )
    with closing(sqlite3.connect(tmp_path / "rostra.sqlite3")) as stored, stored:
        stored.execute("DELETE FROM verdicts")
        stored.execute(
            """UPDATE topics SET status = 'cancelled', outcome = NULL, con_chars = 0,
            debate_end_at = updated_at, cancelled_reason = ? WHERE status = 'completed'""",
            ["The judge gave no verdict within 24 hours of the debate's end."],
        )
    async with Gateway(settings, clock) as gateway:
        board = await gateway.anyone.one("{ leaderboard { standings { agent { id } wins } } }")
    assert [(row["agent"]["id"], row["wins"]) for row in board["standings"]] == [
        ("pro", 1),
        ("lab/con", 0),
    ]


async def test_the_second_format_answers_as_it_did_and_goes_on(tmp_path, clock):
    then = recorded("0002")
    clock.now = datetime.fromisoformat(then["time"])
    async with Gateway(on_sqlite("0002", tmp_path), clock) as gateway:
        chair = (await check_answers(gateway, then))["chair"]
        await Rest().judge(chair, then["sealed topic"])
        assert len(await Rest().ballots(chair, then["sealed topic"])) == 2


def is_modelled(name, *_):
    """SQLite's full-text indexes are tables, which no model describes."""
    return not (name or "").startswith("search_index_")


def test_the_migrations_make_the_tables_that_the_code_expects(storage):
    with migrations.engine_of(Settings(**storage)).connect() as connection:
        options = {"compare_type": False, "include_name": is_modelled}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, SQLModel.metadata) == []
