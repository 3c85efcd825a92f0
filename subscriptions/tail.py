"""The one task in a process that reads the log forward."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Protocol

from sqlmodel import col, select

from rostra.errors import Unavailable
from rostra.models.engine import log
from rostra.models.engine.database import Database
from rostra.models.engine.log import Cursor
from rostra.models.engine.statements import param, prepare
from rostra.models.tables import Event

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.25  # all that losing the bus can add to a delivery
PATIENCE_SECONDS = 4
_BATCH = 1000
_FROM = prepare(
    select(Event)
    .where(col(Event.position) >= param("position"))
    .order_by(col(Event.position))
    .limit(_BATCH)
)


class Listener(Protocol):
    def on_events(self, events: Sequence[Event]) -> None: ...

    def on_lost(self) -> None:
        """The log was out of reach for too long, or was replaced. Trust nothing learnt from it."""


class Tail:
    def __init__(self, database: Database) -> None:
        self.cursor = Cursor(0, 0)
        self.listeners: list[Listener] = []
        self._database = database
        self._woken = asyncio.Event()
        self._waiting: list[asyncio.Future[None]] = []

    async def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        async with self._database.snapshot("tail") as db:
            self.cursor = await log.head(db)

    def wake(self) -> None:
        self._woken.set()

    def catch_up(self) -> asyncio.Future[None]:
        """Done once the listeners know of every commit made before this call."""
        self._waiting.append(done := self._loop.create_future())
        self._woken.set()
        return done

    async def run(self) -> None:
        loop = self._loop
        last_read = loop.time()
        while True:
            if not self._woken.is_set():
                poll = loop.call_later(POLL_SECONDS, self.wake)
                await self._woken.wait()
                poll.cancel()
            self._woken.clear()
            waiting, self._waiting = self._waiting, []
            if worked := await self._try_to_read():
                last_read = loop.time()
            else:
                waiting, self._waiting = waiting + self._waiting, []
                if loop.time() - last_read > PATIENCE_SECONDS:
                    self._lose()
            for future in (each for each in waiting if not each.done()):
                if worked:
                    future.set_result(None)
                else:
                    future.set_exception(Unavailable())
            await asyncio.sleep(0)  # a SQLite read never waits

    async def _try_to_read(self) -> bool:
        try:
            while await self._read() == _BATCH:
                await asyncio.sleep(0)
        except (Unavailable, TimeoutError):
            return False
        except Exception:
            logger.exception("Cannot read the event log")
            self._lose()  # a listener may have missed events
            return False
        return True

    async def _read(self) -> int:
        """Reads the last known event again, which is how it notices a restored backup."""
        async with asyncio.timeout(PATIENCE_SECONDS), self._database.snapshot("tail") as db:
            events = await db.all(_FROM, position=self.cursor.position)
            if not events or (events[0].position, events[0].nonce) != self.cursor:
                logger.warning("The event log was replaced; following it from its new head")
                self.cursor = await log.head(db)
                self._lose()
                return 0
        if len(events) > 1:
            self.cursor = Cursor(events[-1].position, events[-1].nonce)
            for listener in self.listeners:
                listener.on_events(events[1:])
        return len(events)

    def _lose(self) -> None:
        for listener in self.listeners:
            listener.on_lost()
