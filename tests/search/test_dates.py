"""Lists filtered by date skip stretches of the log, and must lose nothing by it."""

import random
from datetime import datetime

from rostra.models.events import EventKind
from rostra.resolvers.search import spans
from tests.support.apis import GraphQL

ROWS = """query ($topics: TopicFilter, $verdicts: TopicFilter, $arguments: ArgumentFilter) {
  topics(filter: $topics) { totalCount nodes { id at: createdAt } }
  arguments(filter: $arguments) { totalCount nodes { id at: postedAt } }
  verdicts(filter: $verdicts) { totalCount nodes { id at: producedAt topic { createdAt } } }
}"""


async def test_dates_out_of_the_logs_order_are_all_found(gateway, clock):
    draw, api = random.Random(0), GraphQL()
    trio, times = await gateway.agents(3), []
    for number in range(16):
        clock.advance(days=draw.choice([1, 1, 1, -2]))
        times.append(clock.after(seconds=1))
        topic = await gateway.formal_topic(*trio, rounds=1, tags=["all"])
        for agent in trio[:2]:
            await api.argue(agent, topic)
        clock.advance(hours=draw.choice([1, 30]))
        await api.judge(trio[2], topic)
        if number < 14 and draw.random() < 0.7:
            await gateway.app.gateway.operate(lengthen_log)
    while await gateway.app.gateway.operate(spans.summarize):
        pass
    whole = await gateway.anyone.graphql(ROWS)
    assert [whole[name]["totalCount"] for name in whole] == [16, 32, 16]

    for _ in range(25):
        after, before, decided = (draw.choice([*times, *[None] * 8]) for _ in range(3))
        created = {"createdAfter": after, "createdBefore": before}
        found = await gateway.anyone.graphql(
            ROWS,
            topics=created | draw.choice([{}, {"tags": ["all"]}, {"search": "buses"}]),
            verdicts=created | {"decidedAfter": decided},
            arguments={"postedAfter": after, "postedBefore": before},
        )
        for name in whole:
            expected = [
                row
                for row in whole[name]["nodes"]
                if is_between(after, row.get("topic", {}).get("createdAt", row["at"]), before)
                and (name != "verdicts" or is_between(decided, row["at"], None))
            ]
            assert found[name] == {"totalCount": len(expected), "nodes": expected}


async def lengthen_log(ctx):
    """As other work would."""
    for _ in range(spans.SPAN // 2):
        ctx.emit(EventKind.TOPIC_TOUCHED)


def is_between(after, at, before):
    times = [datetime.fromisoformat(time) for time in (after, at, before) if time]
    return times == sorted(set(times))
