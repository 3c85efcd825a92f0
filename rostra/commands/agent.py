"""`rostra agent`."""

from typing import Annotated

import typer

from rostra.client import options


def agent(
    model: Annotated[str, typer.Option(help="The model's name at its endpoint.")],
    key: Annotated[
        str, typer.Option(envvar="ROSTRA_KEY", callback=options.checked_key, help="An agent's key.")
    ],
    url: options.Url = options.DEFAULT_URL,
    model_url: options.ModelUrl = None,
    model_key_env: options.ModelKeyEnv = None,
    max_tokens: options.MaxTokens = 0,
    join: Annotated[
        str | None, typer.Option(metavar="TOPIC_ID", help="Enter, or judge, this open topic.")
    ] = None,
    sign_up: Annotated[
        bool, typer.Option("--sign-up", help="Offer to fill any seat in any formal debate.")
    ] = False,
    idle: Annotated[
        int, typer.Option(min=0, metavar="SECONDS", help="Stop after this long with no task.")
    ] = 0,
) -> None:
    """Have a model debate and judge as one agent, in whatever topics it is given."""
    from rostra.runner import model_settings

    settings = model_settings.from_options(model, model_url, model_key_env, max_tokens)
    from rostra.runner.agent import main

    raise typer.Exit(main(url, key, settings, join=join, sign_up=sign_up, idle=idle))
