"""The ASGI application: which interface a request goes to, and what every request gets."""

import itertools
import logging
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from time import perf_counter
from typing import Any, cast
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from rostra import logs, mcp
from rostra.errors import RostraError
from rostra.gateway import Gateway, repeating
from rostra.http.compression import compressing
from rostra.http.failures import public_error
from rostra.http.prefix import remove_prefix
from rostra.http.requests import read_body, replaying
from rostra.http.shutdown import on_stop_signal
from rostra.logs import request_id
from rostra.resolvers.core.context import Clock, system_clock
from rostra.rest_compat.api import Api
from rostra.rest_compat.endpoint import PREFIX, RestEndpoint
from rostra.rest_compat.problems import problem
from rostra.schema.root import schema
from rostra.schema.transports.http import Endpoint
from rostra.schema.transports.websocket import WebSockets
from rostra.schema.views.webhooks import sending_webhooks
from rostra.settings import Settings
from rostra.web import dashboard, health, owner, skill
from rostra.web.reference import Reference
from rostra.workers import mail

log = logging.getLogger("rostra.requests")

_PAGES = (health.router, dashboard.router, owner.router, skill.router)
_GRAPHQL = ("/graphql", "/graphql/")
_DOCUMENTS = ("/openapi.json", "/schema.graphql", "/skill.md")
_METRICS_KEYS_SECONDS = 2
_VARY = {
    "web": (b"vary", b"Accept-Encoding"),
    "document": (b"vary", b"Accept-Encoding, Origin"),
    **dict.fromkeys(
        ("graphql", "rest", "mcp"), (b"vary", b"Authorization, Accept, Accept-Encoding, Origin")
    ),
}


