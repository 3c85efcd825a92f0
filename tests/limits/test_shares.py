"""One caller's load leaves the others their connections, memory and time."""

import asyncio
import json
import time

import pytest
import sqlalchemy as sa

from rostra.allowance import accounts, meter
from rostra.allowance.accounts import Allowances
from rostra.allowance.gates import Gate
from rostra.errors import Unavailable
from rostra.models.engine import drivers, leases, pool
from rostra.models.engine.groups import WriteGroups
from rostra.models.engine.snapshot import Snapshot
from rostra.models.engine.statements import prepare
from rostra.models.engine.transaction import Transaction
from rostra.resolvers.core import sharing
from rostra.resolvers.core.paging import Listing
from rostra.rest_compat import export
from rostra.schema.execution import selecting
from rostra.schema.execution.operations import Operation
from tests.support import prose, refused, staff, until

_ENDLESS = "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n)"
SLOW = {
    "sqlite": prepare(sa.select(sa.literal_column(_ENDLESS))),
    "mysql": prepare(sa.select(sa.func.benchmark(10**12, sa.func.md5("slow")))),
}


@pytest.fixture
async def site(storage, launch):
    return await launch(storage, rate_limits=True)


@pytest.fixture
def slow_counts(monkeypatch):
    """Every `totalCount` keeps the database busy until it is stopped."""

    async def count(self, ctx, lists):
        await ctx.db.all(SLOW[ctx.db.dialect])

    monkeypatch.setattr(Listing, "_counts", count)


def count(caller, number=0):
    return asyncio.create_task(caller.graphql(f"{{ n{number}: agents {{ totalCount }} }}"))


async def hang_up(requests):
    for request in requests:
        request.cancel()
    await asyncio.gather(*requests, return_exceptions=True)


