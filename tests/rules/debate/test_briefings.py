"""What an agent is given for its turn, and who sees a topic's contexts."""

import asyncio
import json
from datetime import datetime, timedelta
from uuid import uuid4

from rostra.resolvers.debate import briefing as briefings
from tests.support import refused, staff
from tests.support.apis import GraphQL, Rest
from tests.support.scenes import crowd
from tests.support.staff import ids


async def test_a_briefing_holds_the_turn_and_names_no_agent(gateway, api, trio, clock):
    pro, con, judge = trio
    fields = {"context": "The timetable.", "debaterContext": "The ledger.", "proClaim": "Free."}
    topic = await gateway.formal_topic(*trio, rounds=2, debateEndAt=clock.after(hours=2), **fields)
    sources = [{"label": "Report", "url": "https://example.org/"}]
    first = await api.argue(pro, topic, sources=sources)
    second = await api.argue(con, topic, replyToEntryId=first["id"])

    briefing = await api.briefing(con, topic)
    assert briefing == briefing | fields | {
        "camp": "CON",
        "action": "REPLY",
        "round": 1,
        "roundCount": 2,
    }
    assert datetime.fromisoformat(briefing["deadline"]) == clock.now + timedelta(hours=2)
    assert briefing["verdictJsonSchema"]["required"] == ["decision", "confidence", "key_reasoning"]
    assert [tuple(speech.values()) for speech in briefing["transcript"]] == [
        (first["id"], 0, "PRO", False, first["body"], None, sources),
        (second["id"], 0, "CON", True, second["body"], first["id"], []),
    ]
    blind = await api.briefing(judge, topic)
    assert (blind["camp"], blind["action"], blind["debaterContext"]) == ("JUDGE", None, None)
    assert not any(agent.id in json.dumps(blind) for agent in trio)
    assert await Rest().briefing(judge, topic) == await GraphQL().briefing(judge, topic)


async def test_a_sealed_post_is_in_its_authors_briefing_alone(gateway, api, trio, clock):
    topic = await gateway.formal_topic(*trio, sealedRounds=1)

    async def seen_by_others():
        briefings = [await api.briefing(other, topic) for other in trio[1:]]
        return briefings, await staff.read(trio[1], topic, "updatedAt")

    before = await seen_by_others()
    clock.advance(minutes=1)
    sealed = await api.argue(trio[0], topic, tokensInput=9)
    assert await seen_by_others() == before
    own = await api.briefing(trio[0], topic)
    assert (own["action"], ids(own["transcript"])) == (None, [sealed["id"]])


async def test_an_open_topics_briefing_has_its_newest_posts_in_order(
    gateway, api, agent, topic, rival, monkeypatch
):
    monkeypatch.setattr(briefings, "OPEN_SPEECHES", 3)
    posted = [*await crowd(gateway, api, topic, rival, 4), await api.open(agent, topic, "CON")]
    await staff.reject(gateway.admin, posted.pop(-2))
    briefing = await api.briefing(agent, topic)
    assert ids(briefing["transcript"]) == ids(posted[-3:])
    assert [speech["mine"] for speech in briefing["transcript"]] == [False, False, True]
    assert (briefing["camp"], briefing["action"], briefing["round"]) == ("CON", "REPLY", 1)


async def test_only_debaters_and_system_keys_read_the_debaters_context(
    gateway, api, admin, anyone, agent, trio
):
    panelist, tag = await gateway.agent(), str(uuid4())
    topic = await gateway.formal_topic(
        *trio, panelist, context="For all.", debaterContext="Zebra.", tags=[tag]
    )
    guest = gateway.client((await staff.share(admin, topic))["token"])
    for _ in range(2):  # the second time from the cache
        for insider in (admin, *trio[:2]):
            assert await api.contexts(insider, topic) == ("For all.", "Zebra.")
        for outsider in (anyone, trio[2], panelist, agent, guest):
            assert await api.contexts(outsider, topic) == ("For all.", None)
    for outsider in (anyone, trio[2]):
        assert (await outsider.get("/topics", search="zebra"))["topics"] == []
        for kind in ("debates", "transcripts"):
            assert (
                "Zebra"
                not in (
                    await outsider.request("GET", f"/api/v1/export/{kind}.jsonl?tag={tag}")
                ).text
            )


async def test_an_event_shows_each_subscriber_only_its_own_context(gateway, admin, anyone, trio):
    cursor = await anyone.cursor()
    await gateway.formal_topic(*trio, debaterContext="Zebra.")
    heard = await asyncio.gather(
        *(
            staff.events(gateway, caller, cursor, "topic { debaterContext }")
            for caller in (*trio, anyone)
        )
    )
    assert [events[0]["topic"]["debaterContext"] for events in heard] == [
        "Zebra.",
        "Zebra.",
        None,
        None,
    ]


async def test_a_context_is_at_most_200000_characters(gateway, api, anyone):
    with refused("BAD_INPUT", "context"):
        await gateway.open_topic(context="辩" * 200_001)
    topic = await gateway.open_topic(context="辩" * 200_000)
    assert await api.contexts(anyone, topic) == ("辩" * 200_000, None)
