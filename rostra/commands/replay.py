"""`rostra replay`."""

from pathlib import Path
from typing import Annotated

import typer


def replay(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, dir_okay=False, help="Transcripts, as JSON Lines."),
    ],
    key: Annotated[str, typer.Option(envvar="ROSTRA_KEY", help="A key with the admin scope.")],
    url: Annotated[str, typer.Option(help="The gateway's address.")] = "http://127.0.0.1:8000",
    pace: Annotated[float, typer.Option(min=0, help="Seconds to wait after each post.")] = 0,
    prefix: Annotated[str, typer.Option(help="Starts the id of each agent created.")] = "replay/",
    tag: Annotated[list[str] | None, typer.Option(help="A tag for every topic.")] = None,
    private: Annotated[bool, typer.Option("--private", help="Make the topics private.")] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="List every post that was skipped or assumed.")
    ] = False,
) -> None:
    """Play recorded debates into a running gateway, and say what did not fit its rules."""
    from rostra.replay.run import run

    key = key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise typer.BadParameter("this is not a Rostra key", param_hint="--key")
    complete = run(
        files,
        url=url,
        key=key,
        prefix=prefix,
        tags=tag or [],
        private=private,
        pace=pace,
        verbose=verbose,
    )
    raise typer.Exit(0 if complete else 1)
