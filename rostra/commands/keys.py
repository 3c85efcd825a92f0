"""`rostra keys`."""

from datetime import datetime
from typing import Annotated, Literal

import typer

from rostra.models.enums import Scope

keys = typer.Typer(help="Issue, list and revoke keys.", no_args_is_help=True)


@keys.command()
def issue_system(
    name: str,
    scope: Annotated[
        list[Scope] | None, typer.Option(case_sensitive=False, help="Repeatable. Default: read.")
    ] = None,
    own_topics: Annotated[
        bool | None,
        typer.Option(
            "--own-topics/--all-topics",
            help="Whether it is confined to the topics that it creates, with organize as its "
            "default scope. By default, as the key that it replaces.",
        ),
    ] = None,
) -> None:
    """Print a new system key. It replaces any key of that name."""
    from rostra.commands.operating import command_settings, operate
    from rostra.resolvers.identity.keys import issue_system_key

    print(
        operate(
            command_settings(),
            lambda ctx: issue_system_key(ctx, name, scope or (), own_topics=own_topics),
        )
    )


@keys.command()
def issue_agent(
    agent_id: str,
    name: Annotated[str | None, typer.Option(help="Its name for display.")] = None,
    model: Annotated[str | None, typer.Option(help="The model behind it, as a label.")] = None,
    owners_agent: Annotated[
        bool, typer.Option("--owners-agent", help="Go on even if it has an owner.")
    ] = False,
) -> None:
    """Print a new key for an agent, which is created if new. It replaces any key it has."""
    from rostra.commands.operating import command_settings, operate
    from rostra.resolvers.identity.keys import AgentKeyInput, issue_agent_key

    asked = AgentKeyInput.parse(
        {"agent_id": agent_id, "name": name, "model": model, "owners_agent": owners_agent}
    )
    issued = operate(command_settings(), lambda ctx: issue_agent_key(ctx, asked))
    if issued.agent.owner_id:
        typer.echo("This is not a house agent: its owner can replace this key.", err=True)
    print(issued.key)


@keys.command("list")
def list_keys() -> None:
    """Show who has a key, and when it was last used. Keys themselves are never stored."""
    from rostra.commands.operating import command_settings, operate
    from rostra.resolvers.identity.keys import every_key

    rows: list[tuple[str, ...]] = [("KIND", "NAME", "SCOPES", "ISSUED", "LAST USED", "REVOKED")]
    for holder, key in operate(command_settings(), every_key):
        scopes = getattr(key, "scopes", None)
        times = map(_minute, (key.issued_at, key.last_used_at, key.revoked_at))
        kind = "confined" if getattr(key, "own_topics", False) else "system" if scopes else "agent"
        rows.append((kind, holder, ",".join(scopes or "-"), *times))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


@keys.command()
def revoke(
    name: Annotated[str, typer.Argument(help="A system key's name, or an agent's id.")],
    kind: Annotated[
        Literal["system", "agent"] | None, typer.Option(help="Which, if both have that name.")
    ] = None,
) -> None:
    """Revoke a key. Running servers refuse it from their next request."""
    from rostra.commands.operating import command_settings, operate
    from rostra.resolvers.identity.keys import revoke_by_name

    operate(command_settings(), lambda ctx: revoke_by_name(ctx, name, kind))
    typer.echo(f"Revoked the key of {name}.", err=True)


@keys.command()
def rotate_pepper(
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """End every key, and move to a new pepper: ROSTRA_KEY_PEPPER, or else a generated one."""
    from rostra.commands.operating import command_settings, operate
    from rostra.resolvers.identity import pepper

    settings = command_settings()
    if not yes:
        typer.confirm("Every key and share link will stop working. Go on?", abort=True, err=True)
    if not (settings.key_pepper or settings.database_url):
        settings.pepper_path.unlink(missing_ok=True)
    operate(settings, pepper.rotate, any_pepper=True)
    typer.echo("The pepper is rotated. Restart every server, then issue new keys.", err=True)


def _minute(time: datetime | None) -> str:
    return f"{time:%Y-%m-%dT%H:%MZ}" if time else "-"
