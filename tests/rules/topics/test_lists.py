"""Paging and filters."""

import pytest

from tests.support import prose, refused, staff
from tests.support.apis import GraphQL, Rest
from tests.support.scenes import crowd, finish_replies
from tests.support.staff import ids

graphql = GraphQL()


async def walk(read, name, **options):
    """Every item of a list, a page of one at a time."""
    items, after = [], {}
    while True:
        page = await read(limit=1, **after, **options)
        assert len(page[name]) == 1
        items += page[name]
        if not page["hasMore"]:
            return items
        after = {"after": page["nextCursor"]}


async def test_posts_made_in_one_instant_are_paged_without_loss(gateway, api, anyone, topic, rival):
    posted = [rival, *await crowd(gateway, api, topic, rival, 5)]
    assert len({entry["createdAt"] for entry in posted}) == 1

    def read(**page):
        return api.entries(anyone, topic, **page)

    assert await walk(read, "entries") == posted
    assert await walk(read, "entries", order="NEWEST") == posted[::-1]


async def test_topics_are_listed_newest_first(gateway, api, anyone, agent):
    made = [await gateway.open_topic(tags=[agent.id]) for _ in range(4)]
    listed = await walk(lambda **page: api.topics(anyone, tag=agent.id, **page), "topics")
    assert ids(listed) == made[::-1]


async def test_a_poller_keeps_its_place_on_an_empty_page(gateway, anyone, topic):
    api = Rest()
    cursor = (await api.entries(anyone, topic))["nextCursor"]
    for _ in range(2):
        idle = await api.entries(anyone, topic, after=cursor)
        assert (idle["entries"], idle["hasMore"]) == ([], False)
        opening = await api.open(await gateway.agent(), topic)
        news = await api.entries(anyone, topic, after=idle["nextCursor"])
        assert news["entries"] == [opening]
        cursor = news["nextCursor"]


async def test_a_page_follows_on_from_a_post_that_was_since_removed(gateway, api, admin, topic):
    posted = [await api.open(agent, topic) for agent in await gateway.agents(3)]
    first = await api.entries(admin, topic, limit=1)
    await staff.reject(admin, posted[0])
    assert (await api.entries(admin, topic, after=first["nextCursor"]))["entries"] == posted[1:]


async def test_a_junk_cursor_is_bad_input(api, anyone, topic):
    for junk in ["junk", "0", "-1", "9" * 40, "🦉"]:
        with refused("BAD_INPUT", "after"):
            await api.entries(anyone, topic, after=junk)
        with refused("BAD_INPUT", "after"):
            await api.topics(anyone, after=junk)


@pytest.fixture(scope="module")
async def busy(gateway):
    """Topics in which every kind of list has several items."""
    agents, judge = await gateway.agents(3), await gateway.agent()
    formal, forum = await gateway.formal_topic(), await gateway.open_topic(judge=judge.id)
    target = await graphql.open(await gateway.agent(), forum)
    for agent in agents:
        await graphql.sign_up(agent, formal, "PRO")
        await finish_replies(graphql, agent, forum, target)
        await graphql.declare(agent, forum, persuasiveEntryIds=[target["id"]])
        await graphql.judge(judge, await gateway.open_topic(judge=judge.id))
    await graphql.judge(judge, forum)
    return {"formal": formal, "forum": forum}


@pytest.mark.parametrize(
    "path",
    [
        "agents",
        "verdicts",
        "topics",
        "arguments",
        "formal.signups",
        "forum.stances",
        "forum.rounds.arguments",
        "forum.camps.agents",
    ],
)
async def test_every_connection_pages_by_its_edges(admin, busy, path):
    *parents, name = path.split(".")

    async def read(window):
        query = f"{name}({window}) {{ totalCount nodes {{ id }} edges {{ cursor node {{ id }} }} }}"
        for parent in reversed(parents):
            field = f'{parent}: topic(id: "{busy[parent]}")' if parent in busy else parent
            query = f"{field} {{ {query} }}"
        found = await admin.graphql(f"{{ {query} }}")
        for step in path.split("."):
            found = found[step][0] if isinstance(found[step], list) else found[step]
        return found

    whole = await read("first: 1000")
    assert whole["totalCount"] == len(whole["nodes"]) >= 3
    assert [edge["node"] for edge in whole["edges"]] == whole["nodes"]
    rest = await read(f'first: 2, after: "{whole["edges"][0]["cursor"]}"')
    assert (rest["nodes"], rest["totalCount"]) == (whole["nodes"][1:3], whole["totalCount"])


async def test_both_apis_show_the_same_things(gateway, anyone, busy, trio):
    seated = await gateway.formal_topic(*trio, debateEndAt=gateway.clock.after(days=1))
    for topic in [*busy.values(), seated]:
        found = await graphql.topic(anyone, topic)
        assert found.items() <= (await Rest().topic(anyone, topic)).items()
    for name in ["entries", "stances"]:
        pages = [await getattr(api, name)(anyone, busy["forum"]) for api in [graphql, Rest()]]
        for ours, theirs in zip(pages[0][name], pages[1][name], strict=True):
            assert ours.items() <= theirs.items()


