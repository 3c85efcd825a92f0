"""No subscriber's work holds up another's live delivery, and each is charged for its own."""

import asyncio
import json

import pytest

from rostra.allowance import accounts
from rostra.schema.views import executed
from rostra.schema.views.assembled import AssembledView
from rostra.subscriptions import documents, hub, steps
from tests.delivery.test_slow_readers import HEAVY, flood
from tests.support import prose, refused, until
from tests.support.streams import POSTS, feed, subscribe, subscribers_are

PAGED = feed("argumentPosted", "id topic { arguments(first: 1) { totalCount } }")


def account_of(gateway, agent):
    return gateway.app.gateway.allowances.of(f"AGENT:{agent.id}")


def hold_up(monkeypatch, kind, marker, until_set):
    """Makes the views whose document holds `marker` as slow as a test wants."""
    load, held = kind.load, []

    async def slow(view, snapshot, notices):
        if marker in repr(view.key) and notices:
            held.append(view)
            await until_set.wait()
        await load(view, snapshot, notices)

    monkeypatch.setattr(kind, "load", slow)
    return held


async def test_slow_replays_hold_up_neither_live_delivery_nor_the_clock(
    gateway, stack, monkeypatch
):
    release = asyncio.Event()
    heavy = hold_up(monkeypatch, executed.ExecutedView, "slow", release)
    light = hold_up(monkeypatch, AssembledView, "slow", release)
    pro, con, judge = await gateway.agents(3)
    topic, before = await gateway.formal_topic(pro, con, judge), await gateway.anyone.cursor()
    posts = [await pro.argue(topic, prose())]

    async def follow(query, **variables):
        return await stack.enter_async_context(subscribe(gateway.anyone, query, **variables))

    slow = [f"{query} # slow {number}" for query in (PAGED, POSTS) for number in range(6)]
    replays = [await follow(query, after=before) for query in slow]
    live = [await follow(POSTS), await follow(PAGED)]
    await until(subscribers_are(gateway, 14))
    await until(lambda: heavy and light)

    start = {
        "debateStartAt": gateway.clock.after(hours=1),
        "debateEndAt": gateway.clock.after(days=1),
    }
    timed = await gateway.formal_topic(pro, con, judge, **start)
    await gateway.wait(hours=1)
    posts.append(await pro.argue(timed, prose()))
    for stream in live:
        assert await stream.ids(1) == posts[1:]
    release.set()
    for stream in replays:
        assert await stream.ids(2) == posts


@pytest.mark.parametrize(
    ("kind", "query"), [(executed.ExecutedView, PAGED), (AssembledView, POSTS)]
)
async def test_a_slow_live_view_leaves_the_others_queue(sqlite_gateway, monkeypatch, kind, query):
    gateway, release = sqlite_gateway, asyncio.Event()
    held = hold_up(monkeypatch, kind, "slow", release)
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge)
    monkeypatch.setattr(steps, "SLOW_LOAD_SECONDS", 0.5)  # which a busy machine must not reach
    async with subscribe(judge, f"{query} # slow") as slow, subscribe(con, query) as brisk:
        await until(subscribers_are(gateway, 2))
        first = await pro.argue(topic, prose())
        await until(lambda: held)
        await asyncio.sleep(0.5)
        release.set()
        assert await slow.ids(1) == await brisk.ids(1) == [first]
        assert account_of(gateway, judge).recent > 0.4

        release.clear()
        later = [await speaker.argue(topic, prose()) for speaker in (con, pro)]
        assert await brisk.ids(2) == later
        release.set()
        assert await slow.ids(2) == later


async def test_a_caller_in_debt_has_its_replay_delayed_and_loses_nothing(sqlite, launch):
    gateway = await launch(sqlite, rate_limits=True)
    pro, con, judge = await gateway.agents(3)
    topic, before = await gateway.formal_topic(pro, con, judge), await gateway.anyone.cursor()
    posts = [await speaker.argue(topic, prose()) for speaker in (pro, con)]
    account, render, delays = account_of(gateway, judge), executed.ExecutedView.render, []

    async def costly(view, *arguments):
        delays.append(account.delay)
        account.charge(accounts.ALLOWANCE_SECONDS + 0.3 if len(delays) == 1 else 0)
        return await render(view, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(executed.ExecutedView, "render", costly)
        async with subscribe(judge, PAGED, after=before) as replay:
            assert await replay.ids(2) == posts
    assert delays == [0, 0]


@pytest.mark.parametrize("transport", ["graphql-transport-ws", "sse"])
async def test_what_waits_unsent_is_bounded_in_bytes(sqlite, launch, stack, monkeypatch, transport):
    monkeypatch.setattr(accounts, "CALLER_BYTES", limit := 3_500_000)
    monkeypatch.setattr(hub, "ROOM_SECONDS", 0.05)
    gateway = await launch(sqlite, rate_limits=True)
    reader = await gateway.agent()
    account = account_of(gateway, reader)
    paused = [
        await stack.enter_async_context(subscribe(reader, HEAVY, transport)) for _ in range(5)
    ]
    async with subscribe(gateway.anyone, HEAVY) as other:
        await until(subscribers_are(gateway, 6))
        posts = await flood(gateway)
        assert await other.ids(16) == posts
    await until(lambda: account.held > 3_000_000)
    await asyncio.sleep(0.2)
    assert account.held <= limit
    assert await asyncio.gather(*(stream.ids(16) for stream in paused)) == [posts] * 5
    await until(lambda: account.held == 0)


async def test_a_result_too_large_ends_only_its_own_subscription(sqlite_gateway, monkeypatch):
    gateway = sqlite_gateway
    monkeypatch.setattr(executed, "MAX_BYTES", 1000)
    topic, agent = await gateway.open_topic(), await gateway.agent()
    async with subscribe(agent, HEAVY) as large, subscribe(agent, POSTS) as small:
        await until(subscribers_are(gateway, 2))
        post = await agent.argue(topic, prose(), camp="PRO")
        assert await small.ids(1) == [post]
        with refused("TOO_LARGE"):
            await large.next()


async def test_a_callers_different_documents_are_bounded(sqlite, launch, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 30_000)
    gateway = await launch(sqlite, rate_limits=True)

    async def errors_after(socket, messages):
        for message in [*messages, {"type": "ping"}]:
            await socket.send(json.dumps(message))
        errors = {}
        while (message := json.loads(await socket.recv()))["type"] != "pong":
            if message["type"] == "error":
                errors[message["id"]] = message["payload"][0]["extensions"]["code"]
        return errors

    def start(id, variant):
        return {"type": "subscribe", "id": id, "payload": {"query": f"{POSTS} # {variant}"}}

    async with gateway.anyone.socket() as socket:
        starts = [start(id, variant) for id, variant in zip("abcde", "11123", strict=True)]
        assert await errors_after(socket, [{"type": "connection_init"}, *starts]) == {
            "e": "RATE_LIMITED"
        }
        assert await errors_after(socket, [{"type": "complete", "id": "d"}, starts[-1]]) == {}
