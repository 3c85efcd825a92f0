"""A database server that closes idle connections, or takes no writes."""

import asyncio
from contextlib import suppress

import pymysql

from tests.support import refused, until


async def test_connections_that_the_server_closed_while_idle_cause_no_error(
    mysql, database_server, spawn
):
    """In a process of its own, since uvloop reports such a connection in its own way."""
    database_server.sql("SET GLOBAL wait_timeout = 3")
    try:
        gateway = await spawn(mysql)
        for burst in (1, 2):
            await asyncio.gather(*(gateway.open_topic() for _ in range(6)))
            reads = (gateway.anyone.get("/topics", limit=limit) for limit in range(20, 30))
            assert {len(page["topics"]) for page in await asyncio.gather(*reads)} == {6 * burst}
            await asyncio.sleep(3.5 if burst == 1 else 0)
    finally:
        database_server.sql("SET GLOBAL wait_timeout = DEFAULT")
    assert "Traceback" not in gateway.output


async def test_a_read_only_database_is_named_as_the_cause(mysql, database_server, launch):
    await (await launch(mysql)).open_topic()
    database_server.sql("SET GLOBAL tx_read_only = ON")
    try:
        gateway = await launch(mysql)
        with refused("UNAVAILABLE", "read-only"):
            await gateway.open_topic()
        assert len((await gateway.anyone.get("/topics"))["topics"]) == 1
    finally:
        database_server.sql("SET SESSION tx_read_only = OFF", "SET GLOBAL tx_read_only = OFF")


async def test_connections_that_were_closed_a_moment_ago_fail_no_request(
    mysql, database_server, spawn
):
    gateway = await spawn(mysql)
    others = "SELECT id FROM information_schema.processlist WHERE db IS NOT NULL"
    for count in range(1, 4):
        await gateway.open_topic()
        assert len((await gateway.anyone.get("/topics"))["topics"]) == count
        for (thread,) in database_server.sql(others):
            with suppress(pymysql.OperationalError):  # the gateway has closed it meanwhile
                database_server.sql(f"KILL {thread}")
        await until(lambda: not database_server.sql(f"{others} AND command = 'Killed'"))
