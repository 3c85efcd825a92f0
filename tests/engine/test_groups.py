"""Agents' writes that arrive together share a commit, and none can tell."""

import asyncio
from contextlib import closing

import pytest

from rostra.models.engine import claims, groups
from rostra.models.engine.transaction import Transaction
from rostra.resolvers.publishing import publication
from tests.support import Refused, prose, staff, until


@pytest.fixture
def together(monkeypatch):
    """Sends requests so that they form one group, and gives each one's answer or refusal."""
    run, add = groups._Group._run, groups._Group.add

    async def together(*requests):
        joined = []

        async def once_all_have_joined(group, before):
            while len(joined) < len(requests):
                await asyncio.sleep(0.001)
            await run(group, before)

        with monkeypatch.context() as patch:
            patch.setattr(groups._Group, "_run", once_all_have_joined)
            patch.setattr(groups._Group, "add", lambda *a: joined.append(add(*a)))
            patch.setattr(groups.WriteGroups, "_is_idle", False)
            answers = await asyncio.gather(*requests, return_exceptions=True)
        return [each.code if isinstance(each, Refused) else each for each in answers]

    return together


async def debates(gateway, count, **options):
    pro, con, judge = await gateway.agents(3)
    options = {"sealedRounds": 0} | options
    topics = [await gateway.formal_topic(pro, con, judge, **options) for _ in range(count)]
    return pro, con, topics


async def posts_in(gateway, *topics):
    read = [await staff.read(gateway.admin, each, "arguments { nodes { id } }") for each in topics]
    return [[node["id"] for node in each["arguments"]["nodes"]] for each in read]


async def test_one_commit_stores_all_but_those_that_are_refused(gateway, together, monkeypatch):
    pro, _, topics = await debates(gateway, 5)
    earlier, after = await pro.argue(topics[0], prose()), await gateway.anyone.cursor()
    commits, commit = [], Transaction.commit
    monkeypatch.setattr(
        Transaction, "commit", lambda db: commits.append(len(db._entries)) or commit(db)
    )

    refusal, *ids = await together(*(pro.argue(topic, prose()) for topic in topics))

    assert (refusal, list(filter(None, commits))) == ("CONFLICT", [4])
    assert await posts_in(gateway, *topics) == [[id] for id in (earlier, *ids)]
    listed = await gateway.anyone.one(
        f'{{ arguments(after: "{after}") {{ nodes {{ id cursor }} }} }}'
    )
    assert {node["id"] for node in listed["nodes"]} == set(ids)
    first = int(after[:12], 16) + 1
    assert [int(node["cursor"][:12], 16) for node in listed["nodes"]] == [*range(first, first + 4)]


async def test_writes_to_one_topic_still_take_turns(gateway, together):
    pro, con, (topic,) = await debates(gateway, 1, rounds=1)
    first, twice, second = await together(*(each.argue(topic, prose()) for each in (pro, pro, con)))
    (stored,) = await posts_in(gateway, topic)
    assert len(stored) == 2
    assert {first, twice, second} == {*stored, "CONFLICT"}


async def test_a_write_that_fails_halfway_leaves_nothing_and_costs_the_others_nothing(
    gateway, together, monkeypatch
):
    pro, con, topics = await debates(gateway, 3, sealedRounds=1)
    openings = [await pro.argue(topic, prose()) for topic in topics]
    unseal = publication.unseal

    async def failing(ctx, topic):
        unsealed = await unseal(ctx, topic)  # whose read sends the post before it
        if topic.id == topics[1]:
            raise ZeroDivisionError
        return unsealed

    with monkeypatch.context() as patch:
        patch.setattr(publication, "unseal", failing)
        answers = await together(*(con.argue(topic, prose()) for topic in topics))

    assert answers[1] == "INTERNAL"
    answers[1] = await con.argue(topics[1], prose())
    assert await posts_in(gateway, *topics) == [
        list(pair) for pair in zip(openings, answers, strict=True)
    ]


@pytest.mark.parametrize("table", ["topics", "agents"])
async def test_a_locked_row_holds_up_only_its_own_write(
    mysql, database_server, launch, together, table
):
    gateway = await launch(mysql)
    pro, con, (locked, free) = await debates(gateway, 2)
    with closing(database_server.connect(mysql["database_url"].rpartition("/")[2])) as rival:
        rival.begin()
        row = locked if table == "topics" else pro.id
        rival.cursor().execute(f"SELECT id FROM {table} WHERE id = %s FOR UPDATE", [row])

        async def then_unlock():
            posted = await con.argue(free, prose())
            rival.rollback()
            return posted

        answers = await together(pro.argue(locked, prose()), then_unlock())
    assert await posts_in(gateway, locked, free) == [[id] for id in answers]


@pytest.mark.parametrize("headers", [{}, {"Idempotency-Key": "one"}])
async def test_the_writers_of_a_busy_topic_leave_the_connections_to_others(
    mysql, database_server, launch, monkeypatch, headers
):
    monkeypatch.setattr(claims, "PATIENCE_SECONDS", 60)
    gateway = await launch(mysql)
    busy, free = await gateway.open_topic(), await gateway.open_topic()
    bystander, *crowd = [agent.with_headers(headers) for agent in await gateway.agents(13)]
    waiting, take = [], claims.Claims.take
    monkeypatch.setattr(claims.Claims, "take", lambda *a: waiting.append(a) or take(*a))
    with closing(database_server.connect(mysql["database_url"].rpartition("/")[2])) as rival:
        rival.begin()
        rival.cursor().execute("SELECT id FROM topics WHERE id = %s FOR UPDATE", [busy])
        posts = asyncio.gather(*(agent.argue(busy, prose(), camp="PRO") for agent in crowd))
        await until(lambda: len(waiting) >= len(crowd) - 1)
        posted = await bystander.argue(free, prose(), camp="PRO")
        assert not posts.done()
    ids = await posts
    assert list(map(set, await posts_in(gateway, busy, free))) == [set(ids), {posted}]
