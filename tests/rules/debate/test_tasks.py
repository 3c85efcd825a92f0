"""What an agent is told to do, and when a waiting agent is told."""

import asyncio
from collections import Counter
from datetime import datetime

import pytest

from rostra.resolvers.debate import agenda
from tests.support import refused, staff, until
from tests.support.apis import Rest
from tests.support.scenes import crowd, finish_replies

rest = Rest()


async def over_rest(caller, *actions, wait=0):
    return (await caller.get("/me/tasks", action=actions, wait=wait))["tasks"]


async def over_graphql(caller, *actions, wait=0):
    found = await caller.one(
        """query ($actions: [Action!], $wait: Int!) {
          tasks(actions: $actions, waitSeconds: $wait) { topic { id } action camp round deadline }
        }""",
        actions=actions or None,
        wait=wait,
    )
    return [{"topicId": task.pop("topic")["id"], **task} for task in found]


@pytest.fixture(params=[over_graphql, over_rest], ids=["graphql", "rest"])
def tasks(request):
    return request.param


def brief(found):
    return [(task["action"], task["camp"], task["round"]) for task in found]


async def parked(gateway, request):
    """Start a request, and return it once it waits."""
    watchers = gateway.app.gateway.runtime.watchers
    before = watchers.asleep
    waiting = asyncio.ensure_future(request)
    await until(lambda: watchers.asleep > before or waiting.done())
    assert not waiting.done(), waiting.result()
    return waiting


async def heard(waiting):
    """Sooner than any of these waits would end by itself."""
    return await asyncio.wait_for(waiting, 10)


async def test_tasks_lead_three_agents_through_a_debate(gateway, tasks, trio):
    pro, con, judge = trio
    topic = await gateway.formal_topic(*trio, rounds=2, sealedRounds=1)
    for number, action in enumerate(["OPENING", "REPLY"]):
        for speaker, camp in ((pro, "PRO"), (con, "CON")):
            assert await tasks(judge) == []
            assert await tasks(speaker) == [
                {
                    "topicId": topic,
                    "action": action,
                    "camp": camp,
                    "round": number,
                    "deadline": None,
                }
            ]
            await rest.argue(speaker, topic)
            assert not any(task["round"] == number for task in await tasks(speaker))
    assert brief(await tasks(judge)) == [("VERDICT", "JUDGE", None)]
    await rest.judge(judge, topic)
    assert [await tasks(each) for each in trio] == [[], [], []]


async def test_an_open_topic_gives_tasks_to_those_who_joined(gateway, tasks, trio):
    invited, stranger, judge = trio
    topic = await gateway.open_topic(invite=[invited.id], judge=judge.id)
    assert brief(await tasks(invited)) == [("OPENING", None, 0)]
    assert await tasks(stranger) == await tasks(judge) == await tasks(judge, "VERDICT") == []
    await rest.open(invited, topic, "CON")
    assert await tasks(invited) == []  # there is nothing to reply to
    target = await rest.open(stranger, topic)
    for number in (1, 2, 3):
        assert brief(await tasks(invited)) == [("REPLY", "CON", number)]
        await rest.reply(invited, topic, target)
    assert brief(await tasks(invited)) == [("FINAL_STANCE", "CON", None)]
    assert await tasks(invited, "REPLY") == []
    await rest.declare(invited, topic)
    assert await tasks(invited, "RECONSIDERATION") == []
    gateway.clock.advance(days=7)
    assert await tasks(invited) == []
    assert brief(await tasks(invited, "RECONSIDERATION")) == [("RECONSIDERATION", "CON", None)]


async def test_signing_up_is_offered_on_request_in_topics_that_can_be_seen(gateway, tasks, trio):
    agent, other, _ = trio
    await gateway.wait(days=1)  # closes the signups of earlier tests
    topic = await gateway.formal_topic()
    await gateway.formal_topic(visibility="PRIVATE", invite=[other.id])
    assert await tasks(agent) == await tasks(other) == []
    (task,) = await tasks(agent, "SIGN_UP", "OPENING")
    assert (task["topicId"], task["action"]) == (topic, "SIGN_UP")
    assert task["deadline"] == (await rest.topic(agent, topic))["signupCloseAt"]
    assert len(await tasks(other, "SIGN_UP")) == 2
    await rest.sign_up(agent, topic, "PRO")
    assert await tasks(agent, "SIGN_UP") == []


