"""Bringing a database up to date, once, however many processes start together."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from rostra.errors import CannotStart
from rostra.models.engine.drivers.mysql_connect import connect_blocking
from rostra.settings import Settings

_HERE = Path(__file__).parent
_NAME_THE_CA = ". Use the host that its certificate names, and name its CA with ?ssl-ca=FILE."
REVISIONS = sorted(path.name[:4] for path in _HERE.glob("versions/[0-9]*.py"))


def engine_of(settings: Settings) -> sa.Engine:
    if settings.database_url:
        creator = partial(connect_blocking, settings)
        return sa.create_engine("mysql+pymysql://", creator=creator, poolclass=sa.NullPool)
    url = sa.URL.create("sqlite", database=str(settings.sqlite_path))
    return sa.create_engine(url, poolclass=sa.NullPool)


@contextmanager
def exclusively(settings: Settings) -> Iterator[sa.Connection]:
    """A connection that no other process migrates beside. It commits on a clean exit."""
    engine = engine_of(settings)
    try:
        if settings.database_url:
            with engine.connect() as connection:
                held = "SELECT GET_LOCK(CONCAT('rostra.', LEFT(DATABASE(), 56)), 3600)"
                if not connection.scalar(sa.text(held)):
                    raise CannotStart("Another process has been migrating for an hour. Stop it.")
                connection.commit()  # what follows must see the previous holder's work
                yield connection
                connection.commit()
        else:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(settings.data_dir / "migration.lock"), engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                connection.exec_driver_sql("PRAGMA secure_delete = ON")
                connection.exec_driver_sql("PRAGMA cache_size = -131072")  # 128 MiB
                connection.exec_driver_sql("BEGIN")  # sqlite3 would commit each DDL statement
                yield connection
                connection.commit()
    except sa.exc.DBAPIError as error:
        where = "ROSTRA_DATABASE_URL" if settings.database_url else settings.sqlite_path
        advice = _NAME_THE_CA if "CERTIFICATE_VERIFY_FAILED" in str(error.orig) else ""
        raise CannotStart(f"Cannot use the database at {where}: {error.orig}{advice}") from error
    except OSError as error:
        raise CannotStart(f"Cannot use ROSTRA_DATA_DIR: {error}") from error


def is_dialectic(connection: sa.Connection) -> bool:
    """Whether this is a Dialectic v2 database whose adoption has not finished."""
    tables = sa.inspect(connection).get_table_names()
    return "dialectic_topics" in tables or ("topics" in tables and "alembic_version" not in tables)


def revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if found and found not in REVISIONS:
        raise CannotStart(f"A newer Rostra wrote this database (format {found}). Upgrade Rostra.")
    return found


def upgrade(connection: sa.Connection) -> None:
    if (found := revision(connection)) == REVISIONS[-1]:
        return
    if found == "0001" and connection.dialect.name == "sqlite":
        # That format left old copies of text in unused space, where erasing would not reach them.
        for statement in ("COMMIT", "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)", "BEGIN"):
            connection.exec_driver_sql(statement)
    # Imported here, since most starts have nothing to migrate and Alembic is slow to load.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_HERE).replace("%", "%%"))
    command.upgrade(config, "head")


def set_up(settings: Settings) -> None:
    """Creates or upgrades Rostra's own database. It leaves a Dialectic one untouched."""
    with exclusively(settings) as connection:
        if is_dialectic(connection):
            raise CannotStart(
                "This is a Dialectic v2 database. Back it up, then adopt it with `rostra migrate`."
            )
        upgrade(connection)
