"""The upgrade of a large database from format 0001, as `rostra migrate` makes it.

The archive is that of `search`, with the random ids of version 0.1. Loading it takes longer than
upgrading it.
"""

import asyncio
import resource
from argparse import Namespace
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from benchmarks import archive
from benchmarks.harness import (
    DATABASES,
    Deployment,
    Process,
    Table,
    check,
    deployment,
    options,
    progress,
    run,
    timed,
)
from benchmarks.search import Language
from rostra.models import migrations
from rostra.settings import Settings


def fill_first_format(settings: Settings, debates: int) -> None:
    with migrations.exclusively(settings) as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        command.upgrade(config, "0001")
    archive.fill(settings, debates, 300, searchable=False, random_ids=True, text=Language().text)
    with migrations.exclusively(settings) as db:
        for texts in ("id, summary FROM topics", "id, content FROM arguments"):
            db.execute(sa.text(f"INSERT INTO search_texts SELECT {texts}"))


def use_empty_database(deployed: Deployment) -> None:
    """A deployment's own is already of the latest format."""
    deployed.environment["ROSTRA_DATA_DIR"] = str(deployed.folder / "first-format")
    if mariadb := deployed.mariadb:
        deployed.environment["ROSTRA_DATABASE_URL"] = mariadb.url(mariadb.create_database())


def cpu_of_commands() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


async def measure(asked: Namespace) -> None:
    debates = 300 if asked.quick else asked.debates
    table = Table(
        f"Upgrading {debates:,} debates", "Database", "Seconds", "Rostra's CPU", "Database CPU"
    )
    for database in asked.database or DATABASES:
        async with deployment(database) as deployed:
            use_empty_database(deployed)
            settings = archive.settings_of(deployed)
            progress(f"Loading {debates:,} debates on {database}")
            await asyncio.to_thread(fill_first_format, settings, debates)
            server = Process(deployed.mariadb.pid) if deployed.mariadb else None
            cpu, database_cpu = cpu_of_commands(), server.cpu_seconds() if server else 0
            ms, _ = await timed(deployed.command("migrate"))
            cpu, database_cpu = (
                cpu_of_commands() - cpu,
                server and server.cpu_seconds() - database_cpu,
            )
            with migrations.exclusively(settings) as db:
                posts, entries = (
                    db.scalar(sa.text(f"SELECT COUNT(*) FROM {name}"))
                    for name in ("arguments", "search_arguments")
                )
            check(posts == entries > 0, "every argument in the search index")
            table.add(database, ms / 1000, cpu, database_cpu)
    table.show()


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--database", choices=DATABASES, action="append")
    parser.add_argument("--debates", type=int, default=10_000, help="of ten arguments each")
    run(measure(parser.parse_args()), limit_seconds=3600)
