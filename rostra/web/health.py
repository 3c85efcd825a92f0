"""The endpoints that orchestrators and monitors call."""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response

from rostra.errors import Unavailable
from rostra.gateway import Gateway
from rostra.http.requests import address_of, key_of
from rostra.metrics import CONTENT_TYPE
from rostra.models.events import EventKind
from rostra.models.tables import Event
from rostra.resolvers.core.callers import OPERATOR
from rostra.resolvers.identity import keys, pepper
from rostra.workers.webhooks import metrics as webhook_metrics

router = APIRouter(include_in_schema=False)
_UNCACHED = {"Cache-Control": "no-store"}


class MetricsKeys:
    """The keys that may read the metrics, kept so that an outage of the database hides none."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._hashes: set[str | None] = set()
        gateway.tail.listeners.append(self)

    async def refresh(self) -> None:
        async with self._gateway.context(OPERATOR) as ctx:
            known = await keys.system_keys(ctx)
        self._hashes = {key.key_hash for key in known if not (key.revoked_at or key.own_topics)}

    async def require(self, key: str | None, address: str) -> None:
        try:
            caller = (await self._gateway.admit(key, address)).caller
        except Unavailable:
            if key is None or pepper.hashed(self._gateway.context(), key) not in self._hashes:
                raise
        else:
            caller.require_unconfined()
            self._hashes.add(caller.key_hash)

    def on_events(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.kind is EventKind.KEY_REVOKED:  # with no subject, every key was
                self._hashes = self._hashes - {event.subject} if event.subject else set()

    def on_lost(self) -> None:
        """This is the outage that the keys are kept for."""


@router.api_route("/healthz", methods=["GET", "HEAD"])
async def alive() -> Response:
    return Response('{"status":"alive"}', headers=_UNCACHED, media_type="application/json")


@router.api_route("/readyz", methods=["GET", "HEAD"])
async def ready(request: Request) -> Response:
    gateway: Gateway = request.state.gateway
    await gateway.tail.catch_up()
    return Response('{"status":"ready"}', headers=_UNCACHED, media_type="application/json")


@router.get("/metrics")
async def metrics(request: Request) -> Response:
    gateway: Gateway = request.state.gateway
    await request.state.metrics_keys.require(key_of(request), address_of(request))
    body = gateway.metrics.render() + await webhook_metrics.render(gateway.runtime)
    return Response(body, headers=_UNCACHED, media_type=CONTENT_TYPE)
