"""Subscribers who share a step, and its fields, get what the executor gives each alone."""

import json
import random

from rostra.schema.execution.internals import GRAPH
from rostra.schema.views.assembled import AssembledView
from tests.execution.selections import Selections
from tests.support import prose, staff, until
from tests.support.streams import feed, subscribe, subscribers_are

VERDICT = {"decision": "pro", "confidence": 0.8, "key_reasoning": "The trials agree."}


class Unpaged(Selections):
    """Fields with arguments are left to the executor, which has a test of its own."""

    def field(self, name, field, depth):
        return "" if field.args else super().field(name, field, depth)


async def results(socket, queries, after, last_topic):
    """Every query's results, as text so that the keys' order counts too."""
    for id, query in enumerate(queries):
        payload = {"query": query, "variables": {"after": after, "yes": id % 2 == 0}}
        await socket.send(json.dumps({"type": "subscribe", "id": str(id), "payload": payload}))
    found, running = [[] for _ in queries], len(queries)
    while running:
        if (message := json.loads(await socket.recv()))["type"] != "ping":
            assert message["type"] == "next", message
            found[int(message["id"])].append(json.dumps(message["payload"]))
            running -= last_topic in json.dumps(message["payload"]["data"]["events"]["topicId"])
    return found


async def test_random_selections_give_the_executors_results(sqlite_gateway, monkeypatch):
    gateway, assemble, assembled = sqlite_gateway, AssembledView.of, []

    def unless_whole(operation, feed):
        if "# whole" not in operation.prepared.identity[0]:
            assembled.append(assemble(operation, feed))
            return assembled[-1]

    monkeypatch.setattr(AssembledView, "of", unless_whole)
    monkeypatch.delattr(AssembledView, "fallback")  # which would hide its faults
    pro, con, judge = await gateway.agents(3)
    after = await gateway.anyone.cursor()
    formal = await gateway.formal_topic(
        pro, con, judge, rounds=1, debaterContext="Notes", metadata={"run": 1}, visibility="PRIVATE"
    )
    for speaker in (pro, con):
        await speaker.argue(formal, prose())
    await judge.post(f"/topics/{formal}/verdict", value=VERDICT, rationale=prose())
    topic = await gateway.open_topic(metadata={"run": 2})
    sources = [{"label": "A trial", "url": "https://example.org"}]
    opening = await pro.argue(topic, prose(), camp="PRO", sources=sources)
    await con.argue(topic, prose(), camp="CON")
    await con.argue(topic, prose(), camp="CON", replyToId=opening)
    await staff.set_visibility(gateway.admin, await gateway.open_topic(), "PRIVATE")
    last = await gateway.open_topic()

    selections = Unpaged(random.Random(1), {})
    kinds = ["ArgumentPosted", "RoundClosed", "CampsAllocated", "VerdictDelivered", "BallotCast"]

    def query():
        chosen = selections.chance.sample(kinds, 2)
        parts = [f"... on {kind} {selections.of(GRAPH.type_map[kind], 2)}" for kind in chosen]
        return (
            "subscription ($after: String, $yes: Boolean!) { events(after: $after) "
            f"{{ topicId cursor @skip(if: $yes) {' '.join(parts)} }} }}"
        )

    queries = [query() for _ in range(25)]
    for caller in (gateway.admin, pro, gateway.anyone):
        both = []
        for mark in ("", "# whole"):
            async with caller.socket() as socket:
                init = {"type": "connection_init", "payload": caller.headers}
                await socket.send(json.dumps(init))
                await socket.recv()
                both.append(await results(socket, [each + mark for each in queries], after, last))
        assert both[0] == both[1]
    assert {view.is_personal for view in assembled if view} == {True, False}


async def test_one_live_step_gives_each_key_its_own_fields(gateway, stack):
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, debaterContext="Notes", metadata={"a": 1})
    expected = {
        gateway.admin: {"debaterContext": "Notes", "metadata": {"a": 1}},
        gateway.anyone: {"debaterContext": None, "metadata": None},
        con: {"debaterContext": "Notes", "metadata": None},
        judge: {"debaterContext": None, "metadata": None},
        await gateway.confined(): {"debaterContext": None, "metadata": None},
    }
    query = feed("argumentPosted", "topic { debaterContext metadata }")
    streams = [await stack.enter_async_context(subscribe(each, query)) for each in expected]
    await until(subscribers_are(gateway, len(expected)))
    await pro.argue(topic, prose())
    assert [(await stream.next())["topic"] for stream in streams] == list(expected.values())
