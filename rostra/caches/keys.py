"""The callers behind recent keys, remembered until the log says that a key was revoked."""

from collections.abc import Sequence
from datetime import datetime

from rostra.allowance.accounts import OWN_WORK, Account
from rostra.allowance.meter import Meter
from rostra.models.events import EventKind
from rostra.models.tables import Event
from rostra.resolvers.core.callers import ANYONE, OPERATOR, Caller
from rostra.resolvers.core.context import Context, Runtime
from rostra.resolvers.core.transactions import write
from rostra.resolvers.identity import authentication

_MOST_KEYS = 20_000


class KeyCache:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._callers: dict[str, Caller] = {}
        self._revocations = 0
        self._minute = self._now()
        self._used: set[str] = set()  # in this minute
        self._unrecorded: dict[str, datetime] = {}

    def recall(self, key: str | None) -> Caller | None:
        """Its caller, if that is remembered. The answer is true of the tail's position."""
        if key is None:
            return ANYONE
        caller = self._callers.get(key)
        if caller is None or (caller.expires_at and caller.expires_at <= self._runtime.clock()):
            return None
        if caller.key_hash not in self._used:
            self._note_use(caller)
        return caller

    async def identify(self, key: str | None, asker: Account = OWN_WORK) -> Caller:
        """The answer is true of the tail's position at the moment this returns."""
        while (caller := self.recall(key)) is None:
            assert key is not None
            revocations = self._revocations
            async with self._runtime.database.snapshot("keys", Meter(asker)) as db:
                found = await authentication.identify(Context(self._runtime, ANYONE, db), key)
            if revocations == self._revocations:
                if len(self._callers) >= _MOST_KEYS:
                    del self._callers[next(iter(self._callers))]  # the oldest
                self._callers[key] = found
        return caller

    def _note_use(self, caller: Caller) -> None:
        if caller.key_hash:
            self._used.add(caller.key_hash)
            self._unrecorded[caller.key_hash] = self._now()

    async def record_uses(self) -> None:
        """Writes each key's last use at most once a minute, and outside any request."""
        if self._minute != self._now():
            self._minute, self._used = self._now(), set()
        if uses := dict(self._unrecorded):
            await write(self._runtime, OPERATOR, lambda ctx: authentication.record_uses(ctx, uses))
            self._unrecorded = dict(self._unrecorded.items() - uses.items())

    def on_events(self, events: Sequence[Event]) -> None:
        if any(event.kind is EventKind.KEY_REVOKED for event in events):
            self.on_lost()

    def on_lost(self) -> None:
        self._revocations += 1
        self._callers.clear()

    def _now(self) -> datetime:
        return self._runtime.clock().replace(second=0, microsecond=0)
