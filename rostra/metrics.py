"""What one gateway process reports to Prometheus."""

import asyncio
import os
import socket
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0)


class _Histogram:
    """prometheus-client's own takes locks, and cannot record a thousand equal values at once."""

    def __init__(self) -> None:
        self.counts = [0] * (len(_BOUNDS) + 1)
        self.total = 0.0

    def observe(self, seconds: float, times: int = 1) -> None:
        self.counts[bisect_left(_BOUNDS, seconds)] += times
        self.total += seconds * times

    def add_to(self, family: HistogramMetricFamily, *labels: str) -> None:
        bounds = [*map(str, _BOUNDS), "+Inf"]
        buckets = list(zip(bounds, accumulate(self.counts), strict=True))
        family.add_metric(labels, buckets, self.total)


class Metrics:
    """Counts on the event loop's thread. `pools` maps a name to (connections in use, size)."""

    def __init__(
        self, subscribers: Callable[[], int], pools: Callable[[], dict[str, tuple[int, int]]]
    ) -> None:
        self._subscribers = subscribers
        self._pools = pools
        self._lag = _Histogram()
        self._requests: Counter[tuple[str, int]] = Counter()
        self._durations: defaultdict[str, _Histogram] = defaultdict(_Histogram)
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def delivered(self, count: int, lag_seconds: float) -> None:
        # The writer's clock, on another machine, may run ahead of ours.
        self._lag.observe(max(lag_seconds, 0.0), count)

    def requested(self, door: str, status: int, seconds: float) -> None:
        self._requests[door, status] += 1
        self._durations[door].observe(seconds)

    def render(self) -> bytes:
        # Workers share a port, so each scrape reaches any one of them. Without this label
        # their counters would read as one series that jumps about.
        worker = f"{socket.gethostname()}:{os.getpid()}"
        return generate_latest(_Labelled(self._registry, worker))

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("rostra_subscribers", "Open subscriptions.", self._subscribers())
        yield GaugeMetricFamily("rostra_tasks", "Tasks on the loop.", len(asyncio.all_tasks()))

        lag = HistogramMetricFamily(
            "rostra_delivery_lag_seconds", "Time from an event to each live delivery of it."
        )
        self._lag.add_to(lag)
        yield lag

        requests = CounterMetricFamily(
            "rostra_requests", "HTTP requests answered.", labels=["door", "status"]
        )
        for (door, status), count in self._requests.items():
            requests.add_metric([door, str(status)], count)
        yield requests

        durations = HistogramMetricFamily(
            "rostra_request_seconds", "Time taken to answer.", labels=["door"]
        )
        for door, histogram in self._durations.items():
            histogram.add_to(durations, door)
        yield durations

        used = GaugeMetricFamily(
            "rostra_pool_in_use", "Database connections in use.", labels=["pool"]
        )
        limit = GaugeMetricFamily(
            "rostra_pool_size", "Database connections allowed.", labels=["pool"]
        )
        for name, (in_use, size) in self._pools().items():
            used.add_metric([name], in_use)
            limit.add_metric([name], size)
        yield from (used, limit)


class _Labelled:
    def __init__(self, registry: CollectorRegistry, worker: str) -> None:
        self._registry = registry
        self._worker = worker

    def collect(self) -> Iterator[Metric]:
        for family in self._registry.collect():
            for sample in family.samples:
                sample.labels["worker"] = self._worker
            yield family
