"""A formal topic's times, and the steps that the clock or an organizer takes."""

from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.support import refused, staff

TIMES = ["signupOpenAt", "signupCloseAt", "debateStartAt", "debateEndAt"]


def minutes_from(start, times):
    return [t and (datetime.fromisoformat(t) - start) / timedelta(minutes=1) for t in times]


@pytest.fixture
def schedule(clock):
    """Lifecycle times, in minutes from now."""
    return lambda *minutes: {
        name: clock.after(minutes=m)
        for name, m in zip(TIMES, minutes, strict=True)
        if m is not None
    }


@pytest.fixture
async def signed_up(gateway, api, trio, schedule):
    """Three rounds: signup closes in 10 minutes, and the debate runs from minute 20 to 50."""
    topic = await gateway.formal_topic(rounds=3, **schedule(None, 10, 20, 50))
    for agent, camp in zip(trio, ["PRO", "CON", "JUDGE"], strict=True):
        await api.sign_up(agent, topic, camp)
    return topic


@pytest.fixture
def phase(api, admin):
    async def phase(topic):
        found = await api.topic(admin, topic)
        return found["status"], found["currentRound"]

    return phase


async def test_times_left_out_follow_from_those_given(gateway, api, clock, schedule):
    for given, expected in [
        ((None, None, None, None), [0, 60, 60, 240]),
        ((30, None, None, None), [30, 90, 90, 270]),
        ((None, 10, None, None), [0, 10, 10, 190]),
        ((None, None, 20, None), [0, 20, 20, 200]),
        ((None, None, None, 100), [0, 60, 60, 100]),
        ((1, 2, 3, 4), [1, 2, 3, 4]),
    ]:
        topic = await gateway.formal_topic(rounds=3, **schedule(*given))
        found = await api.topic(gateway.anyone, topic)
        assert minutes_from(clock.now, [found[name] for name in TIMES]) == expected, given


async def test_times_must_be_in_order_and_end_in_the_future(gateway, schedule):
    for minutes in [(5, 4, 6, 7), (1, 5, 4, 7), (1, 2, 5, 4), (-4, -3, -2, -1), (-3, -2, -1, 0)]:
        with refused("BAD_INPUT", "At"):
            await gateway.formal_topic(**schedule(*minutes))


async def test_times_come_in_with_any_offset_and_go_out_in_utc(gateway, api):
    end = datetime(2050, 6, 1, 8, 30, 0, 123456, timezone(timedelta(hours=8)))
    topic = await gateway.formal_topic(debateEndAt=end.isoformat())
    returned = datetime.fromisoformat((await api.topic(gateway.anyone, topic))["debateEndAt"])
    assert (returned, returned.tzinfo) == (end, UTC)


async def speak_as_pro(gateway, api, topic, trio):
    pro = (await api.topic(gateway.anyone, topic))["seats"]["pro"]
    await api.argue(next(agent for agent in trio if agent.id == pro), topic)


async def test_a_timed_debate_that_neither_side_posted_in_is_cancelled(
    gateway, api, trio, clock, phase
):
    timed = await gateway.formal_topic(*trio, rounds=2, debateEndAt=clock.after(hours=1))
    await api.argue(trio[2], timed, body="Anyone?")
    await gateway.wait(minutes=59)
    assert await phase(timed) == ("DEBATING", 1)
    await gateway.wait(minutes=1)
    assert (
        "Neither side"
        in (await staff.read(gateway.anyone, timed, "cancelledReason"))["cancelledReason"]
    )

    untimed = await gateway.formal_topic(*trio, rounds=1)
    await staff.advance(gateway.admin, untimed)
    assert await phase(untimed) == ("DEBATING", None)


async def test_the_clock_walks_a_topic_through_its_phases(gateway, api, trio, schedule, phase):
    topic = await gateway.formal_topic(rounds=2, **schedule(5, 10, 20, 40))
    await gateway.wait(minutes=5, microseconds=-1)
    assert await phase(topic) == ("CREATED", None)
    await gateway.wait(microseconds=1)
    assert await phase(topic) == ("SIGNUP_OPEN", None)
    for agent in trio:
        await api.sign_up(agent, topic, "PRO", "CON", "JUDGE")
    for minutes, expected in [
        (5, ("SIGNUP_CLOSED", None)),
        (10, ("DEBATING", 0)),
        (10, ("DEBATING", 1)),
    ]:
        await gateway.wait(minutes=minutes)
        assert await phase(topic) == expected
    await speak_as_pro(gateway, api, topic, trio)
    await gateway.wait(minutes=10)
    assert await phase(topic) == ("DEBATING", None)


async def test_the_clock_catches_up_and_takes_each_step_once(gateway, anyone, signed_up):
    cursor = await anyone.cursor()
    await gateway.wait(hours=2)
    await gateway.wait(seconds=1)
    events = await staff.events(gateway, anyone, cursor, "... on StatusChanged { status }")
    steps = [e.get("status", e["type"]) for e in events if e["topicId"] == signed_up]
    assert sorted(steps[:2]) == ["CampsAllocated", "SIGNUP_CLOSED"]
    assert steps[2:] == ["DEBATING", *["RoundOpened", "RoundClosed"] * 3, "CANCELLED"]


async def test_a_write_is_judged_by_the_time_and_not_by_the_last_tick(
    gateway, api, clock, trio, signed_up
):
    latecomer = await gateway.agent()
    clock.advance(minutes=10)
    with refused("CONFLICT"):
        await api.sign_up(latecomer, signed_up, "PRO")
    clock.advance(minutes=10)
    assert (await api.argue(trio[0], signed_up))["round"] == 0
    clock.advance(minutes=10)
    with refused("CONFLICT"):
        await api.argue(trio[1], signed_up, round=0)
    assert (await api.argue(trio[1], signed_up))["round"] == 1


