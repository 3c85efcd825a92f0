"""`rostra replay`."""

from pathlib import Path
from typing import Annotated

import typer

from rostra.client import options


def replay(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, dir_okay=False, help="Debates, as JSON Lines, JSON or CSV."),
    ],
    key: Annotated[
        str,
        typer.Option(
            envvar="ROSTRA_KEY", callback=options.checked_key, help="A key with the admin scope."
        ),
    ],
    url: options.Url = options.DEFAULT_URL,
    pace: Annotated[float, typer.Option(min=0, help="Seconds to wait after each post.")] = 0,
    prefix: Annotated[str, typer.Option(help="Starts the id of each agent created.")] = "replay/",
    tag: Annotated[list[str] | None, typer.Option(help="A tag for every topic.")] = None,
    public: Annotated[
        bool, typer.Option("--public/--private", help="Whether anyone may read the topics.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="List every post that was skipped or assumed.")
    ] = False,
) -> None:
    """Play recorded debates into a running gateway, and say what did not fit its rules.

    A second run skips what the first played, and finishes the rest.
    """
    from rostra.replay.run import main
    from rostra.replay.session import Options

    chosen = Options(prefix, tag or [], public, pace)
    raise typer.Exit(main(files, url, key, chosen, verbose=verbose))
