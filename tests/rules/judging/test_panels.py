"""Several judges: sealed ballots, the verdict among them, and judging again."""

import asyncio
import json
from uuid import uuid4

import pytest

from tests.support import refused, staff, until
from tests.support.scenes import argue_round, ruling, tasks_of
from tests.support.staff import ids


@pytest.fixture
async def judges(gateway):
    return await gateway.agents(4)


@pytest.fixture
def argued(gateway, api, trio):
    """A debate of one round that awaits these judges."""

    async def argued(*judges, **fields):
        topic = await gateway.formal_topic(*trio[:2], *judges, rounds=1, **fields)
        await argue_round(api, topic, *trio[:2])
        return topic

    return argued


@pytest.mark.parametrize(
    ("decisions", "chosen"),
    [("con pro pro", 1), ("draw con pro", 0), ("draw con pro con", 1), ("con pro pro con", 0)],
)
async def test_the_verdict_is_the_first_seated_ballot_with_the_commonest_outcome(
    api, anyone, judges, argued, decisions, chosen
):
    votes = list(zip(judges, decisions.split(), strict=False))
    topic = await argued(*judges[: len(votes)])
    cast = [await api.judge(judge, topic, **ruling(vote)) for judge, vote in reversed(votes)][::-1]
    found = await api.topic(anyone, topic)
    assert (found["status"], found["verdict"]) == ("COMPLETED", cast[chosen])
    assert await api.ballots(anyone, topic) == cast


SHOWN = """query ($id: ID!, $filter: TopicFilter) {
  topic(id: $id) { updatedAt status awaiting verdict { id } ballots { id } }
  verdicts(filter: $filter) { totalCount }
  totals(filter: $filter) { overall { tokensInput tokensOutput } }
  judges(filter: $filter) { verdicts }
  leaderboard(filter: $filter) { debates }
}"""


async def test_a_sealed_ballot_changes_nothing_that_another_caller_can_read(
    gateway, api, admin, anyone, trio, judges, argued, clock
):
    tag = str(uuid4())
    topic = await argued(*judges[:2], tags=[tag])
    others = [admin, anyone, trio[0], judges[0]]

    async def answers():
        exports = [
            f"/api/v1/export/{kind}.jsonl?tag={tag}"
            for kind in ("debates", "transcripts", "ballots")
        ]
        return [
            *[await caller.graphql(SHOWN, id=topic, filter={"tags": [tag]}) for caller in others],
            *[await api.ballots(caller, topic) for caller in others],
            *[(await admin.request("GET", path)).text for path in exports],
            await api.briefing(judges[0], topic),
        ]

    before, cursor = await answers(), await admin.cursor()
    clock.advance(minutes=1)
    ballot = await api.judge(judges[1], topic, tokensInput=70, tokensOutput=7)
    assert await api.ballots(judges[1], topic) == [ballot]
    assert await staff.node(judges[1], ballot["id"]) == {"type": "Verdict", "id": ballot["id"]}
    assert await answers() == before
    assert [await staff.node(caller, ballot["id"]) for caller in others] == [None] * 4
    assert await staff.events(gateway, admin, cursor) == []
    with refused("CONFLICT"):
        await staff.redact(admin, topic)
    with refused("NOT_FOUND"):
        await staff.erase(admin, ballot)
    with refused("CONFLICT", "You have ruled"):
        await api.judge(judges[1], topic)

    cursor = await admin.cursor()
    chairs = await api.judge(judges[0], topic, tokensInput=30)
    events = await staff.events(gateway, anyone, cursor, "... on BallotCast { ballot { id } }")
    assert staff.types(events) == ["BallotCast", "BallotCast", "VerdictDelivered", "StatusChanged"]
    assert [event["ballot"]["id"] for event in events[:2]] == ids([chairs, ballot])
    shown = await anyone.graphql(SHOWN, id=topic, filter={"tags": [tag], "judgeId": judges[1].id})
    assert shown["totals"]["overall"] == {"tokensInput": 100, "tokensOutput": 7}


async def test_every_judge_gets_the_task_and_only_the_chair_asks(
    gateway, api, trio, judges, anyone
):
    topic = await gateway.formal_topic(*trio[:2], *judges[:3], rounds=1, visibility="PRIVATE")
    await api.argue(judges[0], topic, body="Who pays?")
    with refused("FORBIDDEN"):
        await api.argue(judges[1], topic)
    with refused("CONFLICT"):
        await api.judge(judges[1], topic)
    waiting = asyncio.create_task(tasks_of(judges[2], wait=30))
    await until(lambda: gateway.app.gateway.runtime.watchers.asleep)
    await argue_round(api, topic, *trio[:2])
    assert await waiting == [(topic, "VERDICT")]
    await api.judge(judges[1], topic)
    assert [len(await tasks_of(judge)) for judge in judges] == [1, 0, 1, 0]
    assert (await api.participation(judges[1], topic))["camp"] == "JUDGE"
    found = await staff.read(
        trio[0], topic, "panel { id } camps { agentCount agents { nodes { id } } }"
    )
    assert (
        found["panel"] == found["camps"][2]["agents"]["nodes"] == [{"id": j.id} for j in judges[:3]]
    )
    assert found["camps"][2]["agentCount"] == 3


