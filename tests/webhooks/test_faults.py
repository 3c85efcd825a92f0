"""Every event arrives, in order, whatever fails."""

import asyncio
import itertools
import subprocess
import sys
import time

from tests.support import prose, until
from tests.support.gateways import environment
from tests.support.streams import listed, subscribers
from tests.webhooks import hooks
from tests.webhooks.hooks import HANG, LOOPBACK


async def test_two_gateways_deliver_through_a_kill_and_a_restart_of_the_database(
    mysql, database_server, spawn, receiver
):
    gateways = await asyncio.gather(spawn(mysql, **LOOPBACK), spawn(mysql, **LOOPBACK))
    agents = await gateways[0].agents(3)
    topic = await gateways[0].formal_topic(*agents, rounds=8)
    steady = await hooks.create(gateways[0].admin, receiver, "/steady")
    faulty = await hooks.create(gateways[1].admin, receiver, "/faulty")
    answers = itertools.chain([500, 204, 204, HANG, 204, 503], itertools.repeat(204))
    faulty.answer(lambda: next(answers))

    async def play(gateway, rounds):
        for agent in agents[:2] * rounds:
            await gateway.client(agent).argue(topic, prose())

    await play(gateways[0], 2)
    await until(lambda: len(faulty.attempts) == 4 and len(steady.attempts) == 4)
    counts = [await subscribers(gateway) for gateway in gateways]
    assert sorted(counts) == [0, 2]
    sender, other = gateways if counts[0] else reversed(gateways)
    await sender.kill()
    killed = time.monotonic()
    await play(other, 2)
    await until(lambda: len(faulty.attempts) > 4, seconds=60)
    assert time.monotonic() - killed < 20

    await sender.start()
    await play(sender, 2)
    await database_server.restart()
    for gateway in gateways:
        await until(lambda g=gateway: ready(g))
    await play(other, 2)

    stored = await listed(other.anyone, "id cursor")
    assert len(stored) == 16
    for hook in (steady, faulty):
        await until(lambda h=hook: stored[-1] in h.accepted, seconds=60)
        assert [value for value, _ in itertools.groupby(hook.accepted)] == stored
        sent = {(each.headers["webhook-id"], hook.value(each)["id"]) for each in hook.attempts}
        assert len(sent) == len(dict(sent)) == 16
    assert all(steady.secret not in gateway.output for gateway in gateways)


async def ready(gateway):
    return (await gateway.http.get("/readyz")).is_success


async def test_delivery_goes_on_from_a_restored_cursor(mysql, database_server, launch, receiver):
    gateway = await launch(mysql, **LOOPBACK)
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    hook = await hooks.create(gateway.admin, receiver)
    hook.answer(500)
    kept = await pro.argue(topic, prose())
    await hook.fails()
    await gateway.stop()
    restore = database_server.back_up(mysql["database_url"].rpartition("/")[2])
    hook.answer(204)
    await gateway.start()
    undone = await con.argue(topic, prose())
    assert await hook.ids(2) == [kept, undone]

    await gateway.stop()
    restore()
    await gateway.start()
    new = await con.argue(topic, prose())
    assert await hook.ids(4) == [kept, undone, kept, new]
    ids = [attempt.headers["webhook-id"] for attempt in hook.attempts[-4:]]
    assert ids[0] == ids[2]
    assert len(set(ids)) == 3


def test_a_gateway_without_webhooks_loads_no_http_client(sqlite):
    program = """
import asyncio, sys
from rostra.app import create_app

async def main():
    incoming, outgoing = asyncio.Queue(), asyncio.Queue()
    scope = {"type": "lifespan", "state": {}}
    running = asyncio.create_task(create_app()(scope, incoming.get, outgoing.put))
    for step in ("startup", "shutdown"):
        await incoming.put({"type": f"lifespan.{step}"})
        assert (await outgoing.get())["type"].endswith("complete")
        await asyncio.sleep(0.2)
    await running

asyncio.run(main())
assert not {"aiohttp", "standardwebhooks"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], env=environment(sqlite), check=True)
