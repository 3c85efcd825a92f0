"""The executor, the cache and shared runs give what plain Strawberry execution gives."""

import asyncio
import gc
import json
import random

import pytest
from graphql import get_introspection_query
from sqlmodel import select
from strawberry.extensions import SchemaExtension
from strawberry.types.graphql import OperationType

from rostra.models.engine.statements import param, prepare
from rostra.models.tables import Event
from rostra.schema.execution.internals import GRAPH
from rostra.schema.root import schema
from tests.execution.selections import Selections, quoted
from tests.support import Refused, prose, staff

# After an error, graphql-core's own executor abandons the work it had begun beside it.
pytestmark = pytest.mark.filterwarnings("ignore:coroutine '.*never awaited")


@pytest.fixture(autouse=True)
async def abandoned_work_is_collected_here():
    """And only here: collected inside a named tuple's constructor, it raises a KeyError instead."""
    gc.disable()
    yield
    gc.collect()
    gc.enable()


VERDICT = {"decision": "pro", "confidence": 0.7, "key_reasoning": "Better evidence."}


class World:
    """A few topics of every kind, and random changes to them."""

    def __init__(self, gateway, chance):
        self.gateway, self.chance, self.arguments = gateway, chance, []

    async def build(self, changes=150):
        gateway = self.gateway
        self.agents = await gateway.agents(5)
        seats, invited = self.agents[:3], [agent.id for agent in self.agents[:3]]
        self.topics = [
            await gateway.formal_topic(*seats, rounds=2, metadata={"run": 1}, tags=["a"]),
            await gateway.formal_topic(*seats, rounds=3, sealedRounds=2, visibility="PRIVATE"),
            await gateway.formal_topic(),
            await gateway.open_topic(expectedOutcome="CON"),
            await gateway.open_topic(visibility="PRIVATE", moderation="MANUAL", invite=invited),
        ]
        guest = gateway.client((await staff.share(gateway.admin, self.topics[1]))["token"])
        self.callers = [gateway.anyone, gateway.admin, guest, await gateway.system(), *self.agents]
        for _ in range(changes):
            await self.change()

    async def change(self):
        pick, admin = self.chance.choice, self.gateway.admin
        agent, topic = pick(self.agents), pick(self.topics)
        some = {"id": pick(self.arguments or ["none"])}
        path = f"/topics/{topic}"

        async def post(**more):
            self.arguments.append(await agent.argue(topic, prose(), **more))

        changes = [
            *[lambda: post(camp=pick(["PRO", "CON"]))] * 4,
            *[lambda: post(camp=pick(["PRO", "CON"]), replyToId=some["id"])] * 12,
            lambda: agent.post(f"{path}/signups", willingCamps=[pick(["PRO", "JUDGE"])]),
            lambda: agent.post(f"{path}/verdict", value=VERDICT, rationale="Clear."),
            lambda: agent.post(f"{path}/final-stances", agentId=agent.id, finalStance="UNDECIDED"),
            *[lambda: staff.approve(admin, some)] * 3,
            lambda: staff.reject(admin, some),
            lambda: staff.set_visibility(admin, topic, pick(["PUBLIC", "PRIVATE"])),
            lambda: staff.invite(admin, topic, agent),
            lambda: staff.suspend(admin, agent, suspended=self.chance.random() < 0.2),
        ]
        try:
            await pick(changes)()
        except Refused as refusal:
            assert refusal.code != "INTERNAL"

    async def selections(self):
        agents = quoted(agent.id for agent in self.agents)
        return Selections(
            self.chance,
            {
                "id": ["$id", *quoted(self.topics)],
                "topicId": ["$id"],
                "argument.id": quoted(self.arguments),
                "agent.id": agents,
                "agentId": agents,
                "first": ["$few", "$few", 0, 2, 20, 20, -1],
                "after": quoted([await self.gateway.anyone.cursor()]) + ["null"] * 6 + ['"junk"'],
                "order": ["NEWEST", "OLDEST"],
                "passage.search": quoted(["the", "fares"]),
            },
        )


async def plainly(gateway, caller, query, variables, **options):
    async with await gateway.app.gateway.admit(caller.key, "") as visit:
        result = await schema.execute(query, variables, visit, **options)
    assert all(hasattr(e.original_error, "code") for e in result.errors or ()), result.errors
    return result


def assert_same(tuned, plain):
    assert json.dumps(tuned["data"]) == json.dumps(plain.data)  # the keys' order too
    # Which of several errors under one nulled place is reported is each executor's choice.
    assert bool(tuned.get("errors")) == bool(plain.errors)
    if len(tuned.get("errors", ())) == len(plain.errors or ()) == 1 and plain.data:
        assert tuned["errors"][0]["path"][0] == plain.errors[0].path[0]


