"""Only those who could see a topic hear of its deletion, and nobody hears of it again."""

from tests.support import prose, refused, staff, until
from tests.support.streams import EVENTS, POSTS, subscribe, subscribers_are


async def test_its_followers_hear_of_it_and_end(gateway, stack):
    pro, con, judge, stranger = await gateway.agents(4)
    topic = await gateway.formal_topic(pro, con, judge, visibility="PRIVATE")
    guest = gateway.client((await staff.share(gateway.admin, topic))["token"])
    before = await gateway.anyone.cursor()
    await pro.argue(topic, prose())

    async def follow(caller, query=EVENTS, **variables):
        return await stack.enter_async_context(subscribe(caller, query, topicId=topic, **variables))

    followers = [await follow(caller) for caller in (judge, guest, gateway.admin)]
    of_posts = await follow(judge, POSTS)
    await until(subscribers_are(gateway, 4))
    await staff.delete(gateway.admin, topic)

    for stream in [*followers, await follow(con, after=before)]:
        deletion = await stream.next()
        assert deletion["__typename"] == "TopicDeleted"
        with refused("NOT_FOUND", "deleted"):
            await stream.next()
    for stream in (of_posts, await follow(con), await follow(con, after=deletion["cursor"])):
        with refused("NOT_FOUND", "deleted"):
            await stream.next()
    with refused("NOT_FOUND", "No such topic"):
        await (await follow(stranger, after=before)).next()


async def test_a_replay_has_only_what_tells_each_caller_that_it_is_gone(gateway):
    pro, con, judge, stranger = await gateway.agents(4)
    admin, owner = gateway.admin, await gateway.confined()
    before = await gateway.anyone.cursor()
    public, hidden = [await gateway.formal_topic(pro, con, judge) for _ in range(2)]
    gateway.admin = owner
    private = await gateway.open_topic(visibility="PRIVATE")
    gateway.admin = admin
    await pro.argue(public, prose())
    inside = await gateway.anyone.cursor()
    await staff.set_visibility(admin, hidden, "PRIVATE")
    for topic in (public, hidden, private):
        await staff.delete(admin, topic)

    gone, went_private = "TopicDeleted", ("VisibilityChanged", hidden)
    for caller, expected in {
        admin: [(gone, public), (gone, hidden), (gone, private)],
        judge: [(gone, public), (gone, hidden)],
        owner: [went_private, (gone, public), (gone, private)],
        stranger: [went_private, (gone, public)],
        gateway.anyone: [went_private, (gone, public)],
    }.items():
        for after in (before, inside):
            heard = await staff.events(gateway, caller, after, "topic { id }")
            of_these = [e for e in heard if e["topicId"] in (public, hidden, private)]
            assert [(event["type"], event["topicId"]) for event in of_these] == expected
            assert not any(event["topic"] for event in of_these)


async def test_an_outsiders_replay_does_not_show_that_a_private_topic_was_deleted(gateway):
    topic = await gateway.open_topic()
    before = await gateway.anyone.cursor()
    await staff.set_visibility(gateway.admin, topic, "PRIVATE")

    async def replayed():
        heard = await staff.events(gateway, gateway.anyone, before, "cursor at topic { id }")
        return [event for event in heard if event["topicId"] == topic]

    while_private = await replayed()
    await staff.delete(gateway.admin, topic)
    assert staff.types(while_private) == ["VisibilityChanged"]
    assert await replayed() == while_private
