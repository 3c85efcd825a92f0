"""Changing a topic, creating one twice, and deleting one."""

import asyncio
from datetime import datetime, timedelta
from uuid import uuid4

from tests.support import refused, staff
from tests.support.scenes import argue_round, tasks_of
from tests.support.staff import ids


async def test_only_the_fields_given_change_and_null_clears(gateway, admin, anyone, trio):
    topic = await gateway.formal_topic(
        *trio, proClaim="Free.", conClaim="Fares.", context="Map.", tags=["a"], metadata={"run": 1}
    )
    cursor, word = await anyone.cursor(), f"w{uuid4().hex}"
    shown = "title summary proClaim conClaim context debaterContext tags metadata expectedOutcome"
    changes = {
        "title": word,
        "proClaim": None,
        "debaterContext": "Ledger.",
        "tags": [word],
        "metadata": None,
        "expectedOutcome": "CON",
    }
    before = await staff.read(admin, topic, shown)
    assert await staff.update(admin, topic, shown, **changes) == before | changes
    await staff.update(admin, topic, **changes)
    assert staff.types(await staff.events(gateway, anyone, cursor)) == ["TopicUpdated"]
    for where in ({"tag": word}, {"search": word}):
        assert ids((await anyone.get("/topics", **where))["topics"]) == [topic]
    assert topic not in ids((await anyone.get("/topics", tag="a"))["topics"])
    for name in ("title", "summary"):
        with refused("BAD_INPUT", name):
            await staff.update(admin, topic, **{name: None})


async def test_of_two_edits_from_one_reading_only_one_is_taken(gateway, api, admin, trio):
    topic, other = await gateway.formal_topic(*trio), await gateway.open_topic()
    seen = await admin.cursor()
    await api.argue(trio[0], topic)
    await staff.update(admin, other, title="Elsewhere")
    edits = (staff.update(admin, topic, "title", seen, title=title) for title in ("One", "Two"))
    results = await asyncio.gather(*edits, return_exceptions=True)
    stored = await staff.read(admin, topic, "title")
    assert [result.code for result in results if result != stored] == ["CONFLICT"]
    assert await staff.update(admin, topic, "title", await admin.cursor(), title="Three") != stored
    with refused("BAD_INPUT", "fromCursor"):
        await staff.update(admin, topic, since="yesterday", title="Four")


async def test_metadata_changes_from_a_number_to_a_boolean(gateway, admin):
    topic = await gateway.open_topic(metadata={"checked": 1})
    await staff.update(admin, topic, metadata={"checked": True})
    assert (await staff.read(admin, topic, "metadata"))["metadata"]["checked"] is True


async def test_readers_see_that_the_wording_changed_after_the_first_post(
    gateway, api, admin, trio, clock
):
    topic = await gateway.formal_topic(*trio, sealedRounds=1)

    async def edited_after(**changes):
        clock.advance(minutes=1)
        edited = (await staff.update(admin, topic, "editedAt", **changes))["editedAt"]
        return edited and datetime.fromisoformat(edited)

    assert await edited_after(title="First") is None
    await api.argue(trio[0], topic)
    assert await edited_after(title="Second") is None  # or it would show that a post is sealed
    during = clock.now
    await api.argue(trio[1], topic)
    assert await edited_after(tags=["only a label"]) == during
    assert await edited_after(context="New material.") == clock.now


async def test_the_rounds_that_remain_share_the_time_left(gateway, api, admin, trio, clock):
    topic = await gateway.formal_topic(*trio, rounds=4, debateEndAt=clock.after(hours=4))
    await gateway.wait(minutes=90)
    start = clock.now
    await staff.update(admin, topic, debateEndAt=clock.after(hours=6))
    await argue_round(api, topic, *trio[:2])
    await gateway.wait(hours=4)
    rounds = (await staff.read(admin, topic, "rounds { deadline }"))["rounds"]
    hours = [(datetime.fromisoformat(r["deadline"]) - start) / timedelta(hours=1) for r in rounds]
    assert hours == [-0.5, 2, 4, 6]

    await staff.update(admin, topic, debateEndAt=None)
    await gateway.wait(days=9)
    assert (await api.topic(admin, topic))["currentRound"] == 3


async def test_a_time_moves_only_from_the_future_to_the_future(gateway, api, admin, clock, topic):
    formal = await gateway.formal_topic()
    opened = (await api.topic(admin, formal))["signupOpenAt"]
    later = {"signupCloseAt": clock.after(hours=2), "debateStartAt": clock.after(hours=3)}
    for code, field, time in [
        ("CONFLICT", "signupOpenAt", clock.after(minutes=5)),
        ("BAD_INPUT", "signupCloseAt", clock.after(minutes=-5)),
        ("BAD_INPUT", "signupCloseAt", clock.after(hours=2)),
        ("BAD_INPUT", "debateEndAt", None),
    ]:
        with refused(code, field):
            await staff.update(admin, formal, **{field: time})
    with refused("CONFLICT"):
        await staff.update(admin, topic, debateEndAt=clock.after(hours=1))
    await staff.update(admin, formal, signupOpenAt=opened, **later)
    await gateway.wait(minutes=119)
    assert (await api.topic(admin, formal))["status"] == "SIGNUP_OPEN"
    await gateway.wait(minutes=1)
    assert (await api.topic(admin, formal))["status"] == "CANCELLED"
    await staff.update(admin, formal, title="Mended after its end")


