"""Each event once, in commit order, from any cursor."""

import asyncio
import shutil

import pytest

from tests.support import prose, refused, until
from tests.support.streams import POSTS, TRANSPORTS, feed, listed, subscribe, subscribers_are


async def test_a_reader_gets_every_post_of_writers_on_two_processes(storage, spawn):
    """With no Redis. Positions handed out before commit would let a reader skip a slow writer."""
    one, two = await asyncio.gather(spawn(storage), spawn(storage))
    pro, con, judge = await one.agents(3)
    topics = [await one.formal_topic(pro, con, judge, rounds=6) for _ in range(8)]

    async def debate(topic):
        for _ in range(6):
            await asyncio.gather(pro.argue(topic, prose()), two.client(con).argue(topic, prose()))

    start = await one.anyone.cursor()
    async with (
        subscribe(one.anyone, POSTS, after=start) as here,
        subscribe(two.anyone, POSTS, "sse", after=start) as there,
    ):
        await asyncio.gather(*map(debate, topics))
        stored = await listed(one.anyone, "id cursor")
        assert len(stored) == 96
        assert await here.take(96) == await there.take(96) == stored


async def test_posts_of_one_instant_survive_pages_of_one(gateway):
    topic = await gateway.open_topic()
    after = await gateway.anyone.cursor()
    posts = [await agent.argue(topic, prose(), camp="PRO") for agent in await gateway.agents(5)]
    assert len({post["postedAt"] for post in await listed(gateway.anyone, "postedAt")}) == 1

    page_of_one = "query ($a: String) { arguments(first: 1, after: $a) { nodes { id cursor } } }"
    for post in posts:
        (paged,) = (await gateway.anyone.one(page_of_one, a=after))["nodes"]
        async with subscribe(gateway.anyone, POSTS, after=after) as stream:
            assert await stream.next() == paged
        assert paged["id"] == post
        after = paged["cursor"]


@pytest.mark.parametrize("transport", TRANSPORTS)
async def test_a_post_that_races_the_subscription_arrives_once(sqlite_gateway, transport):
    gateway = sqlite_gateway
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, rounds=5)
    for _ in range(5):
        after = await gateway.anyone.cursor()
        racing = asyncio.create_task(pro.argue(topic, prose()))
        async with subscribe(gateway.anyone, POSTS, transport, after=after) as stream:
            posts = [await racing, await con.argue(topic, prose())]
            assert await stream.ids(2) == posts


async def test_a_replay_joins_the_live_events_without_a_seam(gateway):
    pro, con, judge = await gateway.agents(3)
    topics = [await gateway.formal_topic(pro, con, judge, rounds=10) for _ in range(3)]

    async def debate(topic):
        for speaker in [pro, con] * 10:
            await speaker.argue(topic, prose())

    async def join_late(after, delay):
        await asyncio.sleep(delay)
        async with subscribe(gateway.anyone, POSTS, after=after) as stream:
            return await stream.take(60)

    start = await gateway.anyone.cursor()
    readers = asyncio.gather(*(join_late(start, n * 0.03) for n in range(6)))
    await asyncio.gather(*map(debate, topics))
    assert await readers == [await listed(gateway.anyone, "id cursor")] * 6


async def test_now_is_the_databases_now_even_on_a_process_that_is_behind(storage, launch):
    writer, reader = await launch(storage), await launch(storage)
    pro, con, judge = await writer.agents(3)
    topic = await writer.formal_topic(pro, con, judge)
    await pro.argue(topic, prose())
    async with subscribe(reader.anyone, POSTS) as stream:
        await until(subscribers_are(reader, 1))
        later = await con.argue(topic, prose())
        assert await stream.ids(1) == [later]


async def test_a_shared_stream_outlives_its_first_subscriber(sqlite_gateway):
    gateway = sqlite_gateway
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    after = await gateway.anyone.cursor()
    first = subscribe(gateway.anyone, POSTS, after=after)
    leaving = await first.__aenter__()
    async with subscribe(gateway.anyone, POSTS, after=after) as staying:
        opening = await pro.argue(topic, prose())
        assert await leaving.ids(1) == await staying.ids(1) == [opening]
        await first.__aexit__(None, None, None)
        await until(subscribers_are(gateway, 1))
        answer = await con.argue(topic, prose())
        assert await staying.ids(1) == [answer]


async def test_nested_fields_are_read_afresh_for_each_event(gateway):
    topic = await gateway.open_topic()
    query = feed("argumentPosted", "topic { tally { pro } arguments { totalCount } }")
    async with subscribe(gateway.anyone, query, after=await gateway.anyone.cursor()) as stream:
        for count, agent in enumerate(await gateway.agents(3), 1):
            await agent.argue(topic, prose(), camp="PRO")
            expected = {"tally": {"pro": count}, "arguments": {"totalCount": count}}
            assert await stream.next() == {"topic": expected}


async def test_a_cursor_that_a_restore_undid_is_refused(storage, launch, request, tmp_path):
    gateway = await launch(storage)
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    kept = await gateway.anyone.cursor()

    await gateway.stop()
    if url := storage.get("database_url"):
        restore = request.getfixturevalue("database_server").back_up(url.rpartition("/")[2])
    else:
        backup = shutil.copytree(storage["data_dir"], tmp_path / "backup")

        def restore():
            shutil.rmtree(storage["data_dir"])
            shutil.copytree(backup, storage["data_dir"])

    await gateway.start()
    await pro.argue(topic, prose())
    undone = await gateway.anyone.cursor()
    await gateway.stop()
    restore()
    await gateway.start()

    async def assert_refused():
        async with subscribe(gateway.anyone, POSTS, after=undone) as stream:
            with refused("BAD_INPUT", "after"):
                await stream.next()

    await assert_refused()
    rewritten = [await speaker.argue(topic, prose()) for speaker in (pro, con, pro)]
    await assert_refused()
    async with subscribe(gateway.anyone, POSTS, after=kept) as stream:
        assert await stream.ids(3) == rewritten
