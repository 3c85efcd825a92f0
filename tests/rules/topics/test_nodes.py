"""Relay's `node` and page info."""

from tests.support import staff
from tests.support.apis import GraphQL
from tests.support.scenes import crowd, finish_replies


async def test_node_finds_each_kind_under_the_usual_access(gateway, admin, anyone, trio):
    api = GraphQL()
    agent, other, judge = trio
    topic = await gateway.open_topic(
        visibility="PRIVATE", invite=[agent.id, other.id], judge=judge.id
    )
    opening, *_ = await finish_replies(api, agent, topic, await api.open(other, topic))
    found = {
        "Topic": topic,
        "Round": (await staff.read(admin, topic, "rounds { id }"))["rounds"][0]["id"],
        "Argument": opening["id"],
        "Stance": (await api.declare(agent, topic))["id"],
        "Verdict": (await api.judge(judge, topic))["id"],
    }
    for kind, id in found.items():
        assert await staff.node(other, id) == {"type": kind, "id": id}
        assert await staff.node(anyone, id) is None
    await staff.reject(admin, opening)
    assert [bool(await staff.node(caller, opening["id"])) for caller in (agent, admin, other)] == [
        True,
        True,
        False,
    ]
    assert await staff.node(admin, "junk") is None


async def test_page_info_is_whole(gateway, api, anyone, topic, rival):
    await crowd(gateway, api, topic, rival, 2)

    async def page(window):
        selection = (
            "edges { cursor } pageInfo { hasPreviousPage hasNextPage startCursor endCursor }"
        )
        found = (await staff.read(anyone, topic, f"arguments({window}) {{ {selection} }}"))[
            "arguments"
        ]
        return [edge["cursor"] for edge in found["edges"]], tuple(found["pageInfo"].values())

    (a, b), info = await page("first: 2")
    assert info == (False, True, a, b)
    (c,), info = await page(f'after: "{b}"')
    assert info == (True, False, c, c)
    assert await page(f'after: "{c}"') == ([], (True, False, None, None))