async def test_a_moved_start_is_when_a_seated_debate_starts(gateway, api, admin, trio, clock):
    topic = await gateway.formal_topic(*trio, debateStartAt=clock.after(hours=5))
    await staff.update(admin, topic, debateStartAt=clock.after(minutes=1))
    await gateway.wait(minutes=1)
    assert (await api.topic(admin, topic))["currentRound"] == 0


async def test_a_topic_may_hold_no_key(gateway, admin, agent, topic):
    for field in (
        "title",
        "summary",
        "proClaim",
        "conClaim",
        "context",
        "debaterContext",
        "tags",
        "metadata",
    ):
        leak = {field: [agent.key] if field in ("tags", "metadata") else f"Use {agent.key}"}
        with refused("NEEDS_REVISION", field):
            await gateway.formal_topic(**leak)
        if field != "debaterContext":
            with refused("NEEDS_REVISION", field):
                await staff.update(admin, topic, **leak)
    with refused("NEEDS_REVISION", "reason"):
        await staff.cancel(admin, topic, agent.key)


async def test_an_external_id_makes_one_topic_for_each_key(gateway, anyone, clock):
    mine, theirs = await gateway.system("organize"), await gateway.system("organize")
    asked = {"externalId": "job-1", "debateEndAt": clock.after(hours=5)}
    (topic,) = set(
        await asyncio.gather(*(gateway.formal_topic(by=mine, **asked) for _ in range(4)))
    )
    await gateway.wait(hours=6)
    mine, cursor = await gateway.system("organize", name=mine.id), await anyone.cursor()
    assert await gateway.formal_topic(by=mine, title="Another", **asked) == topic
    assert await anyone.cursor() == cursor
    other = await gateway.open_topic(by=theirs, externalId="job-1")
    for caller, found in [(mine, [topic]), (theirs, [other]), (anyone, []), (gateway.admin, [])]:
        assert ids((await caller.get("/topics", externalId="job-1"))["topics"]) == found
        shown = (await staff.read(caller, topic, "externalId"))["externalId"]
        assert shown == ("job-1" if caller is mine else None)


async def test_a_deleted_topic_is_unknown_and_only_its_readers_hear_of_it(
    gateway, api, admin, anyone, agent, trio
):
    cursor = await anyone.cursor()
    topic = await gateway.formal_topic(*trio, visibility="PRIVATE", context="Map.", tags=["a"])
    link = await staff.share(admin, topic)
    retrying = trio[0].with_headers({"Idempotency-Key": str(uuid4())})
    entry = await api.argue(retrying, topic, body="Once.")
    place = (await staff.read_argument(admin, entry, "cursor"))["cursor"]
    deleting = admin.with_headers({"Idempotency-Key": str(uuid4())})
    assert [await staff.delete(deleting, topic) for _ in range(2)] == [topic, topic]

    for attempt in (
        api.topic(admin, topic),
        api.argue(retrying, topic, body="Once."),
        staff.delete(admin, topic),
    ):
        with refused("NOT_FOUND"):
            await attempt
    with refused("UNAUTHENTICATED"):
        await gateway.client(link["token"]).cursor()
    assert await staff.node(admin, entry["id"]) is None
    assert await tasks_of(trio[1]) == []
    await admin.one(
        "query ($after: String) { arguments(after: $after) { totalCount } }", after=place
    )
    for caller in (admin, trio[2], agent, anyone):
        heard = [
            e["type"] for e in await staff.events(gateway, caller, cursor) if e["topicId"] == topic
        ]
        assert heard == (["TopicDeleted"] if caller in (admin, trio[2]) else [])


async def test_rest_lists_take_the_whole_filter_and_times_as_people_type_them(
    gateway, anyone, clock
):
    tag = str(uuid4())
    topic = await gateway.open_topic(tags=[tag])
    east = (clock.now + timedelta(hours=8)).replace(tzinfo=None)
    second = timedelta(seconds=1)
    for query, found in {
        "search=zzzz": [],
        f"createdAfter={clock.now - timedelta(days=1):%Y-%m-%d}": [topic],
        f"createdAfter={clock.now + timedelta(days=1):%Y-%m-%d}": [],
        f"createdAfter={(east - second).isoformat()}+08:00": [topic],
        f"createdAfter={(east + second).isoformat(timespec='seconds')}+0800": [],
        "decidedAfter=2020-01-31": [],
    }.items():
        answer = await anyone.request("GET", f"/api/v1/topics?tag={tag}&{query}")
        assert ids(answer.json()["topics"]) == found, query
    with refused("BAD_INPUT", "createdAfter", "offset"):
        await anyone.get("/topics", createdAfter="2020-01-31 09:00")
