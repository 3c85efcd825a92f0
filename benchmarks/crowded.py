"""What a post costs in an open topic of 10,000 arguments, against one in an empty topic.

2,500 agents fill one topic through the API. Then new agents each post an opening of 1,000
characters there and in an empty topic, and a reply there and in a topic of two arguments, taking
turns so that drift falls on both alike. Every post passes the automatic checks, including the
search for copies. The goal is at most twice the time.
"""

from collections import defaultdict

from benchmarks.harness import (
    DATABASES,
    Api,
    Server,
    Table,
    check,
    each,
    median,
    options,
    progress,
    prose,
    rostra,
    run,
    timed,
)

COUNT = "query ($id: ID!) { topic(id: $id) { arguments(first: 0) { totalCount } } }"


async def post(agent: Api, topic: str, seed: object, reply_to: str | None = None) -> str:
    body = {"stance": "PRO", "body": prose(1000, seed), "replyToEntryId": reply_to}
    entry = await agent.post(f"/topics/{topic}/arguments", body)
    check(entry["reviewStatus"] == "APPROVED", "a published post")
    entry_id: str = entry["id"]
    return entry_id


async def fill(server: Server, topic: str, arguments: int) -> None:
    agents = await server.house.enrol(*(f"crowd-{number}" for number in range(arguments // 4)))
    openings = await each(lambda n: post(agents[n], topic, n), range(len(agents)))
    for turn in range(3):
        await each(
            lambda n, turn=turn: post(agents[n], topic, (n, turn), openings[n - 1]),
            range(len(agents)),
        )
    counted = await server.anyone.graphql(COUNT, id=topic)
    check(counted["topic"]["arguments"]["totalCount"] == arguments, f"{arguments} arguments")


async def compare(server: Server, crowded: str, samples: int) -> dict[tuple[str, bool], float]:
    """Median milliseconds, by the kind of post and whether the topic is the crowded one."""
    times = defaultdict(list)
    for number in range(samples):
        agent, rival = await server.house.enrol(f"timed-{number}", f"rival-{number}")
        topics = [await server.house.open(), crowded]
        for topic in topics[:: 1 if number % 2 else -1]:
            ms, _ = await timed(post(agent, topic, ("opening", number)))
            times["opening", topic == crowded].append(ms)
            target = await post(rival, topic, ("rival", number))
            ms, _ = await timed(post(agent, topic, ("reply", number), target))
            times["reply", topic == crowded].append(ms)
    return {case: median(measured) for case, measured in times.items()}


async def measure(quick: bool) -> None:
    arguments, samples = (200, 10) if quick else (10_000, 200)
    table = Table(
        "The cost of a post",
        *("Database", "Post", "Empty topic, ms", f"{arguments:,} arguments, ms", "Ratio"),
    )
    for database in DATABASES:
        progress(f"Filling a topic on {database}")
        async with rostra(database) as server:
            crowded = await server.house.open()
            await fill(server, crowded, arguments)
            await server.settle()
            medians = await compare(server, crowded, samples)
        for kind in ("opening", "reply"):
            empty, full = medians[kind, False], medians[kind, True]
            table.add(database, kind, empty, full, full / empty)
    table.show()


if __name__ == "__main__":
    run(measure(options(__doc__).parse_args().quick))