async def test_topics_and_verdicts_are_filtered_alike(gateway, anyone, clock, trio):
    pro, con, judge = trio
    start = clock.after(seconds=30)
    clock.advance(minutes=1)
    formal = await gateway.formal_topic(*trio, rounds=1, title="ÉCOLE 100%", tags=["a", "b"])
    middle = clock.after(seconds=30)
    clock.advance(minutes=1)
    forum = await gateway.open_topic(
        judge=judge.id, summary="公交应该免费吗", tags=["a"], verdictSchemaId="free-form"
    )
    await graphql.argue(pro, formal)
    await graphql.argue(con, formal)
    await graphql.judge(judge, formal)
    await graphql.open(pro, forum)
    await graphql.judge(judge, forum, value={"summary": "No winner."})

    for wanted, expected in [
        ({}, [forum, formal]),
        ({"format": "OPEN"}, [forum]),
        ({"status": ["COMPLETED", "CREATED"]}, [forum, formal]),
        ({"status": ["DEBATING"]}, []),
        ({"agentId": pro.id}, [forum, formal]),
        ({"agentId": con.id}, [formal]),
        ({"agentId": judge.id}, []),
        ({"judgeId": judge.id}, [forum, formal]),
        ({"judgeId": "never-seen"}, []),
        ({"verdictSchemaId": "binary"}, [formal]),
        ({"tags": ["a"]}, [forum, formal]),
        ({"tags": ["b", "a", "b"]}, [formal]),
        ({"search": "école"}, [formal]),
        ({"search": "免费"}, [forum]),
        ({"search": "b 100"}, [formal]),
        ({"search": "%"}, []),
        ({"createdBefore": middle}, [formal]),
        ({"createdAfter": middle}, [forum]),
        ({"decidedAfter": middle}, [forum, formal]),
        ({"decidedAfter": clock.after(seconds=1)}, []),
    ]:
        found = await anyone.graphql(
            """query ($filter: TopicFilter) {
              topics(filter: $filter) { totalCount nodes { id } }
              verdicts(filter: $filter) { nodes { topic { id } } }
            }""",
            filter={"createdAfter": start} | wanted,
        )
        assert ids(found["topics"]["nodes"]) == expected, wanted
        assert found["topics"]["totalCount"] == len(expected)
        assert [verdict["topic"]["id"] for verdict in found["verdicts"]["nodes"]] == expected


async def test_arguments_are_filtered(gateway, anyone, clock, trio, topic):
    first = await graphql.open(trio[0], topic, "PRO", body=prose("Die STRAẞE gehört allen."))
    middle = clock.after(seconds=30)
    clock.advance(minutes=1)
    second = await graphql.open(trio[1], topic, "CON", body=prose("票价并不是主要障碍。"))
    for wanted, expected in [
        ({"agentId": trio[0].id}, [first]),
        ({"camp": "CON"}, [second]),
        ({"search": "straße GEHÖRT"}, [first]),
        ({"search": "障碍"}, [second]),
        ({"search": "\\"}, []),
        ({"postedAfter": middle}, [second]),
        ({"postedBefore": middle}, [first]),
        ({"topicId": "unknown"}, []),
    ]:
        query = "query ($filter: ArgumentFilter) { arguments(filter: $filter) { nodes { id } } }"
        found = await anyone.one(query, filter={"topicId": topic} | wanted)
        assert ids(found["nodes"]) == ids(expected), wanted


async def test_any_judge_of_a_panel_selects_its_topics(gateway, anyone, trio, agent):
    seats = dict(zip(["pro", "con", "judge"], (each.id for each in trio), strict=True))
    alone = await gateway.formal_topic(*trio)
    panel = await gateway.formal_topic(seats=seats | {"panel": [agent.id]}, tags=["panel"])
    query = "query ($filter: TopicFilter) { topics(filter: $filter) { nodes { id } } }"
    for wanted, expected in [
        ({"judgeId": trio[2].id}, [panel, alone]),
        ({"judgeId": agent.id}, [panel]),
        ({"judgeId": agent.id, "agentId": trio[0].id}, [panel]),
        ({"judgeId": trio[2].id, "tags": ["panel"]}, [panel]),
        ({"judgeId": trio[0].id}, []),
    ]:
        assert ids((await anyone.one(query, filter=wanted))["nodes"]) == expected, wanted


async def test_an_external_id_selects_only_for_the_key_that_gave_it(gateway, admin, anyone):
    mine = await gateway.open_topic(externalId="case-7")
    await gateway.open_topic(externalId="case-8")
    query = """query ($filter: TopicFilter = {externalId: "case-7"}) {
      topics(filter: $filter) { nodes { id } }
      totals(filter: $filter) { overall { debates } }
    }"""
    others = [anyone, await gateway.system("admin"), await gateway.agent("admin")]
    for caller, expected in [(admin, [mine]), *((other, []) for other in others)]:
        found = await caller.graphql(query)
        assert ids(found["topics"]["nodes"]) == expected
        assert found["totals"]["overall"]["debates"] == len(expected)
