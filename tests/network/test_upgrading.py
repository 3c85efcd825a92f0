import shutil
import sqlite3
from contextlib import closing

from rostra.models import migrations
from rostra.settings import Settings
from tests.support import ROOT


def test_an_upgrade_leaves_no_deleted_text_in_a_sqlite_file(tmp_path):
    settings = Settings(data_dir=tmp_path)
    shutil.copy(ROOT / "tests/stored/0001.sqlite3", settings.sqlite_path)
    with closing(sqlite3.connect(settings.sqlite_path)) as database:
        database.executescript(
            "PRAGMA secure_delete = OFF;"
            "CREATE TABLE gone AS SELECT replace(hex(zeroblob(99999)), '00', 'an old copy');"
            "DROP TABLE gone"
        )
    assert b"an old copy" in settings.sqlite_path.read_bytes()
    migrations.set_up(settings)
    assert [file for file in tmp_path.iterdir() if b"an old copy" in file.read_bytes()] == []
