"""Wake-ups between processes, through whatever happens to Redis.

A gateway also reads the log on a timer, which would hide a bus that had gone deaf.
"""

import asyncio

import pytest

from rostra.subscriptions import redis_backend
from rostra.subscriptions.bus import Bus
from tests.support import until


class Member:
    def __init__(self, url, channel="debates"):
        self.wakes = 0
        self.bus = Bus(url, channel, self._wake)

    def _wake(self):
        self.wakes += 1

    async def wakes_up(self, *members):
        before = [member.wakes for member in members]
        self.bus.announce()
        await until(lambda: all(m.wakes > n for m, n in zip(members, before, strict=True)))


@pytest.fixture
def join(stack):
    async def join(*where):
        member = Member(*where)
        await stack.enter_async_context(member.bus)
        return member

    return join


async def test_announcements_made_together_fold_into_one(join):
    alone = await join(None)
    for _ in range(1000):
        alone.bus.announce()
    await alone.wakes_up(alone)
    await asyncio.sleep(0.01)
    assert alone.wakes == 1


async def test_an_announcement_wakes_its_own_deployment_once(redis_server, join):
    one, two = await join(redis_server.url), await join(redis_server.url)
    stranger = await join(redis_server.url, "another deployment")
    await until(lambda: one.wakes and two.wakes and stranger.wakes)
    one.wakes = two.wakes = stranger.wakes = 0
    await one.wakes_up(one, two)
    await two.wakes_up(one, two)
    assert (one.wakes, two.wakes, stranger.wakes) == (2, 2, 0)


async def test_the_bus_outlives_a_redis_that_is_absent_killed_and_frozen(
    redis_server, join, monkeypatch, caplog
):
    monkeypatch.setattr(redis_backend, "SILENCE_SECONDS", 0.3)
    await redis_server.kill()
    one, two = await join(redis_server.url), await join(redis_server.url)

    async def outage():
        await until(lambda: caplog.text.count("Redis is unreachable") >= 2)
        await one.wakes_up(one)
        one.wakes = two.wakes = 0
        await redis_server.revive()
        await until(lambda: one.wakes and two.wakes)  # unasked, for what they may have missed
        await one.wakes_up(two)
        await two.wakes_up(one)
        caplog.clear()

    await outage()
    await redis_server.kill()
    await outage()
    redis_server.freeze()
    await outage()
