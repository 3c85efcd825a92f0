"""One step of some groups: read their next events, render each once for a view, and send."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from time import perf_counter

from rostra.allowance.accounts import Account
from rostra.errors import RostraError
from rostra.models.engine.log import Cursor
from rostra.resolvers.events.feeds import Notice, TopicDeleted
from rostra.subscriptions.groups import Group
from rostra.subscriptions.recent import RecentEvents
from rostra.subscriptions.shared_snapshot import SharedSnapshot
from rostra.subscriptions.subscriber import Message, Subscriber, View, hold_until_drained

SLOW_LOAD_SECONDS = 0.05
_LARGE = 64 * 1024  # a message this long is sent only if its caller has room for it
_BYTES_BETWEEN_PAUSES = 200_000
_BYTES_A_SEND = 2000  # that would take as long to copy as the system call does

Audience = tuple[dict[Subscriber, None], list[Notice]]


class Step:
    """It moves no subscriber between groups. The hub does that afterwards, from what it notes."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self.groups = groups
        self.rendering: View | None = None  # if `run` raises, the view that was to blame
        self.sent = 0
        self.oldest: Notice | None = None  # of those sent to live groups
        # Those with no room for more: True in their own sink, and False in their caller's memory.
        self.stopped: dict[Subscriber, bool] = {}
        self.ended: dict[Subscriber, RostraError] = {}
        self.costs: dict[Account, float] = defaultdict(float)  # seconds, shared out
        self.slow: dict[Account, float] = {}  # callers whose view was slow to load, and how slow
        self._unpaused = 0

    async def run(self, snapshot: SharedSnapshot, recent: RecentEvents) -> None:
        began, ctx = perf_counter(), snapshot.anyone
        # Side by side, so that their loads share queries.
        readings = await asyncio.gather(*(ctx.start(g.read(ctx, recent)) for g in self.groups))
        audiences: dict[View, list[Audience]] = defaultdict(list)
        for group, (notices, shut_out) in zip(self.groups, readings, strict=True):
            for subscriber in group.subscribers() if shut_out else ():
                if subscriber.caller in shut_out:
                    self.ended[subscriber] = shut_out[subscriber.caller]
            for view, subscribers in group.members.items():
                audiences[view].append((subscribers, notices))
            if notices and group.is_live:
                self.oldest = self.oldest or notices[0]
        reading = (perf_counter() - began) / (len(audiences) or 1)
        for view, of_view in audiences.items():
            self.rendering = view
            await self._deliver(snapshot, view, of_view, reading)
        self.rendering = None

    async def _deliver(
        self, snapshot: SharedSnapshot, view: View, audiences: list[Audience], reading: float
    ) -> None:
        accounts = [s.account for subscribers, _ in audiences for s in subscribers]
        began = perf_counter()
        try:
            await view.load(snapshot, [n for _, notices in audiences for n in notices])
            if (seconds := perf_counter() - began) > SLOW_LOAD_SECONDS:
                self.slow |= dict.fromkeys(accounts, seconds)
            for subscribers, notices in audiences:
                for notice in notices:
                    await self._send(snapshot, view, notice, subscribers)
        finally:
            each = (reading + perf_counter() - began) / (len(accounts) or 1)
            for account in accounts:
                self.costs[account] += each

    async def _send(
        self,
        snapshot: SharedSnapshot,
        view: View,
        notice: Notice,
        subscribers: dict[Subscriber, None],
    ) -> None:
        event, callers, _, is_last = notice
        position, stopped = event.position, self.stopped
        cursor, message, rendered_for = Cursor(position, event.nonce), None, None
        for subscriber in list(subscribers):
            if subscriber.position >= position or subscriber in stopped:
                continue
            caller, sink = subscriber.caller, subscriber.sink
            if callers is not None and caller not in callers:
                continue
            if message is None or (view.is_personal and caller is not rendered_for):
                payload = await view.render(snapshot, notice, caller)
                message, rendered_for = Message(cursor, payload), caller
                size = len(payload)
            if subscriber not in subscribers:  # it left while this step waited
                continue
            if not sink.has_room or (size > _LARGE and not _fits(size, subscriber.account)):
                stopped[subscriber] = not sink.has_room
                continue
            subscriber.position = position
            self.sent += 1
            if not sink.send(message):
                stopped[subscriber] = True
                hold_until_drained(subscriber.account, size, sink.when_drained)
            if is_last:
                self.ended[subscriber] = TopicDeleted()
            self._unpaused += size + _BYTES_A_SEND
            if self._unpaused > _BYTES_BETWEEN_PAUSES:
                self._unpaused = 0
                await snapshot.meter.pace()


def _fits(size: int, account: Account) -> bool:
    account.hold(size)
    fits = account.has_room
    account.release(size)
    return fits
