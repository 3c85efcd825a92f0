"""A reader that stops reading delays nobody, and either catches up whole or is cut off."""

import pytest

from tests.support import prose, until
from tests.support.streams import POSTS, TRANSPORTS, Interrupted, feed, subscribe, subscribers_are

# Sixteen messages of a megabyte: more than the buffers on both sides can hold.
HEAVY = feed("argumentPosted", "id cursor " + " ".join(f"copy{n}: content" for n in range(10)))


async def flood(gateway):
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, rounds=8)
    return [await speaker.argue(topic, (prose() * 700)[:100_000]) for speaker in [pro, con] * 8]


@pytest.mark.parametrize("transport", TRANSPORTS)
async def test_a_paused_reader_holds_nobody_back_and_misses_nothing(sqlite_gateway, transport):
    gateway = sqlite_gateway
    async with (
        subscribe(gateway.anyone, HEAVY, transport) as paused,
        subscribe(gateway.anyone, POSTS, transport) as brisk,
    ):
        await until(subscribers_are(gateway, 2))
        posts = await flood(gateway)
        assert await brisk.ids(16) == posts
        assert await paused.ids(16) == posts

        topic = await gateway.open_topic()
        live = await (await gateway.agent()).argue(topic, prose(), camp="PRO")
        assert await paused.ids(1) == [live]


@pytest.mark.parametrize("transport", ["graphql-transport-ws", "sse"])
async def test_a_stalled_reader_is_dropped_and_resumes_where_it_was(sqlite, launch, transport):
    gateway = await launch(sqlite, stall_seconds=0.3)
    heard = [{"cursor": await gateway.anyone.cursor()}]
    async with subscribe(gateway.anyone, HEAVY, transport) as stalled:
        await until(subscribers_are(gateway, 1))
        posts = await flood(gateway)
        await until(subscribers_are(gateway, 0))
        with pytest.raises(Interrupted):
            while True:
                heard.append(await stalled.next())

    before = [post["id"] for post in heard[1:]]
    async with subscribe(gateway.anyone, POSTS, transport, after=heard[-1]["cursor"]) as resumed:
        assert before + await resumed.ids(16 - len(before)) == posts