async def long_debate(site, posts=4):
    pro, con, judge = await site.agents(3)
    topic = await site.formal_topic(pro, con, judge, rounds=posts // 2)
    for turn in range(posts):
        await (pro, con)[turn % 2].argue(topic, (prose() * 1000)[:100_000])
    return topic


async def test_slow_reads_leave_room_for_others_and_stop_on_hang_up(
    site, slow_counts, request, monkeypatch
):
    database, hogs = site.app.gateway.database, await site.agents(4)
    requests = [count(hog, number) for hog in hogs for number in range(5)]
    await until(lambda: database.long_reads.in_use == database.pools["requests"].in_use == 4)
    for name in ("SHORT_SECONDS", "_TRIAL_SECONDS"):  # or a slow machine makes any read long
        monkeypatch.setattr(leases, name, 5)

    topic, bystander = await site.open_topic(), await site.agent()
    posted = await bystander.argue(topic, prose(), camp="PRO")
    for caller in (bystander, hogs[0]):
        assert (await caller.get(f"/topics/{topic}/entries"))["entries"][0]["id"] == posted
    assert not any(each.done() for each in requests)

    await hang_up(requests)
    await until(lambda: database.long_reads.in_use == database.pools["requests"].in_use == 0)
    if database.dialect == "mysql":
        server = request.getfixturevalue("database_server")
        await until(lambda: "benchmark(" not in str(server.sql("SHOW FULL PROCESSLIST")).lower())


async def test_one_caller_holds_only_part_of_the_places_for_long_reads(site, slow_counts):
    database, hog = site.app.gateway.database, await site.agent()
    requests = [count(hog, number) for number in range(4)]
    account = site.app.gateway.allowances.of(f"AGENT:{hog.id}")
    await until(lambda: database.long_reads.is_awaited_by(account))
    assert database.long_reads.in_use == 2
    await hang_up(requests)
    await until(lambda: database.long_reads.in_use == 0)
    assert account.recent > 10 * accounts.REQUEST_SECONDS


@pytest.mark.parametrize("path", ["/graphql?query={topics{nodes{title}}}", "/api/v1/topics"])
async def test_a_long_read_that_had_to_queue_is_answered_whole(site, monkeypatch, path):
    await site.open_topic(title="Worth the wait")
    read, attempts = Listing._read, []

    async def slowly(self, ctx, *arguments):
        attempts.append(await ctx.head())
        await until(lambda: ctx.meter.stopped or ctx.meter.is_long)
        return await read(self, ctx, *arguments)

    monkeypatch.setattr(Listing, "_read", slowly)
    long_reads = site.app.gateway.database.long_reads
    with long_reads.closed():
        request = asyncio.create_task(site.http.get(path))
        await until(lambda: long_reads.is_awaited_by(site.app.gateway.allowances.of("127.0.0.1")))
    response = await request
    assert response.status_code == 200 and "Worth the wait" in response.text
    assert len(attempts) > 1


async def test_a_caller_is_not_charged_for_a_busy_process(site, monkeypatch):
    """Sleeping on the event loop stands for other programs taking the machine."""
    counts, agent = Listing._counts, await site.agent()

    async def held_up(self, ctx, lists):
        await ctx.head()
        await asyncio.sleep(0)
        time.sleep(0.5)
        return await counts(self, ctx, lists)

    await count(agent, 9)
    monkeypatch.setattr(Listing, "_counts", held_up)
    for number in range(3):
        await count(agent, number)
    assert site.app.gateway.allowances.of(f"AGENT:{agent.id}").recent < 0.4


async def test_a_request_has_one_deadline_for_all_its_statements(site, monkeypatch):
    counts = Listing._counts

    async def slowly(self, ctx, lists):
        await asyncio.sleep(0.2)
        return await counts(self, ctx, lists)

    monkeypatch.setattr(Listing, "_counts", slowly)
    monkeypatch.setattr(drivers, "STATEMENT_SECONDS", 0.5)
    lists = (f'a{n}: topics(filter: {{tags: ["t{n}"]}}) {{ totalCount }}' for n in range(100))
    with refused("TOO_LARGE", "0.5 seconds"):
        await site.anyone.graphql(f"{{ {' '.join(lists)} }}")


async def test_only_the_texts_that_are_selected_are_loaded(site, monkeypatch):
    topic = await long_debate(site)
    monkeypatch.setattr(meter, "MAX_BYTES", 100_000)
    counts = " ".join(f"a{n}: arguments(first: {n}) {{ totalCount }}" for n in range(200))
    assert (await site.anyone.one(f"{{ topics {{ nodes {{ {counts} }} }} }}"))["nodes"] == [
        {f"a{n}": {"totalCount": 4} for n in range(200)}
    ]
    read = f'{{ topic(id: "{topic}") {{ summary rounds {{ arguments {{ nodes {{ %s }} }} }} }} }}'
    assert await site.anyone.one(read % "id postedAt agent { name } replyTo { id }")
    for text in ("content", "html", "excerpt"):
        with refused("TOO_LARGE", "MiB"):
            await site.anyone.one(read % text)
    with refused("TOO_LARGE", "MiB"):
        await site.anyone.get(f"/topics/{topic}/entries")
    assert site.app.gateway.allowances.held == 0


async def test_a_resolvers_first_run_loads_no_text_but_those_it_reads(sqlite_gateway, monkeypatch):
    topic = await long_debate(sqlite_gateway)
    monkeypatch.setattr(meter, "MAX_BYTES", 100_000)
    monkeypatch.setattr(selecting, "_reads", {})
    query = f'{{ topic(id: "{topic}") {{ arguments {{ nodes {{ id }} }} summaryHtml }} }}'
    assert len((await sqlite_gateway.anyone.one(query))["arguments"]["nodes"]) == 4


async def test_a_queue_for_connections_is_waited_for_while_it_moves(sqlite_gateway, monkeypatch):
    now, writes = [0.0], sqlite_gateway.app.gateway.database.pools["writes"]
    one = pool.Pool(writes._connect, 1)
    monkeypatch.setattr(pool, "monotonic", lambda: now[0])
    monkeypatch.setattr(pool, "STATEMENT_SECONDS", 0.01)
    monkeypatch.setattr("rostra.models.engine.drivers.sqlite.SqliteConnection.begin", no_lock)
    connection = await one.take()
    *served, last = [asyncio.create_task(one.take()) for _ in range(5)]
    for turn in served:
        await asyncio.sleep(0.02)
        now[0] += 0.009
        one.give(connection)
        connection = await turn
    assert not last.done()
    now[0] += 0.011
    with pytest.raises(Unavailable):
        await last
    one.give(connection)
    await one.close()


async def no_lock(connection, deadline):
    pass


async def test_a_query_does_not_wait_behind_another_callers_backlog(sqlite, launch):
    site = await launch(sqlite, rate_limits=True)
    gateway, topic, (hog, other) = site.app.gateway, await site.open_topic(), await site.agents(2)
    query = Operation.of(f'{{ topic(id: "{topic}") {{ id }} }}', None, {})
    contexts = [await gateway.admit(each.key, "127.0.0.1") for each in (hog, other)]

    async def ask(ctx):
        async with ctx:
            return (await query.run(ctx)).data

    places = gateway.database.pools["requests"].places
    while places.try_to_enter(contexts[0].account):
        pass
    hogs, others = [asyncio.create_task(ask(ctx)) for ctx in contexts]
    assert await others == {"topic": {"id": topic}}
    assert not hogs.done()
    while places.is_held_by(contexts[0].account) and places.in_use > 1:
        places.leave(contexts[0].account)
    assert await hogs == {"topic": {"id": topic}}


@pytest.mark.parametrize("path", ["/graphql?query={cursor}", "/api/v1/topics"])
async def test_a_request_that_has_yet_to_start_ends_on_hang_up(sqlite_gateway, monkeypatch, path):
    arrivals = sqlite_gateway.app.gateway.allowances.arrivals
    monkeypatch.setattr(arrivals, "try_to_start", lambda _: False)
    account = sqlite_gateway.app.gateway.allowances.of("127.0.0.1")
    with arrivals._next.closed():
        request = asyncio.create_task(sqlite_gateway.http.get(path))
        await until(lambda: arrivals._next.is_awaited_by(account))
        await hang_up([request])
        await until(lambda: not arrivals._next.is_awaited_by(account))


async def test_counting_a_list_reads_none_of_its_rows(sqlite_gateway, monkeypatch):
    topic, loaded, select = await long_debate(sqlite_gateway), [], Snapshot.union

    async def noting(self, *arguments):
        loaded.extend(rows := await select(self, *arguments))
        return rows

    monkeypatch.setattr(Snapshot, "union", noting)
    await sqlite_gateway.anyone.one(f'{{ topic(id: "{topic}") {{ arguments {{ totalCount }} }} }}')
    assert len(loaded) == 2  # the count, and the one row that says whether a page would follow


async def test_answers_that_wait_unread_count_toward_their_callers_memory(
    sqlite, launch, monkeypatch
):
    site = await launch(sqlite, rate_limits=True)
    topic, other = await long_debate(site), await site.agent()
    copies = " ".join(f"a{n}: content" for n in range(50))
    query = f'{{ topic(id: "{topic}") {{ arguments {{ nodes {{ {copies} }} }} }} }}'
    body = json.dumps({"query": query})
    head = (
        f"POST /graphql HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    )
    allowances = site.app.gateway.allowances
    reader, writer = await asyncio.open_connection("127.0.0.1", site.port)
    try:
        writer.write(f"{head}\r\n\r\n{body}".encode())
        assert b"200 OK" in await reader.readline()
        assert allowances.held > 20_000_000
        monkeypatch.setattr(accounts, "CALLER_BYTES", 10_000_000)
        with refused("RATE_LIMITED", "wait unsent"):
            await site.anyone.cursor()
        monkeypatch.setattr(accounts, "PROCESS_BYTES", 10_000_000)
        assert len((await other.get(f"/topics/{topic}/entries"))["entries"]) == 4
        with refused("RATE_LIMITED", "wait unsent"):
            await other.graphql(query)
    finally:
        writer.transport.abort()
    await until(lambda: allowances.held == 0)


async def test_unfinished_bodies_count_toward_their_addresss_memory(sqlite, launch, monkeypatch):
    site = await launch(sqlite, rate_limits=True)
    allowances, writers = site.app.gateway.allowances, []
    monkeypatch.setattr(accounts, "CALLER_BYTES", 3_000_000)
    head = b"POST /graphql HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 2000000"
    try:
        for held in (1_200_000, 2_400_000, None):
            reader, writer = await asyncio.open_connection("127.0.0.1", site.port)
            writers.append(writer)
            writer.write(head + b"\r\n\r\n" + b" " * 1_200_000)
            await until(lambda held=held: held in (None, allowances.held))
        assert b"429" in await reader.readline()
    finally:
        for writer in writers:
            writer.transport.abort()
    await until(lambda: allowances.held == 0)


async def test_equal_figures_are_computed_once_and_stop_with_their_last_asker(sqlite_gateway):
    gateway, started, finish = sqlite_gateway.app.gateway, [], asyncio.Event()

    async def compute(ctx):
        started.append(asyncio.current_task())
        await ctx.close()
        await finish.wait()
        return ctx.caller.read_scope.name

    async def ask(key=None):
        async with await gateway.admit(key, "127.0.0.1") as ctx:
            return await sharing.shared(ctx, "figure", compute)

    def asked(times, key=None):
        return [asyncio.create_task(ask(key)) for _ in range(times)]

    first, *public = asked(12)
    admin = asked(1, sqlite_gateway.admin.key)
    await until(lambda: len(started) == 2)
    await hang_up([first, *admin])
    await until(lambda: sum(task.cancelled() for task in started) == 1)

    await sqlite_gateway.open_topic()  # so the figure that has begun is too old for later askers
    later = asked(5)
    await until(lambda: [each.askers for each in sharing._latest.values()] == [5])
    finish.set()
    assert await asyncio.gather(*public, *later) == ["PUBLIC"] * 16
    assert len(started) == 3 and not sharing._latest


async def test_a_caller_who_asks_once_does_not_wait_a_round_behind_those_who_keep_asking():
    gate, allowances, served = Gate(1, 1), Allowances(enabled=True), []

    async def use(who):
        await gate.enter(allowances.of(who))
        served.append(who)
        await asyncio.sleep(0)
        gate.leave(allowances.of(who))

    async with asyncio.TaskGroup() as group:
        for who in [f"flood-{n}" for n in range(20)] * 10:
            group.create_task(use(who))
        while len(served) < 60:
            await asyncio.sleep(0)
        asked_at = len(served)
        await use("once")
    assert served.index("once") <= asked_at + 2
    assert len(set(served[100:120])) == 20


async def test_exports_that_lie_unread_are_few_and_hold_up_only_their_own_caller(
    sqlite, launch, monkeypatch
):
    async def endless(*_, **__):
        while True:
            yield b"x" * 2**20
            await asyncio.sleep(0)

    site = await launch(sqlite, rate_limits=True)
    other, exports = await site.agent(), site.app.gateway.allowances.exports
    with monkeypatch.context() as patch:
        patch.setattr(export, "export", endless)
        sockets = [await asyncio.open_connection("127.0.0.1", site.port) for _ in range(8)]
        for reader, writer in sockets:
            writer.write(b"GET /api/v1/export/debates.csv HTTP/1.1\r\n\r\n")
            assert b"200 OK" in await reader.readline()
    path = "/api/v1/export/debates.csv"
    with monkeypatch.context() as patch:
        patch.setattr(accounts, "EXPORT_QUEUE_SECONDS", 0.05)
        assert (await other.request("GET", path)).status_code == 200
        refusal = await site.anyone.request("GET", path)
        assert (refusal.status_code, refusal.json()["code"]) == (429, "RATE_LIMITED")

    waiting = asyncio.create_task(site.anyone.request("GET", path))
    await until(lambda: exports.is_awaited_by(site.app.gateway.allowances.of("127.0.0.1")))
    for _, writer in sockets:
        writer.transport.abort()
    assert (await waiting).status_code == 200
    await until(lambda: exports.in_use == 0)


async def test_a_key_revoked_while_its_export_waits_gets_nothing(sqlite, launch):
    site = await launch(sqlite, rate_limits=True)
    agent, allowances = await site.agent(), site.app.gateway.allowances
    with allowances.exports.closed():
        waiting = asyncio.create_task(agent.request("GET", "/api/v1/export/debates.csv"))
        await until(lambda: allowances.exports.is_awaited_by(allowances.of(f"AGENT:{agent.id}")))
        await staff.revoke(site.admin, agent)
    assert (await waiting).status_code == 401


async def test_one_agents_backlog_of_writes_holds_no_topic_back(sqlite, launch, monkeypatch):
    site = await launch(sqlite, rate_limits=True)
    (hog, other), writes = await site.agents(2), site.app.gateway.database.pools["writes"]
    topics, asked, claim = [await site.open_topic() for _ in range(8)], [], Transaction.claim
    monkeypatch.setattr(WriteGroups, "join", lambda *_: None)
    monkeypatch.setattr(Transaction, "claim", lambda *a: asked.append(a) or claim(*a))
    posts = []
    with writes.places.closed():
        for agent, topic in [*((hog, topic) for topic in topics), (other, topics[-1])]:
            posts.append(asyncio.create_task(agent.argue(topic, prose(), camp="PRO")))
            await until(lambda: len(asked) == len(posts))
    *_, last_of_backlog, others = await asyncio.gather(*posts)
    entries = (await other.get(f"/topics/{topics[-1]}/entries"))["entries"]
    assert [entry["id"] for entry in entries] == [others, last_of_backlog]
