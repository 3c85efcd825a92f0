"""Serving the application with uvicorn. Only this package knows of its insides."""

import sys
from typing import Any

import uvicorn

from rostra.allowance.garbage import Collector
from rostra.app import App, address_served, create_app
from rostra.http.requests import MAX_BODY
from rostra.server.http import HttpProtocol
from rostra.server.websocket import WebSocketProtocol
from rostra.settings import Settings

SHUTDOWN_SECONDS = 2


def options(settings: Settings, host: str, port: int) -> dict[str, Any]:
    return {
        "host": host,
        "port": port,
        "http": HttpProtocol,
        "ws": WebSocketProtocol,
        "interface": "asgi3",
        "lifespan": "on",
        "ws_max_size": MAX_BODY,
        "ws_per_message_deflate": False,  # it would compress each event once for each subscriber
        "ws_ping_interval": settings.stall_seconds,
        "ws_ping_timeout": settings.stall_seconds,
        "timeout_keep_alive": 75,  # longer than proxies keep theirs, so that they close first
        "timeout_graceful_shutdown": SHUTDOWN_SECONDS,
        "backlog": 4096,
        "proxy_headers": False,  # the application reads them
        "server_header": False,
        "access_log": False,
        "log_config": None,
    }


def build_server(app: App, host: str, port: int) -> uvicorn.Server:
    app.gateway.served_at = address_served(host, port)
    return uvicorn.Server(uvicorn.Config(app, **options(app.gateway.settings, host, port)))


def worker_app(served_at: str) -> App:
    """What each process of `rostra serve` runs."""
    app = create_app()
    app.gateway.served_at = served_at
    tune_interpreter(app)
    return app


def tune_interpreter(app: App) -> None:
    """For a process that serves, once it has imported all that it needs."""
    app.gateway.allowances.collector = Collector()
    # A busy thread keeps the interpreter for this long after each system call of the event loop.
    sys.setswitchinterval(0.0005)