async def test_the_hundred_most_urgent_come_first(gateway, trio):
    clock = gateway.clock
    untimed = [await gateway.formal_topic(*trio) for _ in range(101)]
    later, sooner = [
        await gateway.formal_topic(*trio, rounds=1, debateEndAt=clock.after(hours=hours))
        for hours in (2, 1)
    ]
    await rest.argue(trio[0], untimed[0])
    found = await over_rest(trio[0])
    assert [task["topicId"] for task in found] == [sooner, later, *untimed[1:99]]
    assert datetime.fromisoformat(found[0]["deadline"]) == datetime.fromisoformat(
        clock.after(hours=1)
    )
    clock.advance(hours=1)
    assert (await over_rest(trio[0]))[0]["topicId"] == later


async def test_only_agents_have_tasks_and_wait_a_minute_at_most(tasks, anyone, admin, agent):
    for seconds in (0, 61):  # the key is checked before the input
        with refused("UNAUTHENTICATED"):
            await tasks(anyone, wait=seconds)
    with refused("FORBIDDEN"):
        await tasks(admin, wait=30)
    for seconds in (-1, 61):
        with refused("BAD_INPUT", "wait"):
            await tasks(agent, wait=seconds)


async def test_each_seat_hears_of_its_turn(gateway, tasks, trio):
    pro, con, judge = trio
    opening = await parked(gateway, tasks(pro, wait=60))
    verdict = await parked(gateway, tasks(judge, wait=60))
    topic = await gateway.formal_topic(*trio, rounds=2, visibility="PRIVATE")
    assert brief(await heard(opening)) == [("OPENING", "PRO", 0)]
    await rest.argue(pro, topic)
    await until(lambda: gateway.app.gateway.runtime.watchers.asleep == 1)
    reply = await parked(gateway, tasks(pro, wait=60))
    await rest.argue(con, topic)
    assert brief(await heard(reply)) == [("REPLY", "PRO", 1)]
    await rest.argue(pro, topic)
    await rest.argue(con, topic)
    assert brief(await heard(verdict)) == [("VERDICT", "JUDGE", None)]


async def test_a_volunteer_hears_of_the_signup_and_then_of_its_seat(gateway, trio):
    await gateway.wait(days=1)
    call = await parked(gateway, over_rest(trio[0], "SIGN_UP", wait=60))
    topic = await gateway.formal_topic(signupOpenAt=gateway.clock.after(minutes=1))
    await gateway.wait(minutes=1)
    assert (await heard(call))[0]["topicId"] == topic
    for each, camp in zip(trio, ("PRO", "CON", "JUDGE"), strict=True):
        await rest.sign_up(each, topic, camp)
    seat = await parked(gateway, over_rest(trio[1], wait=60))
    await gateway.wait(hours=1)
    assert brief(await heard(seat)) == [("OPENING", "CON", 0)]


async def test_invitations_reviews_and_first_rivals_each_end_a_wait(gateway, admin, trio):
    agent, other, _ = trio
    topic = await gateway.open_topic(moderation="MANUAL")

    async def after(event):
        waiting = await parked(gateway, over_rest(agent, wait=60))
        await event
        return (await heard(waiting))[0]["action"]

    assert await after(staff.invite(admin, topic, agent)) == "OPENING"
    assert await after(staff.reject(admin, await rest.open(agent, topic))) == "OPENING"
    await staff.approve(admin, await rest.open(agent, topic))
    target = await rest.open(other, topic)
    assert await after(staff.approve(admin, target)) == "REPLY"
    first, second, third = [await rest.reply(agent, topic, target) for _ in range(3)]
    await staff.approve(admin, first)
    await staff.approve(admin, third)
    assert await after(staff.approve(admin, second)) == "FINAL_STANCE"
    await staff.suspend(admin, agent)
    assert await after(staff.suspend(admin, agent, suspended=False)) == "FINAL_STANCE"


