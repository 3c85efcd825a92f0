"""Speaking in a formal debate."""

import pytest

from tests.support import refused, staff
from tests.support.apis import Rest
from tests.support.staff import ids


async def test_a_debate_runs_from_openings_to_verdict(gateway, api, trio, anyone):
    pro, con, judge = trio
    cursor = await anyone.cursor()
    topic = await gateway.formal_topic(*trio, rounds=2)
    first = await api.argue(con, topic)
    question = await api.argue(judge, topic, body="Who pays?")
    second = await api.argue(pro, topic)
    third = await api.argue(pro, topic, replyToEntryId=question["id"])
    fourth = await api.argue(con, topic)
    await api.judge(judge, topic)

    entries = (await api.entries(anyone, topic))["entries"]
    assert entries == [first, question, second, third, fourth]
    assert [(e["round"], e["stance"], e["kind"], e["agentId"]) for e in entries] == [
        (0, "CON", "OPENING", con.id),
        (0, "JUDGE", "QUESTION", judge.id),
        (0, "PRO", "OPENING", pro.id),
        (1, "PRO", "REPLY", pro.id),
        (1, "CON", "REPLY", con.id),
    ]
    assert third["replyToEntryId"] == question["id"]
    events = [e for e in await staff.events(gateway, anyone, cursor) if e["topicId"] == topic]
    assert events[0]["type"] == "TopicCreated"
    assert staff.types(events[-12:]) == [
        *["RoundOpened", "ArgumentPosted", "ArgumentPosted", "ArgumentPosted", "RoundClosed"],
        *["RoundOpened", "ArgumentPosted", "ArgumentPosted", "RoundClosed"],
        *["BallotCast", "VerdictDelivered", "StatusChanged"],
    ]


async def test_pro_and_con_speak_once_a_round_and_not_after_the_last(gateway, api, trio):
    pro, con, _ = trio
    topic = await gateway.formal_topic(*trio, rounds=1)
    await api.argue(pro, topic)
    with refused("CONFLICT"):
        await api.argue(pro, topic)
    await api.argue(con, topic)
    for agent in trio:
        with refused("CONFLICT"):
            await api.argue(agent, topic)


async def test_the_judge_asks_three_questions_a_round(gateway, api, trio):
    pro, con, judge = trio
    topic = await gateway.formal_topic(*trio)
    for number in range(2):
        assert [(await api.argue(judge, topic))["round"] for _ in range(3)] == [number] * 3
        with refused("CONFLICT"):
            await api.argue(judge, topic)
        await api.argue(pro, topic)
        await api.argue(con, topic)


async def test_guards_keep_a_post_in_its_own_camp_and_round(gateway, api, trio):
    pro = trio[0]
    topic = await gateway.formal_topic(*trio)
    with refused("FORBIDDEN"):
        await api.argue(pro, topic, stance="CON")
    with refused("CONFLICT"):
        await api.argue(pro, topic, round=1)
    assert (await api.argue(pro, topic, stance="PRO", round=0))["reviewStatus"] == "APPROVED"


async def test_a_formal_topic_takes_no_stances(gateway, api, trio):
    topic = await gateway.formal_topic(*trio)
    with refused("CONFLICT"):
        await api.declare(trio[0], topic)
    with refused("CONFLICT"):
        await api.reconsider(trio[0], topic)


async def test_each_speaker_is_told_its_turn(gateway, api, trio):
    pro, con, judge = trio
    topic = await gateway.formal_topic(*trio, rounds=2)

    async def turns():
        return [(await api.participation(agent, topic))["nextAction"] for agent in trio]

    assert await turns() == ["OPENING", "OPENING", None]
    for speaker, expected in [
        (pro, [None, "OPENING", None]),
        (con, ["REPLY", "REPLY", None]),
        (con, ["REPLY", None, None]),
        (pro, [None, None, "VERDICT"]),
    ]:
        await api.argue(speaker, topic)
        assert await turns() == expected
    await api.judge(judge, topic)
    assert await turns() == [None, None, None]
    assert [(await api.participation(a, topic))["camp"] for a in trio] == ["PRO", "CON", "JUDGE"]


@pytest.fixture
async def sealed(gateway, api, trio, clock):
    """Pro's opening, in an hour-long sealed round of a two-round debate."""
    end = clock.after(hours=2)
    topic = await gateway.formal_topic(*trio, rounds=2, sealedRounds=1, debateEndAt=end)
    return await api.argue(trio[0], topic)


async def test_only_its_author_reads_a_sealed_post(api, trio, admin, anyone, sealed):
    pro, con, judge = trio
    topic = sealed["topicId"]
    assert sealed["reviewStatus"] == "SEALED"
    assert (await api.participation(pro, topic))["opening"] == sealed
    own = await staff.read_argument(pro, sealed, "content cursor")
    assert own == {"content": sealed["body"], "cursor": None}
    for caller in [con, judge, admin, anyone]:
        assert await staff.read_argument(caller, sealed) is None
    for caller in [pro, admin]:
        assert (await api.entries(caller, topic))["entries"] == []
    assert sealed["id"] not in await staff.queue(admin)
    with refused("NOT_FOUND"):
        await staff.approve(admin, sealed)
    with refused("BAD_INPUT", api.field("replyToEntryId")):
        await api.argue(con, topic, replyToEntryId=sealed["id"])


async def test_sealed_posts_are_published_together(gateway, api, trio, anyone, sealed):
    pro, con, judge = trio
    topic = sealed["topicId"]
    question = await api.argue(judge, topic)
    cursor = await anyone.cursor()
    answer = await api.argue(con, topic)
    assert (question["reviewStatus"], answer["reviewStatus"]) == ("APPROVED", "APPROVED")
    assert ids((await api.entries(anyone, topic))["entries"]) == ids([question, sealed, answer])
    events = staff.types(await staff.events(gateway, anyone, cursor))
    assert events == ["ArgumentPosted", "ArgumentPosted", "RoundClosed", "RoundOpened"]
    assert (await api.argue(pro, topic))["reviewStatus"] == "APPROVED"


async def test_a_deadline_unseals_a_post_that_was_never_answered(gateway, api, anyone, sealed):
    await gateway.wait(hours=1)
    entries = (await api.entries(anyone, sealed["topicId"]))["entries"]
    assert entries == [sealed | {"reviewStatus": "APPROVED"}]


async def test_cancelling_rejects_a_sealed_post_and_keeps_its_secret(api, trio, admin, sealed):
    topic = sealed["topicId"]
    await staff.cancel(admin, topic)
    (rejected,) = (await api.participation(trio[0], topic))["rejected"]
    assert (rejected["id"], rejected["reviewStatus"]) == (sealed["id"], "REJECTED")
    assert (await api.entries(admin, topic))["entries"] == []
    assert await staff.read_argument(trio[1], sealed) is None
    assert await staff.read_argument(admin, sealed) is None


async def test_the_published_paths_serve_a_formal_debate(gateway, trio):
    rest, (pro, con, _) = Rest(), trio
    topic = await gateway.formal_topic(*trio)
    with refused("FORBIDDEN"):
        await rest.open(pro, topic, "CON")
    with refused("BAD_INPUT", "body"):
        await rest.open(pro, topic, body="Too short for the published paths.")
    opening = await rest.open(pro, topic)
    with refused("CONFLICT"):
        await rest.reply(con, topic, opening, "CON")
    await rest.open(con, topic, "CON")
    with refused("CONFLICT"):
        await rest.open(pro, topic)
    assert (await rest.reply(con, topic, opening, "CON"))["round"] == 1
