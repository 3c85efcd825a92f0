"""With a schema extension, every operation runs on Strawberry's executor and means the same."""

import pytest
from strawberry.extensions import MaskErrors, QueryDepthLimiter, SchemaExtension

from rostra.schema.execution import runs
from tests.rules.debate.test_tasks import heard, parked
from tests.support import prose, refused


async def test_an_extension_sees_every_operation_and_can_add_to_its_result(sqlite_gateway):
    gateway, seen = sqlite_gateway, []

    class Noting(SchemaExtension):
        def on_execute(self):
            seen.append(self.execution_context.operation_type.value)
            yield

        def get_results(self):
            return {"seen": len(seen)}

    gateway.app.gateway.extensions = [Noting]
    start, topic = await gateway.anyone.cursor(), await gateway.open_topic()
    body = {"query": f'{{ topic(id: "{topic}") {{ id }} }}'}
    answers = [(await gateway.anyone.request("POST", "/graphql", json=body)).json() for _ in "ab"]
    assert [answer["extensions"] for answer in answers] == [{"seen": 3}, {"seen": 4}]
    query = "subscription ($after: String) { events(after: $after) { topicId } }"
    async with gateway.anyone.subscribe(query, after=start) as feed:
        assert await feed.next() == {"topicId": topic}
    assert seen[:5] == ["query", "mutation", "query", "query", "subscription"]


async def test_strawberrys_own_extensions_refuse_with_a_code(sqlite_gateway):
    sqlite_gateway.app.gateway.extensions = [lambda: QueryDepthLimiter(max_depth=1)]
    with refused("BAD_INPUT", "depth"):
        await sqlite_gateway.anyone.graphql("{ topics { nodes { rounds { id } } } }")
    sqlite_gateway.app.gateway.extensions = [MaskErrors]
    with refused("INTERNAL", "Unexpected error."):
        await sqlite_gateway.anyone.graphql("{ topics(first: -1) { totalCount } }")


async def test_both_executors_give_the_same_errors(sqlite_gateway):
    gateway = sqlite_gateway
    topic, agent = await gateway.open_topic(), await gateway.agent()
    post = 'mutation { postArgument(input: {topicId: "%s", camp: PRO, content: "%s"}) { id } }'
    asks = [
        (gateway.anyone, post % (topic, prose())),
        (gateway.admin, post % (topic, prose())),
        (agent, post % ("unknown", prose())),
        (agent, post % (topic, "x" * 200)),
        (agent, post % (topic, "")),
        (agent, "{ reviewQueue { __typename } }"),
        (agent, f'{{ cursor topic(id: "{topic}") {{ arguments(first: -1) {{ totalCount }} }} }}'),
        (agent, "query ($n: Int = 1) { topics(first: $n) { totalCount } }"),
        (agent, "{ unknown }"),
    ]

    async def answers():
        bodies = [(who, {"query": query, "variables": {"n": None}}) for who, query in asks]
        got = [await who.request("POST", "/graphql", json=body) for who, body in bodies]
        for answer in (parsed := [each.json() for each in got]):
            answer["errors"][0].pop("locations", None)
        return [each.status_code for each in got], parsed

    own = await answers()
    gateway.app.gateway.extensions = [SchemaExtension]
    assert await answers() == own


@pytest.mark.parametrize("limit", ["MAX_OBJECTS", "MAX_CHARACTERS"])
async def test_an_answer_has_the_same_limits(sqlite_gateway, monkeypatch, limit):
    for _ in range(4):
        await sqlite_gateway.open_topic()
    sqlite_gateway.app.gateway.extensions = [SchemaExtension]
    monkeypatch.setattr(runs, limit, 4)
    with refused("TOO_LARGE", "limit of 4 "):
        await sqlite_gateway.anyone.graphql("{ topics { nodes { title } } }")


async def test_fields_beside_a_wait_are_read_after_it(sqlite_gateway, executor):
    gateway = executor(sqlite_gateway)
    agent = await gateway.agent()
    query = "{ topics { totalCount } tasks(waitSeconds: 60) { action } }"
    waiting = await parked(gateway, agent.graphql(query))
    await gateway.open_topic(invite=[agent.id])
    assert await heard(waiting) == {"topics": {"totalCount": 1}, "tasks": [{"action": "OPENING"}]}
