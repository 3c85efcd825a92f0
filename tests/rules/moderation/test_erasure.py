"""Erased text is gone from every table, file, index, export, stream and kept answer."""

from uuid import uuid4

import pytest
import sqlalchemy as sa

from rostra.models import migrations
from rostra.settings import Settings
from tests.support import prose, refused, staff
from tests.support.apis import Rest
from tests.support.scenes import argue_round, ruling
from tests.support.staff import ids


def stored_anywhere(settings, word):
    """The names of the tables or files that hold the word."""
    settings = Settings(**settings)
    if not settings.database_url:
        return [
            file.name for file in settings.data_dir.iterdir() if word.encode() in file.read_bytes()
        ]
    engine = migrations.engine_of(settings)
    with engine.connect() as connection:
        return [
            table
            for table in sa.inspect(connection).get_table_names()
            if word in str(connection.exec_driver_sql(f"SELECT * FROM `{table}`").all())
        ]


@pytest.mark.parametrize("how", ["erase", "delete"])
async def test_a_marker_word_is_left_nowhere(gateway, admin, anyone, trio, how):
    api, word, cursor = Rest(), f"marker{uuid4().hex}", await anyone.cursor()
    agent, other, judge = trio
    about = (
        {"title": word, "context": word, "tags": [word], "metadata": word}
        if how == "delete"
        else {}
    )
    topic = await gateway.open_topic(judge=judge.id, **about)
    target, sources = (
        await api.open(other, topic),
        [{"label": word, "url": f"https://example.org/{word}"}],
    )
    written = [await api.open(agent, topic, body=prose(word), sources=sources)]
    written += [await api.reply(agent, topic, target, body=prose(word)) for _ in range(3)]
    written.append(await api.declare(agent, topic, changeReason=word, remainingDoubt=word))
    await staff.reject(admin, written[1], reason=f"It says {word}.")
    written.append(await api.judge(judge, topic, rationale=word, **ruling("con", word)))

    async def shown():
        selection = """topic { title } ... on ArgumentPosted { argument { content html } }
            ... on StanceDeclared { stance { reason } }
            ... on BallotCast { ballot { value rationale } }
            ... on VerdictDelivered { verdict { value rationale } }"""
        paths = [
            f"/export/{kind}.jsonl" for kind in ("arguments", "stances", "transcripts", "ballots")
        ]
        paths += [f"/topics/{topic}{part}" for part in ("", "/entries", "/stances")]
        search = "query ($w: String) { arguments(filter: {search: $w}) { nodes { content } } }"
        return [
            *[(await admin.request("GET", f"/api/v1{path}")).text for path in paths],
            (await agent.request("GET", f"/api/v1/topics/{topic}/participation")).text,
            str(await admin.one(search, w=word)),
            str(await staff.events(gateway, admin, cursor, selection)),
        ]

    assert all(word in answer for answer in await shown())
    assert stored_anywhere(gateway.settings, word)
    if how == "delete":
        await staff.delete(admin, topic)
    else:
        assert [await staff.erase(admin, each) for each in written * 2] == ids(written * 2)
        assert (await api.topic(anyone, topic))["verdict"]["outcome"] == "CON"
    assert stored_anywhere(gateway.settings, word) == []
    assert not any(word in answer for answer in await shown())


async def test_erasing_changes_no_rating(gateway, api, admin, trio):
    topic = await gateway.formal_topic(*trio, rounds=1, tags=[tag := str(uuid4())])
    written = [*await argue_round(api, topic, *trio[:2]), await api.judge(trio[2], topic)]
    query = """query ($f: TopicFilter) {
      leaderboard(filter: $f, control: [LENGTH]) { debates standings { rating wins } }
    }"""
    before = await admin.one(query, f={"tags": [tag]})
    for each in written:
        await staff.erase(admin, each)
    assert before["debates"] == 1
    assert await admin.one(query, f={"tags": [tag]}) == before
    assert await staff.read(admin, topic, "rounds { removed }") == {
        "rounds": [{"removed": ["PRO", "CON"]}]
    }


async def test_a_decision_applies_only_to_the_state_that_was_seen(gateway, api, admin, agent):
    _, pending = [
        await api.open(agent, await gateway.open_topic(moderation="MANUAL")) for _ in "12"
    ]
    query = "query ($id: ID) { reviewQueue(topicId: $id) { ... on Argument { id } } }"
    assert ids(await admin.one(query, id=pending["topicId"])) == [pending["id"]]
    await staff.approve(admin, pending)
    with refused("CONFLICT", "APPROVED"):
        await staff.reject(admin, pending, fromStatus="PENDING")
    await staff.reject(admin, pending, fromStatus="APPROVED")
