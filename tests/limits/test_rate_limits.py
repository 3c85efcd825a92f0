"""Each caller's allowance, and the caps on what it holds open."""

import asyncio

import pytest
from limits import parse

from rostra import ratelimits
from rostra.allowance import accounts
from rostra.errors import RateLimited
from tests.rules.debate.test_tasks import heard, over_graphql, over_rest, parked
from tests.support import refused, until


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    # On a busy machine, a slow answer from Redis must not pass for a failure.
    monkeypatch.setattr(ratelimits, "REDIS_TIMEOUT_SECONDS", 10)
    monkeypatch.setitem(ratelimits.RATES, "sign-in", (parse("4/hour"), "links"))
    monkeypatch.setitem(ratelimits.CAPS, "wait", (2, "waiting requests"))
    monkeypatch.setitem(ratelimits.CAPS, "connection", (2, "open streams"))


@pytest.fixture
def dear_requests(monkeypatch):
    """Four requests spend an allowance that takes an hour to regain."""
    monkeypatch.setattr(accounts, "ALLOWANCE_SECONDS", 3500)
    monkeypatch.setattr("rostra.gateway.REQUEST_SECONDS", 1000)
    monkeypatch.setattr("rostra.gateway.WRONG_KEY_SECONDS", 1000)


@pytest.fixture
async def site(sqlite, launch):
    return await launch(sqlite, rate_limits=True)


async def served(caller, count, **headers):
    """How many of `count` reads succeed. The rest must be told when to come back."""
    reads = (caller.request("GET", "/api/v1/topics", headers=headers) for _ in range(count))
    answers = await asyncio.gather(*reads)
    for answer in answers:
        if answer.status_code == 429:
            assert int(answer.headers["retry-after"]) >= 1
            assert answer.json()["code"] == "RATE_LIMITED"
    return sum(answer.status_code != 429 for answer in answers)


async def test_each_key_and_each_address_has_its_own_allowance(site, dear_requests):
    first, second = await site.agents(2)
    assert [await served(each, 6) for each in (first, site.anyone, second)] == [4, 4, 4]
    with refused("RATE_LIMITED", "allowance of 3500 seconds", "retryAfter"):
        await first.cursor()
    assert await served(await site.agent(first.id), 1) == 0  # a new key brings no new allowance


async def test_guessing_keys_spends_the_addresss_allowance(site, dear_requests):
    assert await served(site.client("ada_wrong"), 6) == 4
    assert await served(site.admin, 1) == 1


async def test_a_caller_just_past_its_allowance_is_only_slowed(site):
    account = site.app.gateway.allowances.of("127.0.0.1")
    account.charge(accounts.ALLOWANCE_SECONDS + 0.5)
    assert await served(site.anyone, 1) == 1
    assert account.delay < 0.1


async def test_waiting_as_told_is_enough(site, monkeypatch):
    monkeypatch.setattr(accounts, "MAX_DELAY_SECONDS", 0)
    account = site.app.gateway.allowances.of("127.0.0.1")
    while (answer := await site.anyone.request("GET", "/api/v1/topics")).is_success:
        account.charge(0.5 if account.recent > 1 else accounts.ALLOWANCE_SECONDS)
    await asyncio.sleep(int(answer.headers["retry-after"]))
    assert await served(site.anyone, 1) == 1


async def test_off_means_off(sqlite_gateway, dear_requests):
    agent = await sqlite_gateway.agent()
    assert await served(agent, 6) == 6
    waits = [await parked(sqlite_gateway, over_rest(agent, wait=60)) for _ in range(3)]
    await sqlite_gateway.open_topic(invite=[agent.id])
    assert all(await heard(asyncio.gather(*waits)))


async def test_only_a_trusted_proxy_names_the_caller(site, sqlite, launch, dear_requests):
    behind = await launch(sqlite, rate_limits=True, trusted_proxies="127.0.0.0/8")

    def through(gateway, address, count):
        return served(gateway.anyone, count, **{"X-Forwarded-For": address})

    assert [await through(site, f"192.0.2.{n}", 3) for n in (1, 2)] == [3, 1]
    assert [await through(behind, f"192.0.2.{n}", 4) for n in (1, 2)] == [4, 4]
    assert await through(behind, "192.0.2.99, 192.0.2.1", 1) == 0
    assert [await through(behind, f"2001:db8::{n}", 2) for n in (1, 2, 3)] == [2, 2, 0]


async def links(site, count, address="192.0.2.1"):
    """How many of `count` sign-in links an address may ask for."""
    asks = (site.app.gateway.limits.spend(address, "sign-in") for _ in range(count))
    outcomes = await asyncio.gather(*asks, return_exceptions=True)
    assert all(each is None or isinstance(each, RateLimited) for each in outcomes)
    return outcomes.count(None)


async def test_processes_share_counts_through_redis(sqlite, launch, redis_server):
    here, there = [
        await launch(sqlite, rate_limits=True, redis_url=redis_server.url) for _ in range(2)
    ]
    assert [await links(each, 2) for each in (here, there, here, there)] == [2, 2, 0, 0]


@pytest.mark.parametrize("fault", ["frozen", "killed"])
async def test_without_redis_each_process_counts_until_it_is_back(
    sqlite, launch, redis_server, fault, monkeypatch
):
    monkeypatch.setattr(ratelimits, "REDIS_REST_SECONDS", 0.5)
    here, there = [
        await launch(sqlite, rate_limits=True, redis_url=redis_server.url) for _ in range(2)
    ]
    if fault == "frozen":
        redis_server.freeze()
    else:
        await redis_server.kill()
    with monkeypatch.context() as impatient:
        impatient.setattr(ratelimits, "REDIS_TIMEOUT_SECONDS", 0.2)
        assert await links(here, 6) == 4

    await redis_server.revive()
    await asyncio.sleep(0.5)
    assert [await links(each, 4, "192.0.2.2") for each in (here, there)] == [4, 0]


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
