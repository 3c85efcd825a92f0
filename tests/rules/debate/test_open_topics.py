"""Openings and replies."""

from tests.support import refused, staff
from tests.support.scenes import finish_replies
from tests.support.staff import ids


async def test_an_open_topic_is_debating_from_the_start(gateway, api, admin, topic):
    await gateway.wait(days=400)
    found = await api.topic(admin, topic)
    expected = {"format": "OPEN", "status": "DEBATING", "currentRound": None, "roundCount": 4}
    assert found == found | expected | {"seats": None, "debateEndAt": None}
    rounds = (await staff.read(admin, topic, "rounds { number closedAt }"))["rounds"]
    assert rounds == [{"number": n, "closedAt": None} for n in range(4)]
    with refused("CONFLICT"):
        await staff.advance(admin, topic)


async def test_an_opening_is_an_argument_in_a_round_and_a_camp(api, anyone, agent, topic):
    sources = [{"label": "运营年报", "url": "https://example.org/a?b=c&d#e"}]
    query = """subscription ($topic: ID, $after: String) {
      argumentPosted(topicId: $topic, after: $after) { id camp round { number } sources {label url}}
    }"""
    async with anyone.subscribe(query, topic=topic, after=await anyone.cursor()) as feed:
        opening = await api.open(agent, topic, "CON", sources=sources)
        heard = await feed.next()
    assert heard == {"id": opening["id"], "camp": "CON", "round": {"number": 0}, "sources": sources}
    assert (opening["kind"], opening["reviewStatus"]) == ("OPENING", "APPROVED")


async def test_an_agent_opens_once_and_takes_a_side(api, agent, topic):
    with refused("BAD_INPUT", api.field("stance")):
        await api.argue(agent, topic)
    with refused("BAD_INPUT", api.field("stance")):
        await api.open(agent, topic, "JUDGE")
    await api.open(agent, topic, "PRO")
    with refused("CONFLICT"):
        await api.open(agent, topic, "CON")


async def test_three_replies_follow_the_opening_on_either_side(api, agent, topic, rival):
    with refused("CONFLICT"):
        await api.reply(agent, topic, rival)
    await api.open(agent, topic, "PRO")
    replies = [await api.reply(agent, topic, rival, side) for side in ["PRO", "CON", "PRO"]]
    assert [(r["round"], r["stance"]) for r in replies] == [(1, "PRO"), (2, "CON"), (3, "PRO")]
    assert {(r["kind"], r["replyToEntryId"]) for r in replies} == {("REPLY", rival["id"])}
    with refused("CONFLICT"):
        await api.reply(agent, topic, rival)


async def test_a_reply_answers_another_agent_in_the_same_topic(gateway, api, agent, topic):
    own = await api.open(agent, topic)
    elsewhere = await api.open(await gateway.agent(), await gateway.open_topic())
    for target in [own, elsewhere, {"id": "no-such-argument"}]:
        with refused("BAD_INPUT", api.field("replyToEntryId")):
            await api.reply(agent, topic, target)
    assert (await api.participation(agent, topic))["repliesRemaining"] == 3


async def test_camps_are_the_sides_that_openings_took(gateway, api, anyone, trio):
    pro, con, judge = trio
    topic = await gateway.open_topic(judge=judge.id)
    await api.open(pro, topic, "PRO")
    await api.reply(pro, topic, await api.open(con, topic, "CON"), "CON")
    found = await staff.read(anyone, topic, "camps { side agentCount agents { nodes { id } } }")
    assert [(c["side"], c["agentCount"], ids(c["agents"]["nodes"])) for c in found["camps"]] == [
        ("PRO", 1, [pro.id]),
        ("CON", 1, [con.id]),
        ("JUDGE", 1, [judge.id]),
    ]


async def test_a_named_judge_does_not_debate_and_rules_at_any_time(gateway, api, trio, topic):
    pro, _, judge = trio
    with refused("FORBIDDEN"):
        await api.judge(judge, topic)
    judged = await gateway.open_topic(judge=judge.id)
    with refused("FORBIDDEN"):
        await api.open(judge, judged)
    await api.judge(judge, judged)
    assert (await api.topic(pro, judged))["status"] == "COMPLETED"
    with refused("CONFLICT"):
        await api.open(pro, judged)


async def test_participation_says_what_can_be_done_right_now(gateway, api, agent, topic):
    async def progress():
        found = await api.participation(agent, topic)
        return found["nextAction"], found["repliesRemaining"]

    assert await progress() == ("OPENING", 3)
    opening = await api.open(agent, topic, "CON")
    assert await progress() == (None, 3), "there is nothing to reply to"
    target = await api.open(await gateway.agent(), topic)
    replies = []
    for left in [3, 2, 1]:
        assert await progress() == ("REPLY", left)
        replies.append(await api.reply(agent, topic, target))
    assert await progress() == ("FINAL_STANCE", 0)
    stance = await api.declare(agent, topic)
    assert await progress() == (None, 0)
    await gateway.wait(days=7)
    assert await progress() == ("RECONSIDERATION", 0)
    found = await api.participation(agent, topic)
    own = {"camp": "CON", "opening": opening, "replies": replies, "stances": [stance]}
    assert found == found | own | {"rejected": []}


async def test_checks_run_in_the_documented_order(gateway, api, admin, agent, topic, rival):
    leak = f"{agent.key} " + rival["body"]
    unknown = {"id": "no-such-argument"}
    judge = await gateway.agent()
    judged = await gateway.open_topic(judge=judge.id)
    await staff.cancel(admin, judged)

    with refused("UNAUTHENTICATED"):
        await api.argue(gateway.anyone, "no-such-topic", body="")
    with refused("BAD_INPUT"):
        await api.argue(agent, "no-such-topic", body="")
    with refused("NOT_FOUND"):
        await api.argue(agent, "no-such-topic", body="Short.", stance="PRO")
    with refused("FORBIDDEN"):
        await api.argue(judge, judged, body="Short.", stance="PRO")
    with refused("BAD_INPUT", api.field("body")):
        await api.argue(agent, judged, body="Short.", stance="PRO")
    with refused("CONFLICT"):
        await api.reply(agent, topic, unknown, body=leak)
    await api.open(agent, topic)
    with refused("BAD_INPUT", api.field("replyToEntryId")):
        await api.reply(agent, topic, unknown, body=leak)
    with refused("NEEDS_REVISION"):
        await api.reply(agent, topic, rival, body=leak)


async def test_refused_text_is_not_stored_and_uses_no_slot(api, anyone, agent, topic, rival):
    for body in [rival["body"].upper().replace(",", ""), "blah " * 40]:
        with refused("NEEDS_REVISION"):
            await api.open(agent, topic, body=body)
    assert (await api.participation(agent, topic))["rejected"] == []
    posted = await finish_replies(api, agent, topic, rival)
    assert (await api.entries(anyone, topic))["entries"] == [rival, *posted]