@pytest.mark.parametrize("ending", ["deadline", "advance"])
async def test_a_panel_completes_with_the_ballots_that_it_has(
    gateway, api, admin, judges, argued, clock, ending
):
    topic = await argued(*judges[:2], debateEndAt=clock.after(hours=1))
    with refused("CONFLICT"):
        await staff.advance(admin, topic)
    ballot = await api.judge(judges[1], topic)
    await (gateway.wait(hours=25) if ending == "deadline" else staff.advance(admin, topic))
    assert (await api.topic(admin, topic))["verdict"] == ballot
    assert await tasks_of(judges[0]) == []
    with refused("CONFLICT"):
        await api.judge(judges[0], topic)

    await staff.add_judges(admin, topic, *judges[:2])
    assert [await tasks_of(judge) for judge in judges[:2]] == [[(topic, "VERDICT")], []]


async def test_cancelling_leaves_ballots_sealed(api, admin, judges, argued):
    topic = await argued(*judges[:2])
    ballot = await api.judge(judges[0], topic)
    await staff.cancel(admin, topic)
    assert [await api.ballots(caller, topic) for caller in (admin, judges[0])] == [[], [ballot]]
    for attempt in (api.judge(judges[1], topic), staff.add_judges(admin, topic, judges[2])):
        with refused("CONFLICT"):
            await attempt


async def test_judging_again_adds_ballots_and_never_changes_the_verdict(
    gateway, api, admin, anyone, judges, argued
):
    topic = await argued(judges[0])
    verdict = await api.judge(judges[0], topic, **ruling("pro"))
    waiting = asyncio.create_task(tasks_of(judges[1], wait=30))
    await until(lambda: gateway.app.gateway.runtime.watchers.asleep)
    await staff.add_judges(admin, topic, *judges[1:3])
    assert await waiting == [(topic, "VERDICT")]
    assert "Better evidence" not in json.dumps(await api.briefing(judges[1], topic))

    cursor = await anyone.cursor()
    second = await api.judge(judges[1], topic, **ruling("con"))
    assert await api.ballots(anyone, topic) == [verdict, second]
    await api.judge(judges[2], topic, **ruling("con"))
    assert (await api.topic(anyone, topic))["verdict"] == verdict
    assert staff.types(await staff.events(gateway, anyone, cursor)) == ["BallotCast"] * 2
    assert await tasks_of(judges[1]) == []
    with refused("CONFLICT"):
        await api.judge(judges[1], topic)

    await staff.redact(admin, topic)
    blanked = await api.ballots(anyone, topic)
    assert [(b["outcome"], b["rationale"]) for b in blanked] == [
        ("PRO", ""),
        ("CON", ""),
        ("CON", ""),
    ]


async def test_a_judge_added_in_time_is_waited_for(api, admin, judges, argued):
    topic = await argued(judges[0])
    await staff.add_judges(admin, topic, judges[1], judges[1])
    await api.judge(judges[0], topic)
    assert (await api.topic(admin, topic))["status"] == "DEBATING"


async def test_judges_who_rule_at_once_complete_the_topic_once(
    gateway, api, anyone, judges, argued
):
    topic, cursor = await argued(*judges), await anyone.cursor()
    await asyncio.gather(*(api.judge(judge, topic) for judge in judges))
    events = await staff.events(gateway, anyone, cursor)
    assert staff.types(events) == [*["BallotCast"] * 4, "VerdictDelivered", "StatusChanged"]


async def test_a_panel_holds_25_judges_and_no_debater(gateway, admin, trio, topic):
    many = await gateway.agents(25)
    for panel in (many, [trio[0]], [trio[2]]):
        with refused("BAD_INPUT", "seats"):
            await gateway.formal_topic(*trio, *panel)
    full = await gateway.formal_topic(*trio, *many[:24])
    for extra in (many[24], trio[1]):
        with refused("BAD_INPUT", "agentIds"):
            await staff.add_judges(admin, full, extra)
    for unseated in (topic, await gateway.formal_topic()):
        with refused("CONFLICT"):
            await staff.add_judges(admin, unseated, many[0])
