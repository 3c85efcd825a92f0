"""`rostra debate`."""

from pathlib import Path
from typing import Annotated

import typer

from rostra.client import options
from rostra.commands.tournament import choose_gateway


def debate(
    question: Annotated[str, typer.Argument(help="The motion. Pro answers yes, and con no.")],
    model: Annotated[
        str | None, typer.Option(help="The model for every seat that is given no other.")
    ] = None,
    pro: Annotated[str | None, typer.Option(metavar="MODEL", help="Pro's model.")] = None,
    con: Annotated[str | None, typer.Option(metavar="MODEL", help="Con's model.")] = None,
    judge: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="A judge. Repeat it for a panel.")
    ] = None,
    context: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A text file for every seat to read."),
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, max=20, help="How often each side speaks.")] = 3,
    public: Annotated[bool, typer.Option("--public", help="Let anyone read the debate.")] = False,
    model_url: options.ModelUrl = None,
    model_key_env: options.ModelKeyEnv = None,
    max_tokens: options.MaxTokens = 0,
    models: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A plan, whose models the seats may name."),
    ] = None,
    url: options.MaybeUrl = None,
    key: options.MaybeKey = None,
) -> None:
    """Hold one debate between models, print it as it goes, and end with the verdict."""
    from rostra.runner import model_settings, plans

    tables = plans.read_models(models) if models else {}

    def seat(name: str | None) -> model_settings.ModelSettings:
        if not (name := name or model):
            raise typer.BadParameter("give it, or --pro, --con and --judge", param_hint="--model")
        return model_settings.from_options(
            name, model_url, model_key_env, max_tokens, tables.get(name)
        )

    seats = seat(pro), seat(con), [seat(name) for name in judge or [""]]
    from rostra.runner.debate import main, plan_for

    plan = plan_for(question, *seats, context=context, rounds=rounds, public=public)
    plan.require_keys()
    raise typer.Exit(main(plan, choose_gateway(url, key, plan.name)))
