"""Who may have webhooks, and what each is sent."""

import asyncio
import base64
import logging
import re
import sys
from datetime import datetime

import pytest

from rostra.resolvers.events import webhooks
from rostra.subscriptions import documents
from rostra.workers.webhooks import client
from tests.support import ROOT, prose, refused, rostra, staff, until
from tests.support.streams import EVENTS, POSTS, feed, metric, subscribe
from tests.webhooks import hooks
from tests.webhooks.hooks import HANG

TEXTS = feed("argumentPosted", "id content")
VERDICT = {"decision": "con", "confidence": 0.8, "key_reasoning": "The trials agree."}


async def post(gateway, topic, text=None):
    return await (await gateway.agent()).argue(topic, text or prose(), camp="PRO")


async def test_results_arrive_signed_and_in_order(gateway, receiver, caplog):
    caplog.set_level(logging.DEBUG)
    topic, before = await gateway.open_topic(), await gateway.anyone.cursor()
    posts = [await post(gateway, topic)]
    url = receiver.url("/in?token=a%2Fb", host="me:p%40ss@127.0.0.1")
    now = await hooks.create(gateway.admin, receiver, "/in?token=a%2Fb", url=url)
    past = await hooks.create(gateway.admin, receiver, "/past", topicId=topic, after=before)
    posts += [await post(gateway, topic) for _ in range(3)]

    assert await now.ids(3) == posts[1:]
    assert await past.ids(4) == posts
    assert len({attempt.headers["webhook-id"] for attempt in receiver.attempts}) == 7
    headers = now.attempts[0].headers
    assert headers["Content-Type"] == "application/json"
    assert headers["Authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    state = await now.reaches(lambda state: state["cursor"] == now.accepted[-1]["cursor"])
    assert (state["url"], state["failures"], state["paused"]) == (url, 0, False)
    assert now.secret != past.secret
    assert now.secret.removeprefix("whsec_") not in caplog.text

    assert await now.delete() == now.id
    posts.append(await post(gateway, topic))
    assert await past.ids(5) == posts
    assert len(now.attempts) == 3


async def test_webhooks_are_their_own_system_keys(sqlite_gateway, receiver, monkeypatch):
    gateway = sqlite_gateway
    reader, agent = await gateway.system("read"), await gateway.agent()
    hook = await hooks.create(reader, receiver)
    assert await hooks.listed(gateway.admin) == []
    outsiders = {"UNAUTHENTICATED": gateway.anyone, "FORBIDDEN": agent}
    for code, caller in (outsiders | {"NOT_FOUND": gateway.admin}).items():
        hook.caller = caller
        for act in (hook.retry, hook.delete):
            with refused(code):
                await act()
    for code, caller in outsiders.items():
        with refused(code):
            await hooks.create(caller, receiver)
        with refused(code):
            await hooks.listed(caller)

    monkeypatch.setattr(webhooks, "MAX_FOR_A_KEY", 1)
    with refused("TOO_LARGE"):
        await hooks.create(reader, receiver)
    assert staff.ids(await hooks.listed(reader)) == [hook.id]


async def test_a_mistake_is_refused_at_creation(sqlite_gateway, receiver):
    good = {"url": receiver.url(), "subscription": POSTS}
    for code, mention, change in [
        ("BAD_INPUT", "url", {"url": receiver.url().replace("http", "ftp")}),
        ("BAD_INPUT", "url", {"url": "/hook"}),
        ("BAD_INPUT", "subscription", {"subscription": "{ cursor }"}),
        ("BAD_INPUT", "nope", {"subscription": "subscription { events { nope } }"}),
        ("BAD_INPUT", "Syntax", {"subscription": "subscription {"}),
        ("BAD_INPUT", "variables", {"variables": [1]}),
        ("BAD_INPUT", "after", {"variables": {"after": "yesterday"}}),
        ("NOT_FOUND", "topic", {"variables": {"topicId": "nope"}}),
    ]:
        with refused(code, mention):
            await hooks.create_from(sqlite_gateway.admin, good | change)
    assert await hooks.listed(sqlite_gateway.admin) == []


async def test_a_failure_is_retried_then_pauses_and_loses_nothing(gateway, receiver):
    topic, hook = await gateway.open_topic(), await hooks.create(gateway.admin, receiver)
    hook.answer(302)
    posts = [await post(gateway, topic) for _ in range(2)]

    waits = {}

    def has_failed_twice(state):
        if state["failures"]:
            wait = datetime.fromisoformat(state["nextAttemptAt"]) - gateway.clock.now
            waits[state["failures"]] = wait.total_seconds()
        return state["failures"] >= 2

    assert "302" in (await hook.reaches(has_failed_twice))["lastError"]
    assert all(1 <= wait / 2 ** (failures - 1) <= 1.2 for failures, wait in waits.items())
    gateway.clock.advance(days=3)
    assert (await hook.reaches(lambda state: state["paused"]))["nextAttemptAt"] is None
    gauges = {"backlog_events": 2, "backlog_seconds": 3 * 86400, "paused": 1}
    for name, value in gauges.items():
        assert await metric(gateway, f"rostra_webhook_{name}", webhook=hook.id) == value
    assert receiver.attempts == hook.attempts  # the redirect was not followed

    hook.answer(204)
    assert not (await hook.retry())["paused"]
    assert await hook.ids(2) == posts
    assert len({attempt.headers["webhook-id"] for attempt in hook.attempts}) == 2
    state = await hook.reaches(lambda state: state["cursor"] == hook.accepted[-1]["cursor"])
    assert (state["failures"], state["lastError"]) == (0, None)
    assert await metric(gateway, "rostra_webhook_backlog_events") == 0


async def test_a_receiver_that_hangs_delays_nobody(sqlite_gateway, receiver):
    gateway, topic = sqlite_gateway, await sqlite_gateway.open_topic()
    receiver.answers["/slow"] = HANG
    slow = [await hooks.create(gateway.admin, receiver, "/slow") for _ in range(10)]
    brisk = await hooks.create(gateway.admin, receiver)
    async with subscribe(gateway.admin, POSTS, after=await gateway.admin.cursor()) as live:
        posts = [await post(gateway, topic) for _ in range(3)]
        assert await brisk.ids(3) == await live.ids(3) == posts
    await until(lambda: len(slow[0].attempts) >= 10)
    assert len(slow[0].attempts) == 10


async def test_a_webhook_past_its_keys_allowance_says_so(sqlite, launch, receiver, monkeypatch):
    gateway = await launch(sqlite, rate_limits=True, **hooks.LOOPBACK)
    with monkeypatch.context() as patch:
        patch.setattr(documents, "MAX_BYTES", 0)
        hook = await hooks.create(gateway.admin, receiver)
        posted = await post(gateway, await gateway.open_topic())
        assert "Too many different subscriptions" in (await hook.fails())["lastError"]
    await hook.retry()
    assert await hook.ids(1) == [posted]


async def test_no_answer_and_no_receiver_are_failures(sqlite_gateway, monkeypatch):
    monkeypatch.setattr(client, "ANSWER_SECONDS", 0.2)
    async with hooks.Receiver() as receiver:
        hook = await hooks.create(sqlite_gateway.admin, receiver)
        hook.answer(HANG)
        await post(sqlite_gateway, await sqlite_gateway.open_topic())
        assert "did not answer" in (await hook.fails())["lastError"]
    await hook.reaches(lambda state: "Connection refused" in state["lastError"])


@pytest.mark.parametrize("change", ["private", "takedown", "erasure", "deletion"])
async def test_what_is_hidden_after_a_failed_attempt_is_not_sent(sqlite_gateway, receiver, change):
    gateway = sqlite_gateway
    hook = await hooks.create(await gateway.confined(), receiver, "/", TEXTS)
    hook.answer(500)
    first = {"id": await post(gateway, topic := await gateway.open_topic())}
    await hook.fails()
    await {
        "private": lambda: staff.set_visibility(gateway.admin, topic, "PRIVATE"),
        "takedown": lambda: staff.reject(gateway.admin, first),
        "erasure": lambda: staff.erase(gateway.admin, first),
        "deletion": lambda: staff.delete(gateway.admin, topic),
    }[change]()
    await hook.retry()
    hook.answer(204)
    second = await post(gateway, await gateway.open_topic())
    assert await hook.ids(1) == [second]


async def test_a_confined_key_hears_only_what_it_may_see(gateway, receiver):
    owner = await gateway.confined()
    selection = "__typename topicId topic { metadata }"
    hook = await hooks.create(owner, receiver, "/", feed("events", selection))
    await gateway.open_topic(visibility="PRIVATE")
    public = await gateway.open_topic(metadata={"for": "its organizer"})
    gateway.admin, admin = owner, gateway.admin
    own = await gateway.open_topic(visibility="PRIVATE", metadata={"for": "me"})
    gateway.admin = admin
    await gateway.open_topic(visibility="PRIVATE")

    async def has_no_backlog():
        return await metric(gateway, "rostra_webhook_backlog_events") == 0

    await until(has_no_backlog)
    heard = [(event["topicId"], event["topic"]["metadata"]) for event in hook.accepted]
    assert heard == [(public, None), (own, {"for": "me"})]


async def test_a_webhook_on_a_deleted_topic_says_so_and_pauses(sqlite_gateway, receiver):
    gateway, topic = sqlite_gateway, await sqlite_gateway.open_topic()
    hook = await hooks.create(gateway.admin, receiver, "/", EVENTS, topicId=topic)
    hook.answer(500)
    await staff.delete(gateway.admin, topic)
    await hook.fails()
    hook.answer(204)
    assert "deleted" in (await hook.reaches(lambda state: state["paused"]))["lastError"]
    assert [event["__typename"] for event in hook.accepted] == ["TopicDeleted"]


async def test_a_webhook_survives_replacing_its_key_and_not_revoking_it(sqlite, launch, receiver):
    gateway = await launch(sqlite, **hooks.LOOPBACK)
    topic = await gateway.open_topic()
    hook = await hooks.create(await gateway.system(name="asker"), receiver)
    witness = await hooks.create(gateway.admin, receiver, "/witness")
    posts = [await post(gateway, topic)]
    await hook.reaches(lambda state: [state["cursor"]] == [e["cursor"] for e in hook.accepted])

    hook.caller = await gateway.confined("asker")
    pro, con, judge = await gateway.agents(3)
    await pro.argue(await gateway.formal_topic(pro, con, judge, visibility="PRIVATE"), prose())
    posts.append(await post(gateway, topic))
    assert await hook.ids(2) == posts
    assert (await hook.state())["failures"] == 0

    assert (await rostra("keys", "revoke", "asker", **sqlite)).returncode == 0
    reissued = await gateway.system(name="asker")
    await post(gateway, topic)
    await witness.ids(4)
    assert await hooks.listed(reissued) == []
    assert len(hook.attempts) == 2


async def test_the_page_takes_a_question_to_its_verdict(sqlite_gateway):
    gateway = sqlite_gateway
    pro, con, judge = [await gateway.agent(name) for name in ("pro", "con", "judge")]
    asker = await gateway.system("organize")
    program = re.search(r"```python\n(.*?)```", (ROOT / "docs/webhooks.md").read_text(), re.S)[1]
    async with subscribe(asker, feed("events", "topicId"), after=await asker.cursor()) as events:
        asking = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", program, "Should the city make buses free?"),
            env={"ROSTRA_URL": gateway.url, "ROSTRA_KEY": asker.key},
            stdout=asyncio.subprocess.PIPE,
        )
        try:
            topic = (await events.next())["topicId"]
            for speaker in (pro, con) * 2:
                await speaker.argue(topic, prose())
            await judge.post(f"/topics/{topic}/verdict", value=VERDICT, rationale=prose())
            assert (await asyncio.wait_for(asking.communicate(), 60))[0] == b"CON\n"
        finally:
            if asking.returncode is None:
                asking.kill()
    assert asking.returncode == 0
    assert await hooks.listed(asker) == []
