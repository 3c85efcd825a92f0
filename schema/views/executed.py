"""Views that run the whole operation for each event."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any
from weakref import WeakValueDictionary

from rostra.allowance.meter import MAX_BYTES
from rostra.errors import RateLimited, TooLarge, Unavailable
from rostra.gateway import Gateway
from rostra.models.tables import Event
from rostra.resolvers.core.callers import Caller
from rostra.resolvers.core.context import Context
from rostra.resolvers.events.feeds import Notice
from rostra.schema.execution.operations import Operation
from rostra.schema.execution.results import Result
from rostra.schema.execution.runs import Run
from rostra.schema.execution.selecting import selecting
from rostra.subscriptions.shared_snapshot import SharedSnapshot


def weight_of(operation: Operation) -> int:
    return operation.prepared.weight + len(repr(operation.batch_key()))


def encoded(result: Result) -> bytes:
    if len(payload := result.encoded()) > MAX_BYTES:
        raise TooLarge(f"One result is past the limit of {MAX_BYTES // 2**20} MiB. Select less.")
    return payload


def by_reader(notices: Sequence[Notice]) -> dict[Caller, list[Event]]:
    events: dict[Caller, dict[int, Event]] = defaultdict(dict)
    for notice in notices:
        events[notice.reader][notice.event.position] = notice.event
    return {reader: list(each.values()) for reader, each in events.items()}


class ExecutedView:
    """One caller's if the operation has personal fields, and otherwise shared by all."""

    is_light = is_personal = False
    _in_use: WeakValueDictionary[Any, "ExecutedView"] = WeakValueDictionary()

    def __init__(self, operation: Operation, caller: Caller | None) -> None:
        self.key: Hashable = operation.batch_key()
        self.weight = weight_of(operation)
        self._operation = operation
        self._caller = caller

    @classmethod
    def of(cls, operation: Operation, caller: Caller) -> "ExecutedView":
        view = cls(operation, None if operation.prepared.size.is_shared else caller)
        return cls._in_use.setdefault((view.key, view._caller), view)

    async def load(self, snapshot: SharedSnapshot, notices: Sequence[Notice]) -> None:
        for reader, events in by_reader(notices).items():
            results = await self._run(snapshot.by(self._caller or reader), events)
            for event, result in zip(events, results, strict=True):
                for cause in result.causes:
                    if result.data is None or isinstance(cause, Unavailable | RateLimited):
                        raise cause  # going on would leave a gap
                snapshot.loaded[self, reader, event.position] = result

    async def render(self, snapshot: SharedSnapshot, notice: Notice, caller: Caller) -> bytes:
        return encoded(snapshot.loaded[self, notice.reader, notice.event.position])

    def fallback(self, caller: Caller) -> None:
        return None

    async def _run(self, ctx: Context, events: list[Event]) -> list[Result]:
        fields, variables = self._operation.fields, [self._operation.variables] * len(events)
        return await selecting(ctx, fields, lambda ctx: Run(ctx).results(fields, events, variables))


class StrawberryView(ExecutedView):
    """For an operation with extensions, permission classes or plain fields. It is never shared."""

    def __init__(self, operation: Operation, caller: Caller, gateway: Gateway) -> None:
        super().__init__(operation, caller)
        self._gateway = gateway

    async def _run(self, ctx: Context, events: list[Event]) -> list[Result]:
        run = self._operation.run_on_strawberry
        return [await run(self._gateway, ctx, event) for event in events]
