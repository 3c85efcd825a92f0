"""Full collections wait for a quiet moment, but not for ever."""

import gc
import weakref

import pytest

from rostra.allowance import garbage


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def collector():
    thresholds = gc.get_threshold()
    yield garbage.Collector()
    gc.set_threshold(*thresholds)


def old_garbage():
    cycle = Cycle()
    for _ in range(garbage._DUE_AFTER):
        gc.collect(1)
    return weakref.ref(cycle)


def test_old_garbage_is_collected_once_no_heavy_request_runs(collector):
    cycle = old_garbage()
    collector.collect_if_due(is_busy=True)
    assert cycle()
    collector.collect_if_due(is_busy=False)
    assert not cycle()


def test_a_process_that_is_always_busy_still_collects(collector, monkeypatch):
    cycle, later = old_garbage(), garbage.monotonic() + garbage._MOST_WAIT_SECONDS + 1
    monkeypatch.setattr(garbage, "monotonic", lambda: later)
    collector.collect_if_due(is_busy=True)
    assert not cycle()
