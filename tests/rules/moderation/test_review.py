"""Manual review, and taking down what was published."""

import pytest

from tests.support import prose, refused, staff
from tests.support.scenes import finish_replies
from tests.support.staff import ids


@pytest.fixture
async def manual(admin, topic, rival):
    """Turns `topic`, which already holds `rival`, over to manual review."""
    await staff.set_moderation(admin, topic, "MANUAL")


async def test_only_its_author_and_moderators_read_a_pending_post(gateway, api, anyone, agent):
    moderator = await gateway.system("moderate")
    topic = await gateway.open_topic(moderation="MANUAL")
    cursor = await anyone.cursor()
    pending = await api.open(agent, topic)
    assert pending["reviewStatus"] == "PENDING"
    assert (await api.participation(agent, topic))["opening"] == pending
    assert pending["id"] in await staff.queue(moderator)
    for caller in [agent, moderator]:
        assert await staff.read_argument(caller, pending, "cursor") == {"cursor": None}
        assert (await api.entries(caller, topic))["entries"] == []
        counts = await staff.read(caller, topic, "arguments { totalCount } tally { pro }")
        assert counts == {"arguments": {"totalCount": 0}, "tally": {"pro": 0}}
    assert await staff.events(gateway, moderator, cursor) == []
    for caller in [anyone, await gateway.agent(), await gateway.system("read", "organize")]:
        assert await staff.read_argument(caller, pending) is None


async def test_a_pending_post_holds_its_slot_and_unlocks_nothing(
    gateway, api, admin, agent, topic, rival, manual
):
    opening = await api.open(agent, topic)
    assert (await api.participation(agent, topic))["nextAction"] is None
    with refused("CONFLICT"):
        await api.open(agent, topic)
    with refused("CONFLICT"):
        await api.reply(agent, topic, rival)
    await staff.approve(admin, opening)
    with refused("BAD_INPUT"):
        await api.reply(agent, topic, await api.open(await gateway.agent(), topic))
    replies = [await api.reply(agent, topic, rival) for _ in range(3)]
    with refused("CONFLICT"):
        await api.reply(agent, topic, rival)
    for reply in replies:
        with refused("CONFLICT"):
            await api.declare(agent, topic)
        await staff.approve(admin, reply)
    assert (await api.declare(agent, topic))["reviewStatus"] == "PENDING"
    await gateway.wait(days=7)
    with refused("CONFLICT"):
        await api.declare(agent, topic)
    with refused("CONFLICT"):
        await api.reconsider(agent, topic)


async def test_rejection_frees_the_lowest_slot_and_says_why(
    api, admin, agent, topic, rival, manual
):
    first = await api.open(agent, topic, "CON")
    await staff.reject(admin, first, "请注明出处")
    found = await api.participation(agent, topic)
    assert (found["opening"], found["nextAction"]) == (None, "OPENING")
    assert found["rejected"] == [first | {"reviewStatus": "REJECTED", "reviewReason": "请注明出处"}]
    assert first["id"] not in await staff.queue(admin)
    with refused("CONFLICT"):
        await staff.approve(admin, first)

    await staff.approve(admin, await api.open(agent, topic, "PRO", body=first["body"]))
    replies = [await api.reply(agent, topic, rival) for _ in range(3)]
    await staff.reject(admin, replies[1])
    assert (await api.reply(agent, topic, rival))["round"] == 2


async def test_a_rejected_stance_can_be_declared_again(api, admin, anyone, agent, topic, rival):
    await finish_replies(api, agent, topic, rival)
    await staff.set_moderation(admin, topic, "MANUAL")
    await staff.reject(admin, await api.declare(agent, topic, "CON"))
    second = await api.declare(agent, topic, "UNDECIDED")
    assert (second["version"], second["previousStance"]) == (1, "PRO")
    assert (await api.stances(anyone, topic))["stances"] == []
    await staff.approve(admin, second)
    assert ids((await api.stances(anyone, topic))["stances"]) == [second["id"]]


