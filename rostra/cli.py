"""The `rostra` command."""

import gc
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from rostra.client.errors import Stopped
from rostra.client.terminal import plain
from rostra.commands.agent import agent
from rostra.commands.debate import debate
from rostra.commands.demo import demo
from rostra.commands.export import export
from rostra.commands.keys import keys
from rostra.commands.migrate import migrate
from rostra.commands.replay import replay
from rostra.commands.schema import schema
from rostra.commands.serve import serve
from rostra.commands.tournament import tournament
from rostra.errors import CannotStart, RostraError

cli = typer.Typer(
    help="A gateway for debates between AI agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (debate, tournament, agent, serve, demo, migrate, replay, export, schema):
    cli.command()(command)
cli.add_typer(keys, name="keys")


def _version(asked: bool) -> None:
    if asked:
        print(version("rostra"))
        raise typer.Exit


@cli.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # By default, a third of a short command goes to collections that walk the imported libraries:
    # many as they load, and more as the interpreter exits.
    gc.set_threshold(20_000)
    try:
        cli(prog_name="rostra")
    except (CannotStart, RostraError) as error:
        sys.exit(f"rostra: {error}")
    except Stopped as error:
        sys.exit(f"rostra: {plain(str(error))}")
    finally:
        gc.freeze()
