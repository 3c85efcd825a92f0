"""The endpoints that orchestrators and monitors call."""

from fastapi import APIRouter, Request, Response

from rostra.gateway import Gateway
from rostra.http.requests import (
    address_of,
    key_of,
)
from rostra.metrics import CONTENT_TYPE

router = APIRouter(include_in_schema=False)
_UNCACHED = {"Cache-Control": "no-store"}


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
    ctx = await gateway.admit(key_of(request), address_of(request))
    ctx.caller.require_unconfined()
    return Response(gateway.metrics.render(), headers=_UNCACHED, media_type=CONTENT_TYPE)