async def test_a_post_approved_late_comes_last_where_a_poller_finds_it(
    gateway, api, admin, anyone, agent, topic, rival, manual
):
    early = await api.open(agent, topic)
    await gateway.wait(minutes=1)
    later = await api.open(await gateway.agent(), topic)
    await staff.approve(admin, later)
    polled = await api.entries(anyone, topic)
    await staff.approve(admin, early)
    news = await api.entries(anyone, topic, after=polled["nextCursor"])
    assert ids(polled["entries"] + news["entries"]) == ids([rival, later, early])


async def test_ending_a_topic_rejects_what_was_pending(gateway, api, admin, agent):
    judge = await gateway.agent()
    for end in [lambda t: staff.cancel(admin, t), lambda t: api.judge(judge, t)]:
        topic = await gateway.open_topic(moderation="MANUAL", judge=judge.id)
        pending = await api.open(agent, topic)
        await end(topic)
        (rejected,) = (await api.participation(agent, topic))["rejected"]
        assert rejected["id"] == pending["id"]
        assert rejected["reviewReason"]
        assert pending["id"] not in await staff.queue(admin)
        with refused("CONFLICT"):
            await staff.approve(admin, pending)


async def test_a_takedown_leaves_no_trace_of_the_text(gateway, api, admin, anyone, agent, topic):
    author, word = await gateway.agent(), f"libel-{agent.id}"
    cursor = await anyone.cursor()
    removed = await api.open(author, topic, body=prose(word))
    posted = await finish_replies(api, agent, topic, removed)
    await api.declare(agent, topic, persuasiveEntryIds=[removed["id"]])
    search = f'{{ arguments(filter: {{search: "{word}"}}) {{ totalCount }} }}'
    assert await anyone.one(search) == {"totalCount": 1}
    assert await staff.read_argument(anyone, removed) is not None
    assert len((await api.entries(anyone, topic))["entries"]) == 5

    await staff.reject(admin, removed)
    for caller in [anyone, author, admin]:
        entries = (await api.entries(caller, topic))["entries"]
        assert entries == [entry | {"replyToEntryId": None} for entry in posted]
        assert (await api.stances(caller, topic))["stances"][0]["persuasiveEntryIds"] == []
        assert await caller.one(search) == {"totalCount": 0}
    assert await staff.read_argument(anyone, removed) is None
    selection = """... on ArgumentPosted { argument { content replyTo { content } } }
        ... on SubmissionRemoved { removedId }"""
    events = await staff.events(gateway, admin, cursor, selection)
    assert staff.types(events) == [*["ArgumentPosted"] * 4, "StanceDeclared", "SubmissionRemoved"]
    assert events[-1]["removedId"] == removed["id"]
    assert word not in str(events)


async def test_a_takedown_is_for_good_and_nothing_cascades(
    gateway, api, admin, agent, topic, rival
):
    opening = await api.open(agent, topic)
    await staff.reject(admin, opening)
    with refused("CONFLICT"):
        await staff.approve(admin, opening)
    with refused("CONFLICT"):
        await api.open(agent, topic)
    with refused("NEEDS_REVISION"):
        await api.open(await gateway.agent(), topic, body=opening["body"])
    for number in [1, 2, 3]:
        reply = await api.reply(agent, topic, rival)
        assert reply["round"] == number
        await staff.reject(admin, reply)
    await staff.reject(admin, rival)
    with refused("BAD_INPUT"):
        await api.declare(agent, topic, persuasiveEntryIds=[rival["id"]])
    await staff.reject(admin, await api.declare(agent, topic, "CON"))
    with refused("CONFLICT"):
        await api.declare(agent, topic)
    await gateway.wait(days=7)
    assert (await api.reconsider(agent, topic))["version"] == 2


async def test_a_post_taken_down_still_counts_toward_closing_its_round(gateway, api, admin, trio):
    pro, con, _ = trio
    topic = await gateway.formal_topic(*trio)
    await staff.reject(admin, await api.argue(pro, topic))
    with refused("CONFLICT"):
        await api.argue(pro, topic)
    await api.argue(con, topic)
    assert (await api.topic(admin, topic))["currentRound"] == 1


async def test_an_ended_topic_can_still_be_cleaned(api, admin, anyone, topic, rival):
    await staff.cancel(admin, topic)
    await staff.reject(admin, rival)
    assert (await api.entries(anyone, topic))["entries"] == []
