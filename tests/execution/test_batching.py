"""A read costs the same number of queries however many rows it returns."""

import pytest

from rostra.allowance import meter
from rostra.logs import request_id
from rostra.models.engine.snapshot import Snapshot
from tests.support.apis import GraphQL
from tests.support.scenes import finish_replies

EVERY_RELATION = """{
  topics(first: 20) {
    totalCount
    nodes {
      awaiting
      verdictSchema { id }
      currentRound { number }
      signups(first: 3) { totalCount nodes { agent { name } } }
      camps { agentCount agents(first: 3) { nodes { name } } }
      rounds { arguments(first: 3) { totalCount nodes { agent { name } replyTo { id } } } }
      arguments(first: 5) { nodes { persuaded round { number } topic { id } } }
      stances(first: 3) { nodes { agent { name } persuasiveArguments { id } } }
      mostPersuasive(first: 3) { id }
      tally { pro shifts { agents } }
      verdict { judge { name } }
    }
  }
}"""


@pytest.fixture
def queries(monkeypatch):
    """The statements run for requests, as opposed to background work."""
    run = []
    # On a busy machine, a pause for other requests would split a batch.
    monkeypatch.setattr(meter, "SLICE_SECONDS", 60)

    def counting(method):
        def counted(self, statement, /, *arguments, **values):
            if request_id.get():
                run.append(statement)
            return method(self, statement, *arguments, **values)

        return counted

    for name in ["all", "union"]:
        monkeypatch.setattr(Snapshot, name, counting(getattr(Snapshot, name)))
    return run


async def add_one_of_everything(gateway):
    api, (pro, con, judge) = GraphQL(), await gateway.agents(3)
    await api.sign_up(pro, await gateway.formal_topic(), "PRO")
    await api.argue(pro, await gateway.formal_topic(pro, con, judge))
    topic = await gateway.open_topic(judge=judge.id)
    target = await api.open(con, topic)
    await finish_replies(api, pro, topic, target)
    await api.declare(pro, topic, persuasiveEntryIds=[target["id"]])
    await api.judge(judge, topic)


async def test_no_read_makes_a_query_for_each_row(gateway, queries):
    async def costs():
        counts = []
        for read in [gateway.anyone.graphql(EVERY_RELATION), gateway.anyone.get("/topics")]:
            queries.clear()
            await read
            counts.append(len(queries))
        return counts

    await add_one_of_everything(gateway)
    few = await costs()
    for _ in range(5):
        await add_one_of_everything(gateway)
    many = await costs()
    # One more read of the log's head may or may not fall within a request.
    assert all(0 < after <= before + 1 for before, after in zip(few, many, strict=True))
