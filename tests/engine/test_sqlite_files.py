"""What SQLite's files hold, and what happens when another program holds them."""

import asyncio
import sqlite3
from contextlib import closing

from rostra.models.engine import pool, wal
from rostra.schema.execution import operations
from tests.support import prose, refused, until

MARK = "Zanzibar quokka xylophone"


def on_disk(storage):
    return b"".join(file.read_bytes() for file in storage["data_dir"].glob("rostra.sqlite3*"))


async def test_an_erased_text_is_in_no_file_or_cache_once_that_is_answered(sqlite, launch):
    here, there = await launch(sqlite), await launch(sqlite)
    topic, agent = await here.open_topic(), await here.agent()
    post = f'postArgument(input: {{topicId: "{topic}", camp: PRO, content: "{MARK} {prose()}"}})'
    posted = await agent.one(f"mutation {{ {post} {{ id html }} }}")
    for gateway in (here, there):
        assert MARK in str(await gateway.anyone.get(f"/topics/{topic}/entries"))
    assert MARK.encode() in on_disk(sqlite)

    async with here.app.gateway.context() as reader:
        await reader.head()  # a read that began before the erasure
        erasing = asyncio.create_task(here.admin.one(f'mutation {{ erase(id: "{posted["id"]}") }}'))
        await until(lambda: not there.app.gateway.answers._kept)
        assert not erasing.done()
    await erasing
    assert MARK.encode() not in on_disk(sqlite)
    assert not here.app.gateway.answers._kept
    assert MARK not in str(list(operations._prepared))


async def test_the_log_shrinks_although_long_reads_always_overlap(sqlite_gateway, monkeypatch):
    gateway, sizes = sqlite_gateway.app.gateway, [0]
    log = gateway.settings.data_dir / "rostra.sqlite3-wal"
    monkeypatch.setattr(wal, "MAX_BYTES", 2**20)

    async def keep_reading(delay):
        async def read(ctx):
            await ctx.head()
            for _ in range(8):
                await asyncio.sleep(0.1)
                await ctx.meter.pace()

        await asyncio.sleep(delay)
        while True:
            async with gateway.context() as ctx:
                await ctx.read(lambda: read(ctx))

    async def has_shrunk():
        await sqlite_gateway.open_topic()
        sizes.append(log.stat().st_size)
        return sizes[-1] < max(sizes)

    readers = [asyncio.create_task(keep_reading(delay)) for delay in (0, 0.4)]
    try:
        await until(has_shrunk)
    finally:
        for reader in readers:
            reader.cancel()
        await asyncio.wait(readers)


async def test_a_write_to_a_locked_file_waits_once_and_says_why(sqlite_gateway, monkeypatch):
    await sqlite_gateway.open_topic()
    waits, begin = [], pool._begun

    async def noting(connection, deadline):
        waits.append(connection._writes and deadline)
        return await begin(connection, deadline)

    with closing(sqlite3.connect(sqlite_gateway.app.gateway.settings.sqlite_path)) as rival:
        await until(lambda: not sqlite_gateway.app.gateway.key_cache._unrecorded)
        rival.execute("BEGIN IMMEDIATE")
        with monkeypatch.context() as impatient:
            impatient.setattr(pool, "STATEMENT_SECONDS", 1)
            impatient.setattr(pool, "_begun", noting)
            with refused("UNAVAILABLE", "locked by another writer"):
                await sqlite_gateway.open_topic()
        assert len(list(filter(None, waits))) == len(set(filter(None, waits)))  # no second try
        assert len((await sqlite_gateway.anyone.get("/topics"))["topics"]) == 1
    assert await sqlite_gateway.open_topic()
