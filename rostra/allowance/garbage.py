"""Collecting cyclic garbage without holding up live delivery.

Requests make many short-lived objects and few cycles. A full collection walks every large answer
that is being built, and finds next to nothing, so it waits until none is.
"""

import gc
import sys
from time import monotonic

_YOUNG_OBJECTS = 10_000  # collections of more would hold up live delivery
_NEVER = 2**30
_DUE_AFTER = 30  # collections of the middle generation
_MOST_WAIT_SECONDS = 30
_SHARE_OF_TIME = 0.01
_A_LIBRARY = 50  # modules


class Collector:
    """Takes full collections over from the interpreter. Make it once the imports are done."""

    def __init__(self) -> None:
        self._not_before = monotonic()
        self._freeze()
        gc.set_threshold(_YOUNG_OBJECTS, 0, _NEVER)
        gc.enable()

    def collect_if_due(self, *, is_busy: bool) -> None:
        if len(sys.modules) > self._modules + _A_LIBRARY:  # some are loaded at their first use
            self._freeze()
        began = monotonic()
        if gc.get_count()[2] < _DUE_AFTER:
            self._not_before = max(self._not_before, began)
        elif began > self._not_before + (_MOST_WAIT_SECONDS if is_busy else 0):
            gc.collect()
            self._not_before = began + (monotonic() - began) / _SHARE_OF_TIME

    def _freeze(self) -> None:
        """So that no later collection walks the imported libraries."""
        gc.freeze()
        self._modules = len(sys.modules)