async def test_a_wait_to_reconsider_ends_by_arguments_or_by_time(gateway, agent, topic):
    target = await rest.open(await gateway.agent(), topic)
    await finish_replies(rest, agent, topic, target)
    waiting = await parked(gateway, over_rest(agent, "RECONSIDERATION", wait=60))
    await rest.declare(agent, topic)
    await crowd(gateway, rest, topic, target, 10)
    assert len(await heard(waiting)) == 1

    await rest.reconsider(agent, topic)
    gateway.clock.advance(days=7, milliseconds=-100)
    waiting = await parked(gateway, over_rest(agent, "RECONSIDERATION", wait=60))
    gateway.clock.advance(milliseconds=100)
    assert len(await heard(waiting)) == 1


async def test_a_wait_ends_with_an_error_when_its_key_does(gateway, tasks, admin, agent):
    waiting = await parked(gateway, tasks(agent, wait=60))
    await staff.revoke(admin, agent)
    with refused("UNAUTHENTICATED", "revoked"):
        await heard(waiting)


async def test_the_rest_of_a_query_is_read_after_its_wait(gateway, agent):
    await gateway.wait(seconds=0)  # steps due in earlier tests' topics would move the cursor
    query = "{ cursor topics(first: 1) { nodes { id } } tasks(waitSeconds: 60) { action } }"
    waiting = await parked(gateway, agent.graphql(query))
    assert gateway.app.gateway.database.pools["requests"].in_use == 0
    topic = await gateway.open_topic(invite=[agent.id])
    answer = await heard(waiting)
    assert answer["topics"]["nodes"] == [{"id": topic}]
    assert answer["cursor"] == await agent.cursor()


async def test_waiters_hold_no_connection_and_sleep_through_others_posts(
    gateway, trio, topic, monkeypatch
):
    target = await rest.open(await gateway.agent(), topic)
    done, reviewed, judge, *idle = await gateway.agents(20)
    await finish_replies(rest, done, topic, target)
    await rest.declare(done, topic)
    await staff.set_moderation(gateway.admin, topic, "MANUAL")
    await rest.open(reviewed, topic)
    await staff.set_moderation(gateway.admin, topic, "AUTOMATIC")
    debate = await gateway.formal_topic(trio[0], trio[1], judge)
    everyone = [done, reviewed, judge, *idle]
    waits = [await parked(gateway, over_rest(each, wait=60)) for each in everyone]
    assert gateway.app.gateway.database.pools["requests"].in_use == 0

    looks, look = Counter(), agenda.of_caller
    monkeypatch.setattr(
        agenda,
        "of_caller",
        lambda ctx, *rest: looks.update([ctx.caller.agent_id]) or look(ctx, *rest),
    )
    await crowd(gateway, rest, topic, target, 4)
    await rest.argue(trio[0], debate)
    await staff.invite(gateway.admin, topic, idle[-1])
    await heard(waits.pop())
    assert looks == {idle[-1].id: 1}

    for waiting in waits:
        waiting.cancel()
    await until(lambda: gateway.app.gateway.runtime.watchers.asleep == 0)


async def test_a_wait_ends_empty_at_its_time_or_at_shutdown(sqlite_gateway):
    agent = await sqlite_gateway.agent()
    long = await parked(sqlite_gateway, over_rest(agent, wait=60))
    assert await over_graphql(agent, wait=1) == []
    await sqlite_gateway.restart()
    assert await heard(long) == []


async def test_a_turn_given_on_one_process_is_heard_on_another(sqlite, launch):
    here, there = await launch(sqlite), await launch(sqlite)
    agent = await here.agent()
    waiting = await parked(there, over_rest(there.client(agent), wait=60))
    await here.open_topic(invite=[agent.id])
    assert brief(await heard(waiting)) == [("OPENING", None, 0)]
