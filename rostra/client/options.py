"""The options that the clients' commands share. This imports little, so that --help is quick."""

from typing import Annotated

import typer

DEFAULT_URL = "http://127.0.0.1:8000"


def checked_key(key: str | None) -> str | None:
    """A key from a file may end in a line break. The error leaves the key out."""
    if key is not None and not ((key := key.strip()) and key.isascii() and key.isprintable()):
        raise typer.BadParameter("this is not a Rostra key")
    return key


Url = Annotated[str, typer.Option(help="The gateway's address.")]
MaybeUrl = Annotated[
    str | None,
    typer.Option(help="A gateway's address. Without it and --key, the data folder is served."),
]
MaybeKey = Annotated[
    str | None,
    typer.Option(callback=checked_key, help="An admin key. With --url, by default $ROSTRA_KEY."),
]
ModelUrl = Annotated[
    str | None,
    typer.Option(
        help="The model's endpoint. By default $OPENAI_BASE_URL; "
        "else OpenAI, if $OPENAI_API_KEY is set; else Ollama on this machine."
    ),
]
ModelKeyEnv = Annotated[
    str | None,
    typer.Option(metavar="VARIABLE", help="The environment variable with the endpoint's key."),
]
MaxTokens = Annotated[
    int, typer.Option(min=0, help="The most tokens that an answer may take. 0 is no limit.")
]
