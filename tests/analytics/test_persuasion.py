from types import SimpleNamespace

import pytest

from tests.analytics.scenes import reconsider, take_stance
from tests.support import prose, staff

PERSUASION = """query ($filter: TopicFilter) { persuasion(filter: $filter) {
  topics participants shifts { from to agents } changed { count sample }
  topArguments { argument { id } credits conversions }
  topAgents { agent { id } credits conversions }
} }"""
HISTORY = """query ($agent: ID!, $filter: TopicFilter, $after: String) {
  stanceHistory(agentId: $agent, filter: $filter, first: 2, after: $after) {
    nodes { id } totalCount pageInfo { endCursor }
  }
}"""


def rows(items):
    """Each item's values, with an object standing as its id."""
    return [tuple(v["id"] if isinstance(v, dict) else v for v in item.values()) for item in items]


@pytest.fixture
async def scene(gateway):
    """In public Ann comes round and Bob holds, then wavers. In private Ann holds."""
    orator, rival, ann, bob = await gateway.agents(4)
    public = await gateway.open_topic(tags=["buses"])
    private = await gateway.open_topic(visibility="PRIVATE", invite=[orator.id, ann.id])
    await gateway.formal_topic()
    strong = await orator.argue(public, prose(), camp="PRO")
    weak = await rival.argue(public, prose(), camp="CON")
    secret = await orator.argue(private, prose(), camp="PRO")
    came_round = await take_stance(ann, public, "CON", "PRO", [strong])
    await take_stance(bob, public, "PRO", "PRO", [strong, weak])
    held = await take_stance(ann, private, "PRO", "PRO", [secret])
    await gateway.wait(days=7)
    wavered = await reconsider(bob, public, "UNDECIDED", [weak])
    stayed = await reconsider(ann, public, "PRO", [strong])
    return SimpleNamespace(**locals())


async def test_shifts_and_credits_count_each_agent_once_in_a_topic(gateway, scene):
    found = await gateway.anyone.one(PERSUASION)
    assert (found["topics"], found["participants"]) == (1, 2)
    assert found["changed"] == {"count": 2, "sample": 2}
    assert rows(found["shifts"]) == [("PRO", "UNDECIDED", 1), ("CON", "PRO", 1)]
    assert rows(found["topArguments"]) == [(scene.strong, 2, 1), (scene.weak, 1, 1)]
    assert rows(found["topAgents"]) == [(scene.orator.id, 2, 1), (scene.rival.id, 1, 1)]

    everything = await gateway.admin.one(PERSUASION)
    assert (everything["topics"], everything["changed"]) == (2, {"count": 2, "sample": 3})
    assert rows(everything["topAgents"])[0] == (scene.orator.id, 3, 1)
    assert await scene.ann.one(PERSUASION) == everything
    assert await gateway.admin.one(PERSUASION, filter={"tags": ["buses"]}) == found
    nothing = await gateway.admin.one(PERSUASION, filter={"format": "FORMAL"})
    assert (nothing["topics"], nothing["changed"], nothing["topArguments"]) == (0, None, [])


async def test_what_is_taken_down_stops_counting(gateway, scene):
    await staff.reject(gateway.admin, {"id": scene.strong})
    await staff.reject(gateway.admin, {"id": scene.wavered})
    found = await gateway.anyone.one(PERSUASION)
    assert rows(found["shifts"]) == [("PRO", "PRO", 1), ("CON", "PRO", 1)]
    assert rows(found["topArguments"]) == [(scene.weak, 1, 0)]
    assert (await gateway.admin.one(HISTORY, agent=scene.bob.id))["totalCount"] == 1


async def test_an_agents_stances_are_listed_newest_first(gateway, scene):
    page = await gateway.admin.one(HISTORY, agent=scene.ann.id)
    rest = await gateway.admin.one(HISTORY, agent=scene.ann.id, after=page["pageInfo"]["endCursor"])
    assert staff.ids(page["nodes"] + rest["nodes"]) == [scene.stayed, scene.held, scene.came_round]
    for caller, narrowed in ((gateway.anyone, None), (gateway.admin, {"tags": ["buses"]})):
        seen = await caller.one(HISTORY, agent=scene.ann.id, filter=narrowed)
        assert staff.ids(seen["nodes"]) == [scene.stayed, scene.came_round]
        assert seen["totalCount"] == 2