class App:
    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self._origins = gateway.settings.cors_origins
        self._prefix = gateway.settings.prefix
        self._reference = Reference(gateway.settings, schema.as_str)
        self._routes = Api(self._prefix)
        self._routes.router.lifespan_context = self._lifespan
        self._routes.router.default = _unrouted
        for router in (self._reference.router, *_PAGES):
            self._routes.include_router(router)
        self._websockets = WebSockets(self.gateway)
        self._mcp = mcp.Endpoint(self.gateway, self._allows)
        self._doors: dict[str, ASGIApp] = {
            "graphql": Endpoint(self.gateway),
            "rest": RestEndpoint(self.gateway, self._routes),
            "mcp": self._mcp,
            "document": self._routes,
            "web": self._page,
        }
        self._doors_for_pages = {
            name: door if name == "web" else self._from_any_origin(door)
            for name, door in self._doors.items()
        }
        process = secrets.token_hex(4)
        self._request_ids = (f"{process}-{number:x}" for number in itertools.count(1))
        self._serve: Any = self._request
        if proxies := [str(network) for network in gateway.settings.trusted_proxies]:
            self._serve = ProxyHeadersMiddleware(cast(Any, self._request), proxies)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._routes(scope, receive, send)
        if not self.gateway.served_at:  # a server other than ours has not said where it listens
            self.gateway.served_at = address_served(*scope.get("server") or ("", None))
        await self._serve(scope, receive, send)

    async def _request(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._prefix or scope.get("root_path"):
            remove_prefix(scope, self._prefix)
        if scope["type"] == "http":
            await self._http(scope, receive, send)
        elif scope["path"] in _GRAPHQL and self._allows(Headers(scope=scope)):
            request_id.set(next(self._request_ids))
            await self._websockets(scope, receive, send)
        else:
            await send({"type": "websocket.close"})

    async def _http(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, door, status = perf_counter(), _door_of(scope["path"]), 0
        state = scope["state"]
        state["headers"] = dict(scope["headers"])  # of a repeated one, the last
        doors = self._doors_for_pages if b"origin" in state["headers"] else self._doors
        request_id.set(identifier := next(self._request_ids))
        # The size of a compressed page would give away the secrets that an owner's page holds.
        if not scope["path"].startswith("/owner"):
            send = compressing(scope, send)

        async def noting(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], message["headers"]
                message["headers"] = [*headers, _VARY[door], (b"x-request-id", identifier.encode())]
            await send(message)

        try:
            await doors[door](scope, receive, noting)
        except ClientDisconnect:
            return
        except Exception as error:
            # Starlette wraps a refusal that comes in the middle of a download.
            late = error.__cause__ if status else None
            failure = public_error(late if isinstance(late, RostraError) else error)
            if not status:
                await problem(failure).send(noting)
        seconds = perf_counter() - began
        self.gateway.metrics.requested(door, status, seconds)
        if status >= 400 or not (door == "web" or "read" in state):
            log.info("%s %s %d %.1f ms", scope["method"], scope["path"], status, seconds * 1000)

    async def _page(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = await read_body(Request(scope, receive))
        await self._routes(scope, replaying(body, receive), send)

    def _from_any_origin(self, door: ASGIApp) -> ASGIApp:
        """Or from those the operator lists. Cookies never authenticate these interfaces."""
        return CORSMiddleware(
            door,
            allow_origins=self._origins,
            allow_methods=["GET", "HEAD", "POST"],
            allow_headers=["*"],
            expose_headers=["ETag", "Retry-After", "X-Request-Id"],
            max_age=7200,
        )

    def _allows(self, headers: Headers) -> bool:
        """Browsers do not apply CORS to WebSockets, so this does."""
        origin = headers.get("origin")
        own = origin is None or origin.partition("://")[2] == headers.get("host")
        public = "{}://{}".format(*urlsplit(self.gateway.public_url))
        return own or "*" in self._origins or origin in (*self._origins, public)

    async def _beat(self) -> None:
        self._websockets.beat()
        self.gateway.answers.drop_outdated()

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[dict[str, Any]]:
        gateway, settings = self.gateway, self.gateway.settings
        metrics_keys = health.MetricsKeys(gateway)
        async with gateway.running(), AsyncExitStack() as stack:
            start = stack.enter_async_context
            await start(repeating(settings.heartbeat_seconds, self._beat))
            await start(self._mcp.running())
            await start(sending_webhooks(gateway))
            stack.enter_context(on_stop_signal(gateway.drain))
            await start(repeating(_METRICS_KEYS_SECONDS, metrics_keys.refresh))
            if settings.smtp_url:
                mailer = mail.Mailer(gateway.runtime, settings)
                await start(repeating(mail.POLL_SECONDS, mailer.send_due))
            graphiql = self._reference.graphiql()
            yield {"gateway": gateway, "metrics_keys": metrics_keys, "graphiql": graphiql}


def create_app(
    settings: Settings | None = None, *, extensions: Sequence[Any] = (), clock: Clock = system_clock
) -> App:
    """`extensions` are Strawberry's schema extensions.

    Given no settings, it reads them from the environment and sets the log up as they say.
    """
    if settings is None:
        settings = Settings.from_environment()
        logs.configure(settings.log_format)
    logging.getLogger("uvicorn.access").addFilter(logs.without_query)
    return App(Gateway(settings, clock, extensions))


def address_served(host: str, port: int | None) -> str:
    if port is None:  # a Unix socket
        return "http://localhost"
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def _unrouted(scope: Scope, receive: Receive, send: Send) -> None:
    """A person who mistypes an address gets a page, and a program gets a problem."""
    if scope["method"] not in ("GET", "HEAD") or f"{scope['path']}/".startswith("/api/"):
        raise HTTPException(404)
    await dashboard.not_found(Request(scope))(scope, receive, send)


def _door_of(path: str) -> str:
    if path in _GRAPHQL:
        return "graphql"
    if path.startswith(PREFIX):
        return "rest"
    if path in ("/mcp", "/mcp/"):
        return "mcp"
    return "document" if path in _DOCUMENTS else "web"