@pytest.mark.parametrize("seed", range(2))
async def test_queries_between_writes(gateway, seed):
    chance = random.Random(seed)
    world = World(gateway, chance)
    await world.build()
    selections = await world.selections()
    asks = []
    for _ in range(25):
        query, caller = selections.query(), chance.choice(world.callers)
        for topic in chance.sample(world.topics, 3):
            variables = {"id": topic, "few": chance.choice([1, 15]), "yes": chance.random() < 0.5}
            asks.append((chance.choice([caller, caller, gateway.anyone]), query, variables))

    async def ask(caller, query, variables):
        body = {"query": query, "variables": variables}
        return (await caller.request("POST", "/graphql", json=body)).json()

    answered = 0
    for _ in range(40):
        start = chance.randrange(0, len(asks), 3)
        together = asks[start : start + 3]
        for _ in range(3):  # read, then repeated from the cache
            answers = await asyncio.gather(*(ask(*each) for each in together))
            for each, answer in zip(together, answers, strict=True):
                assert_same(answer, await plainly(gateway, *each))
                answered += "errors" not in answer
        for _ in range(chance.randint(0, 3)):
            await world.change()
    assert answered > 150


async def test_queries_under_an_extension(sqlite_gateway):
    chance = random.Random(2)
    world = World(sqlite_gateway, chance)
    await world.build(changes=60)
    selections = await world.selections()
    sqlite_gateway.app.gateway.extensions = [SchemaExtension]
    for _ in range(20):
        caller, query = chance.choice(world.callers), selections.query()
        variables = {"id": chance.choice(world.topics), "few": 2, "yes": True}
        body = {"query": query, "variables": variables}
        answer = (await caller.request("POST", "/graphql", json=body)).json()
        assert_same(answer, await plainly(sqlite_gateway, caller, query, variables))


async def test_subscriptions_of_many_callers(sqlite_gateway):
    gateway, chance = sqlite_gateway, random.Random(0)
    world, start = World(gateway, chance), await gateway.anyone.cursor()
    await world.build()
    last = await gateway.open_topic()
    at = prepare(select(Event).where(Event.position == param("position")))
    selections = await world.selections()
    selections.known = {"first": ["$few", 2], "search": quoted(["the"])}

    async def compare(caller, query, variables):
        async with caller.subscribe(query, **variables) as feed:
            while True:
                payload = json.loads(await feed.socket.recv())["payload"]
                shown = payload["data"]["events"]
                async with gateway.app.gateway.database.snapshot() as db:
                    event = await db.one(at, position=int(shown["cursor"][:12], 16))
                options = {
                    "root_value": event,
                    "allowed_operation_types": [OperationType.SUBSCRIPTION],
                }
                assert_same(payload, await plainly(gateway, caller, query, variables, **options))
                if shown["topicId"] == last:
                    return

    for more in ("", "topic { metadata audit { createdBy } }"):
        query = f"""subscription ($after: String, $few: Int!, $yes: Boolean!) {{
          events(after: $after) {{
            cursor topicId {more} ... on Event {selections.of(GRAPH.type_map["Event"], 1)}
            all: topic @skip(if: $yes) {{ arguments(first: $few) {{ nodes {{ id }} }} }}
          }} }}"""
        await asyncio.gather(
            *(
                compare(caller, query, {"after": start, "few": chance.randint(1, 2), "yes": False})
                for caller in world.callers[:6]
            )
        )


async def test_introspection(sqlite_gateway):
    query = get_introspection_query(specified_by_url=True, directive_is_repeatable=True)
    plain = await plainly(sqlite_gateway, sqlite_gateway.anyone, query, {})
    assert_same({"data": await sqlite_gateway.anyone.graphql(query)}, plain)


async def test_a_failure_nulls_the_nearest_nullable_place_and_says_where(sqlite_gateway):
    topic = await sqlite_gateway.open_topic()
    query = f"""{{ cursor
      topic(id: "{topic}") {{ rounds {{ arguments(first: -1) {{ totalCount }} }} }} }}"""
    answer = (await sqlite_gateway.anyone.request("POST", "/graphql", json={"query": query})).json()
    assert answer["data"] == {"cursor": await sqlite_gateway.anyone.cursor(), "topic": None}
    (error,) = answer["errors"]
    assert error["path"] == ["topic", "rounds", 0, "arguments"]
    assert error["locations"][0]["line"] == 2
    assert (error["extensions"]["code"], error["extensions"]["field"]) == ("BAD_INPUT", "first")
