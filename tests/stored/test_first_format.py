"""What the first release stored opens, whole, in every later one.

`0001.sqlite3` was written through the APIs by that release, and `0001.json` holds its keys and
what it answered then. Never write them again: add a pair for each new format instead.
"""

import json
import shutil
from datetime import datetime
from pathlib import Path

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from rostra.models import migrations
from rostra.settings import Settings
from tests.support import Gateway, prose, refused, staff

HERE = Path(__file__).parent
THEN = json.loads((HERE / "0001.json").read_text(encoding="utf-8"))


async def test_it_answers_as_it_did_and_goes_on(tmp_path, clock):
    shutil.copy(HERE / "0001.sqlite3", tmp_path / "rostra.sqlite3")
    clock.now = datetime.fromisoformat(THEN["time"])
    async with Gateway({"data_dir": tmp_path, "key_pepper": THEN["pepper"]}, clock) as gateway:
        callers = {name: gateway.client(key) for name, key in THEN["keys"].items()}
        gateway.admin = callers["admin"]
        for asked in THEN["answers"]:
            assert await callers[asked["as"]].graphql(asked["query"]) == asked["data"]
        with refused("UNAUTHENTICATED", "replaced"):
            await callers["replaced"].cursor()

        events = await staff.events(gateway, gateway.admin, THEN["start"], "cursor")
        assert events == THEN["events"]
        await callers["con"].argue(THEN["sealed topic"], prose())
        unsealed = await staff.read(gateway.admin, THEN["sealed topic"], "arguments { totalCount }")
        assert unsealed == {"arguments": {"totalCount": 2}}


def is_modelled(name, *_):
    """SQLite's full-text indexes are tables, which no model describes."""
    return not (name or "").startswith("search_index_")


def test_the_migrations_make_the_tables_that_the_code_expects(storage):
    engine = migrations.engine_of(Settings(**storage))
    with engine.connect() as connection:
        options = {"compare_type": False, "include_name": is_modelled}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, SQLModel.metadata) == []
