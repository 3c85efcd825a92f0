"""Each webhook's backlog, for Prometheus. It is read from the database, so any process has it."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from rostra.errors import RostraError
from rostra.resolvers.core.callers import OPERATOR
from rostra.resolvers.core.context import Context, Runtime
from rostra.resolvers.events import backlogs
from rostra.resolvers.events.backlogs import MOST_COUNTED, Backlog

_PATIENCE_SECONDS = 3
_GAUGES = {
    "backlog_events": f"Events that a webhook has yet to deliver, up to {MOST_COUNTED}.",
    "backlog_seconds": "The age of the oldest of them.",
    "failures": "Its failed attempts in a row.",
    "paused": "1 if it waits for retryWebhook.",
}


class _Gauges(NamedTuple):
    backlogs: list[Backlog]

    def collect(self) -> Iterator[Metric]:
        for place, (name, description) in enumerate(_GAUGES.items()):
            gauge = GaugeMetricFamily(
                f"rostra_webhook_{name}", description, labels=["webhook", "key"]
            )
            for webhook, events, seconds in self.backlogs:
                values = (events, seconds, webhook.failures, webhook.paused)
                gauge.add_metric([webhook.id, webhook.key_name], values[place])
            yield gauge


async def render(runtime: Runtime) -> bytes:
    """Nothing while the database cannot answer, so that the other metrics go on."""
    with suppress(RostraError, TimeoutError):
        async with asyncio.timeout(_PATIENCE_SECONDS), runtime.database.snapshot() as db:
            found = await backlogs.of_all(Context(runtime, OPERATOR, db))
        return generate_latest(_Gauges(found)) if found else b""
    return b""
