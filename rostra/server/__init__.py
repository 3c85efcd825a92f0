"""Serving the application with uvicorn. Only this package knows of its insides."""

import gc
from typing import Any

import uvicorn

from rostra import logs
from rostra.app import App, create_app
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
        "proxy_headers": bool(settings.trusted_proxies),
        "forwarded_allow_ips": [str(network) for network in settings.trusted_proxies],
        "server_header": False,
        "access_log": False,
        "log_config": None,
    }


def address_served(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def build_server(app: App, host: str, port: int) -> uvicorn.Server:
    app.gateway.served_at = address_served(host, port)
    return uvicorn.Server(uvicorn.Config(app, **options(app.gateway.settings, host, port)))


def worker_app(served_at: str) -> App:
    """What each process of `rostra serve` runs."""
    settings = Settings.from_environment()
    logs.configure(settings.log_format)
    app = create_app(settings)
    app.gateway.served_at = served_at
    # Requests make many short-lived objects and few cycles. With the defaults, a third of a read
    # goes to collections that walk the imported libraries again and again.
    gc.freeze()
    gc.set_threshold(20_000, 5, 5)
    gc.enable()
    return app
