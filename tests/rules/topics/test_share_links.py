"""A share link lets its holder read one private topic for a while."""

from datetime import datetime, timedelta

import pytest

from tests.support import refused, staff
from tests.support.apis import GraphQL
from tests.support.staff import ids

POSTS = "subscription ($t: ID, $a: String) { argumentPosted(topicId: $t, after: $a) { id } }"


@pytest.fixture
async def topic(gateway, agent):
    return await gateway.open_topic(visibility="PRIVATE", invite=[agent.id])


async def test_a_link_opens_its_own_topic_and_no_other(gateway, api, admin, topic):
    other = await gateway.open_topic(visibility="PRIVATE")
    visitor = gateway.client((await staff.share(admin, topic))["token"])
    viewer = await visitor.one("{ viewer { sharedTopicId scopes agent { id } } }")
    assert viewer == {"sharedTopicId": topic, "scopes": [], "agent": None}
    listed = ids((await api.topics(visitor))["topics"])
    assert topic in listed
    assert other not in listed
    with refused("NOT_FOUND"):
        await api.topic(visitor, other)


async def test_a_link_lasts_a_week_unless_told(gateway, api, admin, clock, topic):
    week, hour = await staff.share(admin, topic), await staff.share(admin, topic, hours=1)
    assert datetime.fromisoformat(week["link"]["expiresAt"]) == clock.now + timedelta(days=7)
    visitor = gateway.client(hour["token"])
    clock.advance(minutes=59)
    await api.topic(visitor, topic)
    clock.advance(minutes=1)
    with refused("UNAUTHENTICATED"):
        await api.topic(visitor, topic)
    for hours in [0, -1, 2**31 - 1]:
        with refused("BAD_INPUT", "hours"):
            await staff.share(admin, topic, hours=hours)


@pytest.mark.parametrize("end", ["revoked", "expired"])
async def test_a_stream_ends_with_its_link(gateway, admin, agent, topic, end):
    link = await staff.share(admin, topic, hours=1)
    visitor = gateway.client(link["token"])
    async with visitor.subscribe(POSTS, t=topic, a=await visitor.cursor()) as feed:
        opening = await GraphQL().open(agent, topic)
        assert await feed.next() == {"id": opening["id"]}
        await (staff.unshare(admin, link) if end == "revoked" else gateway.wait(hours=1))
        with refused("UNAUTHENTICATED"):
            await feed.next()
    with refused("UNAUTHENTICATED"):
        await visitor.get(f"/topics/{topic}")


async def test_only_staff_list_a_topics_links(gateway, admin, agent, topic):
    link = await staff.share(admin, topic)
    await staff.unshare(admin, link)
    (listed,) = (await staff.read(admin, topic, "shareLinks { id revokedAt }"))["shareLinks"]
    assert listed["id"] == link["link"]["id"]
    assert listed["revokedAt"]
    assert not (await staff.read(agent, topic, "shareLinks { id }"))["shareLinks"]
