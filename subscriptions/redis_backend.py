"""A broadcaster backend for wake-ups, which outlives the Redis that it talks to.

broadcaster's own Redis backend stops listening for good, and silently, when Redis restarts.
"""

import asyncio
import logging
import secrets

from broadcaster import BroadcastBackend, Event
from redis.asyncio import Redis
from redis.asyncio.client import PubSub
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

logger = logging.getLogger(__name__)

SILENCE_SECONDS = 2.0
RECONNECT_SECONDS = 0.25


class RedisBackend(BroadcastBackend):
    """Serves one channel. Messages have no content, so those that wait together become one."""

    def __init__(self, url: str) -> None:
        self._redis = Redis.from_url(
            url,
            socket_connect_timeout=SILENCE_SECONDS,
            socket_timeout=SILENCE_SECONDS,
            # redis-py would reconnect without telling us that wake-ups may have been missed.
            retry=Retry(NoBackoff(), retries=0),
        )
        self._sender = secrets.token_hex(8).encode()
        self._incoming = asyncio.Event()
        self._outgoing = asyncio.Event()
        self._lost = False

    async def connect(self) -> None:
        """Connecting happens in the background, so that a gateway starts while Redis is down."""

    async def disconnect(self) -> None:
        await self._redis.aclose()

    async def subscribe(self, channel: str) -> None:
        self._channel = channel
        self._task = asyncio.create_task(self._stay_connected())

    async def unsubscribe(self, channel: str) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def publish(self, channel: str, message: object) -> None:
        self._incoming.set()  # This process does not depend on Redis to hear itself.
        self._outgoing.set()

    async def next_published(self) -> Event:
        await self._incoming.wait()
        self._incoming.clear()
        return Event(self._channel, "")

    async def _stay_connected(self) -> None:
        while True:
            try:
                async with self._redis.pubsub() as pubsub, asyncio.TaskGroup() as tasks:
                    await pubsub.subscribe(self._channel)
                    tasks.create_task(self._receive(pubsub))
                    tasks.create_task(self._send())
            except* Exception as failures:
                if not self._lost:
                    logger.warning(
                        "Redis is unreachable, so events from other processes arrive later: %s",
                        failures.exceptions[0],
                    )
                self._lost = True
            await self._redis.connection_pool.disconnect()
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _receive(self, pubsub: PubSub) -> None:
        while _goes_on():
            message = await pubsub.get_message(timeout=SILENCE_SECONDS)
            if message is None:
                # A frozen Redis, or a dead route to it, leaves the socket open.
                await pubsub.ping()
                message = await pubsub.get_message(timeout=SILENCE_SECONDS)
            match message:
                case None:
                    raise TimeoutError("no answer to a ping")
                case {"type": "subscribe"}:
                    self._incoming.set()  # for whatever was announced while we were away
                    if self._lost:
                        logger.info("Redis is reachable again")
                    self._lost = False
                case {"type": "message", "data": sender} if sender != self._sender:
                    self._incoming.set()

    async def _send(self) -> None:
        while _goes_on():
            await self._outgoing.wait()
            self._outgoing.clear()
            try:
                await self._redis.publish(self._channel, self._sender)
            except BaseException:
                self._outgoing.set()  # The next connection sends it.
                raise


def _goes_on() -> bool:
    """redis-py sends through `wait_for`, which on Python 3.11 can swallow a cancellation."""
    task = asyncio.current_task()
    return not (task and task.cancelling())