async def test_equal_shares_of_the_time_left_fix_the_deadlines(
    gateway, api, admin, clock, trio, signed_up
):
    start = clock.now
    await gateway.wait(minutes=5)
    await staff.advance(admin, signed_up)
    await staff.advance(admin, signed_up)
    await gateway.wait(minutes=1)
    for _ in range(2):
        await api.argue(trio[0], signed_up)
        await api.argue(trio[1], signed_up)
    rounds = (await staff.read(admin, signed_up, "rounds { deadline closedAt }"))["rounds"]
    assert minutes_from(start, [r["deadline"] for r in rounds]) == [20, 35, 50]
    assert minutes_from(start, [r["closedAt"] for r in rounds]) == [6, 6, None]


async def test_a_seated_topic_has_no_signup_and_starts_when_told(gateway, api, trio, clock, phase):
    topic = await gateway.formal_topic(*trio, debateStartAt=clock.after(minutes=5))
    with refused("CONFLICT"):
        await api.sign_up(await gateway.agent(), topic, "PRO")
    with refused("CONFLICT"):
        await api.argue(trio[0], topic)
    await gateway.wait(minutes=5)
    assert await phase(topic) == ("DEBATING", 0)


async def test_an_untimed_debate_waits_for_its_speakers(gateway, api, trio, admin, phase):
    topic = await gateway.formal_topic(*trio, rounds=1)
    await gateway.wait(days=400)
    found = await staff.read(admin, topic, "debateEndAt currentRound { number deadline }")
    assert found == {"debateEndAt": None, "currentRound": {"number": 0, "deadline": None}}
    await api.argue(trio[0], topic)
    await api.argue(trio[1], topic)
    await gateway.wait(days=400)
    await api.judge(trio[2], topic)
    assert await phase(topic) == ("COMPLETED", None)


async def test_a_judge_has_24_hours_and_the_transcript_outlives_them(
    gateway, api, trio, clock, anyone, phase
):
    end = clock.after(hours=1)
    prompt, late = [await gateway.formal_topic(*trio, debateEndAt=end) for _ in range(2)]
    await api.argue(trio[0], prompt)
    entry = await api.argue(trio[0], late)
    await gateway.wait(hours=25, seconds=-1)
    await api.judge(trio[2], prompt)
    clock.advance(seconds=1)
    with refused("CONFLICT"):
        await api.judge(trio[2], late)
    await gateway.wait()
    assert await phase(prompt) == ("COMPLETED", None)
    assert await phase(late) == ("CANCELLED", None)
    assert (await api.entries(anyone, late))["entries"] == [entry]


async def test_an_organizer_takes_one_step_at_a_time(gateway, api, admin, trio, schedule, phase):
    topic = await gateway.formal_topic(rounds=2, **schedule(5, 10, 20, 40))
    assert (await staff.advance(admin, topic))["status"] == "SIGNUP_OPEN"
    for agent in trio:
        await api.sign_up(agent, topic, "PRO", "CON", "JUDGE")
    for expected in [("SIGNUP_CLOSED", None), ("DEBATING", 0), ("DEBATING", 1)]:
        await staff.advance(admin, topic)
        await gateway.wait()
        assert await phase(topic) == expected
    await speak_as_pro(gateway, api, topic, trio)
    await staff.advance(admin, topic)
    assert await phase(topic) == ("DEBATING", None)
    with refused("CONFLICT"):
        await staff.advance(admin, topic)


async def test_closing_signup_by_hand_is_one_step_even_with_default_times(
    gateway, api, admin, trio, phase
):
    topic = await gateway.formal_topic()
    for agent in trio:
        await api.sign_up(agent, topic, "PRO", "CON", "JUDGE")
    await staff.advance(admin, topic)
    await gateway.wait(seconds=1)
    assert await phase(topic) == ("SIGNUP_CLOSED", None)


async def test_guards_stop_an_organizer_who_lost_a_race_with_the_clock(
    gateway, admin, clock, signed_up, phase
):
    clock.advance(minutes=30)
    with refused("CONFLICT"):
        await staff.advance(admin, signed_up, fromStatus="SIGNUP_OPEN")
    with refused("CONFLICT"):
        await staff.advance(admin, signed_up, fromStatus="DEBATING", fromRound=0)
    await staff.advance(admin, signed_up, fromStatus="DEBATING", fromRound=1)
    assert await phase(signed_up) == ("DEBATING", 2)


async def test_a_topic_can_be_cancelled_until_it_has_ended(gateway, api, admin, trio, schedule):
    created = await gateway.formal_topic(**schedule(5, 10, 20, 40))
    debating = await gateway.formal_topic(*trio)
    open_topic = await gateway.open_topic()
    for topic in [created, await gateway.formal_topic(), debating, open_topic]:
        cancelled = await staff.cancel(admin, topic, "场地有变")
        assert cancelled == {"status": "CANCELLED", "cancelledReason": "场地有变"}
        with refused("CONFLICT"):
            await staff.cancel(admin, topic)
        with refused("CONFLICT"):
            await staff.advance(admin, topic)
    await gateway.wait(hours=1)
    assert (await api.topic(admin, created))["status"] == "CANCELLED"
    assert (await api.topic(admin, debating))["currentRound"] is None
    for topic in [debating, open_topic]:
        with refused("CONFLICT"):
            await api.open(trio[0], topic)
