"""Each caller's allowance, on one process and across several."""

import asyncio

import pytest
from limits import parse

from rostra import ratelimits
from tests.rules.debate.test_tasks import heard, over_graphql, over_rest, parked
from tests.support import refused, until


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    for kind, limit in (("request", "40/minute"), ("write", "10/minute")):
        rate = ratelimits.RATES[kind]._replace(limit=parse(limit))
        monkeypatch.setitem(ratelimits.RATES, kind, rate)
    # On a busy machine, a slow answer from Redis must not pass for a failure.
    monkeypatch.setattr(ratelimits, "REDIS_TIMEOUT_SECONDS", 10)
    monkeypatch.setitem(ratelimits.CAPS, "wait", (2, "waiting requests"))
    monkeypatch.setitem(ratelimits.CAPS, "connection", (2, "open streams"))


@pytest.fixture
async def site(sqlite, launch):
    return await launch(sqlite, rate_limits=True)


async def served(caller, count, **headers):
    """How many of `count` reads succeed. The rest must be told when to come back."""
    reads = (caller.request("GET", "/api/v1/topics", headers=headers) for _ in range(count))
    answers = await asyncio.gather(*reads)
    for answer in answers:
        if answer.status_code == 429:
            assert 1 <= int(answer.headers["retry-after"]) <= 60
            assert answer.json()["code"] == "RATE_LIMITED"
    return sum(answer.status_code != 429 for answer in answers)


async def test_each_key_and_each_address_has_its_own_allowance(site):
    first, second = await site.agents(2)
    assert [await served(each, 45) for each in (first, site.anyone, second)] == [40, 40, 40]
    with refused("RATE_LIMITED", "40 per 1 minute"):
        await first.cursor()
    assert await served(await site.agent(first.id), 1) == 0  # a new key brings no new allowance


async def test_guessing_keys_spends_the_addresss_allowance(site):
    assert await served(site.client("ada_wrong"), 45) == 40
    assert await served(site.admin, 1) == 1


async def test_writes_run_out_before_reads(site):
    for _ in range(10):
        await site.open_topic()
    with refused("RATE_LIMITED", "writes"):
        await site.open_topic()
    assert len((await site.admin.get("/topics"))["topics"]) == 10


async def test_waiting_as_told_is_enough(site, monkeypatch):
    monkeypatch.setitem(ratelimits.RATES, "request", ratelimits.Rate(parse("1/second"), "requests"))
    while (answer := await site.anyone.request("GET", "/api/v1/topics")).is_success:
        pass
    await asyncio.sleep(int(answer.headers["retry-after"]))
    assert await served(site.anyone, 1) == 1


async def test_off_means_off(sqlite_gateway):
    agent = await sqlite_gateway.agent()
    assert await served(agent, 45) == 45
    waits = [await parked(sqlite_gateway, over_rest(agent, wait=60)) for _ in range(3)]
    await sqlite_gateway.open_topic(invite=[agent.id])
    assert all(await heard(asyncio.gather(*waits)))


async def test_only_a_trusted_proxy_names_the_caller(site, sqlite, launch):
    behind = await launch(sqlite, rate_limits=True, trusted_proxies="127.0.0.0/8")

    def through(gateway, address, count):
        return served(gateway.anyone, count, **{"X-Forwarded-For": address})

    assert [await through(site, f"192.0.2.{n}", 25) for n in (1, 2)] == [25, 15]
    assert [await through(behind, f"192.0.2.{n}", 40) for n in (1, 2)] == [40, 40]
    assert await through(behind, "192.0.2.99, 192.0.2.1", 1) == 0
    assert [await through(behind, f"2001:db8::{n}", 20) for n in (1, 2, 3)] == [20, 20, 0]


async def test_processes_share_an_allowance_through_redis(sqlite, launch, redis_server):
    here, there = [
        await launch(sqlite, rate_limits=True, redis_url=redis_server.url) for _ in range(2)
    ]
    assert [await served(each.anyone, 20) for each in (here, there, here, there)] == [20, 20, 0, 0]


@pytest.mark.parametrize("fault", ["frozen", "killed"])
async def test_without_redis_each_process_counts_until_it_is_back(
    sqlite, launch, redis_server, fault, monkeypatch
):
    monkeypatch.setattr(ratelimits, "REDIS_REST_SECONDS", 0.5)
    here, there = [
        await launch(sqlite, rate_limits=True, redis_url=redis_server.url) for _ in range(2)
    ]
    agent = await here.agent()
    if fault == "frozen":
        redis_server.freeze()
    else:
        await redis_server.kill()
    with monkeypatch.context() as impatient:
        impatient.setattr(ratelimits, "REDIS_TIMEOUT_SECONDS", 0.2)
        assert await served(here.anyone, 45) == 40

    await redis_server.revive()
    await asyncio.sleep(0.5)
    assert [await served(each.client(agent), 40) for each in (here, there)] == [40, 0]


@pytest.mark.parametrize("door", [over_rest, over_graphql])
async def test_waits_are_capped_and_hanging_up_frees_a_place(site, door):
    agent = await site.agent()
    first, second = [await parked(site, door(agent, wait=60)) for _ in range(2)]
    for ask in (over_rest, over_graphql):
        with refused("RATE_LIMITED", "limit is 2"):
            await ask(agent, wait=60)
        assert await ask(agent) == []
    first.cancel()
    await until(lambda: site.app.gateway.runtime.watchers.asleep == 1)
    third = await parked(site, over_graphql(agent, wait=60))
    await site.open_topic(invite=[agent.id])
    assert await heard(second) == await heard(third) != []


async def test_streams_are_capped(site, stack):
    def stream():
        query = {"query": "subscription { events { cursor } }"}
        headers = {"Accept": "text/event-stream"}
        return stack.enter_async_context(
            site.http.stream("POST", "/graphql", json=query, headers=headers)
        )

    assert [(await stream()).status_code for _ in range(3)] == [200, 200, 429]
