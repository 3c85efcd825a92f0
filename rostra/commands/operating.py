"""Opening the database for one command, whether or not a server is running on it."""

import asyncio
from typing import TypeVar

import typer

from rostra.models import migrations
from rostra.models.engine.database import Database
from rostra.resolvers.core.callers import OPERATOR
from rostra.resolvers.core.context import Runtime
from rostra.resolvers.core.transactions import Action, write
from rostra.resolvers.identity import pepper
from rostra.settings import Settings

T = TypeVar("T")


def command_settings() -> Settings:
    """Run in the wrong folder, a command would quietly work on an empty database of its own."""
    settings = Settings.from_environment()
    if not (settings.database_url or settings.sqlite_path.exists()):
        folder = settings.data_dir.absolute()
        typer.echo(f"Creating a database in {folder}. ROSTRA_DATA_DIR names another.", err=True)
    return settings


def operate(settings: Settings, action: Action[T], *, any_pepper: bool = False) -> T:
    """Runs one transaction as the operator. Running servers learn of it from the log."""
    runtime = Runtime(Database(settings), settings.pepper())
    migrations.set_up(settings)

    async def run() -> T:
        try:
            if not any_pepper:
                await write(runtime, OPERATOR, pepper.verified_installation)
            return await write(runtime, OPERATOR, action)
        finally:
            await runtime.database.close()

    return asyncio.run(run())
