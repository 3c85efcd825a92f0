"""`rostra serve`."""

import gc
import logging
import socket
from functools import partial
from typing import Annotated

import typer

from rostra.errors import CannotStart
from rostra.settings import Settings

log = logging.getLogger(__name__)


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="How many processes.")] = 1,
) -> None:
    """Serve the dashboard, GraphQL and REST, after setting up or upgrading the database."""
    settings = Settings.from_environment()
    gc.disable()  # the imports make no garbage, and `worker_app` turns it on again
    import uvicorn
    from uvicorn.supervisors import Multiprocess

    from rostra import logs, server
    from rostra.app import address_served
    from rostra.commands.operating import operate
    from rostra.resolvers.identity import keys
    from rostra.web import assets

    logs.configure(settings.log_format)
    if settings.assets_dir:
        assets.find(settings.assets_dir)  # here, or each worker would fail in its turn
    has_keys = bool(operate(settings, keys.system_keys))
    require_free(host, port)
    address = address_served(host, port)
    log.info("Serving at %s", settings.public_url or address)
    if not has_keys:
        log.info(
            "There is no admin key yet. To get one, run in this folder, with the same settings: "
            "rostra keys issue-system admin --scope admin"
        )
    app = partial(server.worker_app, address)
    config = uvicorn.Config(
        app, factory=True, workers=workers, **server.options(settings, host, port)
    )
    if workers > 1:
        gc.enable()
        Multiprocess(config, sockets=[config.bind_socket()]).run()
    else:
        uvicorn.Server(config).run()


def require_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise CannotStart(f"Cannot listen on {host}:{port}: {error}. Try --port.") from None
