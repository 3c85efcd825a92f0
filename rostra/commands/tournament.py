"""`rostra tournament`."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rostra.client import options

if TYPE_CHECKING:
    from rostra.runner.gateways import AnyGateway


def tournament(
    plan: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The plan, in TOML.")],
    url: options.MaybeUrl = None,
    key: options.MaybeKey = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the plan and estimate its cost. Call nothing.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the table, as JSON.")] = False,
) -> None:
    """Have every pair of models debate every motion from both sides, and rate them.

    The same command goes on with a run that stopped.
    """
    from rostra.runner import estimates, plans

    checked = plans.read(plan)
    if dry_run:
        return estimates.show(checked, as_json=as_json)
    checked.require_keys()
    gateway = choose_gateway(url, key, checked.name)
    from rostra.runner.tournament import main

    raise typer.Exit(main(checked, gateway, as_json=as_json))


def choose_gateway(url: str | None, key: str | None, run_name: str) -> "AnyGateway":
    """$ROSTRA_KEY alone chooses nothing, since it is often left set to some agent's key."""
    from rostra.runner.gateways import LocalGateway, RemoteGateway

    if url or key:
        key = key or options.checked_key(os.environ.get("ROSTRA_KEY"))
        if not key:
            raise typer.BadParameter("it needs --key too, or ROSTRA_KEY", param_hint="--url")
        return RemoteGateway(url or options.DEFAULT_URL, key)

    from rostra import logs
    from rostra.commands.operating import command_settings, operate
    from rostra.models.enums import Scope
    from rostra.resolvers.identity.keys import issue_system_key

    settings = command_settings()
    logs.configure("text")
    logging.getLogger("rostra").setLevel(logging.WARNING)
    # Each run has a key of its own, so that two runs in one folder do not end each other's.
    key = operate(settings, lambda ctx: issue_system_key(ctx, f"run/{run_name}", [Scope.ADMIN]))
    return LocalGateway(settings, run_name, key)
