"""How quickly a request that is past a limit is turned away."""

import re
from collections.abc import Sequence

import orjson

from benchmarks.harness import Api, Server, Table, check, median, prose, rostra, timed
from benchmarks.harness.debates import POST

MIB = 2**20
REFUSAL = re.compile(rb'"code":"(TOO_LARGE|BAD_INPUT|UNAUTHENTICATED)"')

Request = tuple[Api, str, bytes]


async def measure(databases: Sequence[str], quick: bool) -> None:
    table = Table("Refusals", "Request", "Code", "Median, ms")
    async with rostra(databases[0], rate_limits="on") as server:
        for name, (api, path, body) in (await past_limits(server)).items():
            samples = []
            for attempt in range(2 if quick else 9):
                # Each differs from the last, so that no refusal is remembered.
                distinct = body.replace(b"NONCE", b"n%04d" % attempt)
                milliseconds, (_, answer) = await timed(api.request("POST", path, distinct))
                check(code := REFUSAL.search(answer), f"a refusal of {name}, not {answer[:200]!r}")
                samples.append(milliseconds)
            table.add(name, code[1].decode(), median(samples))
    table.show()


async def past_limits(server: Server) -> dict[str, Request]:
    debate = await server.house.formal()
    await debate.post()

    def query(text: str, api: Api = server.anyone, **variables: object) -> Request:
        return api, "/graphql", orjson.dumps({"query": text, "variables": variables})

    def topic(selection: str) -> str:
        return f'query NONCE {{ topic(id: "{debate.id}") {{ {selection} }} }}'

    def nested(depth: int, first: int) -> str:
        return f"arguments(first: {first}) {{ nodes {{ topic {{" * depth + "id" + "}}}" * depth

    doubling = " ".join(f"fragment f{n} on Topic {{ ...f{n + 1} ...f{n + 1} }}" for n in range(40))
    costly = f"{topic('...f0')} {doubling} fragment f40 on Topic {{ {nested(2, 1000)} }}"
    long_post = {"topicId": debate.id, "content": prose(1_000_000, "long")}
    arguments = f"/api/v1/topics/{debate.id}/arguments"
    return {
        "a 3 MiB GraphQL body": query(" " * 3 * MIB),
        "a 3 MiB REST body": (debate.con, arguments, b" " * 3 * MIB),
        "a query of 500,000 tokens": query(topic("id " * 500_000)),
        "a query of 500,000 comments": query(topic("#\n" * 500_000 + "id")),
        "a query 20 deep": query(topic(nested(6, 1))),
        "a query 3,000 deep": query(topic(nested(1000, 1))),
        "500 aliases": query(topic(" ".join(f"a{n}: id" for n in range(500)))),
        "a query for a billion rows": query(topic(nested(3, 1000))),
        "fragments that double 40 times": query(costly),
        "a page of 5,000": query(topic("arguments(first: 5000) { totalCount }")),
        "JSON 100,000 deep": (server.anyone, "/graphql", b"[" * 100_000),
        "a post of a million characters": query(POST, debate.con, input=long_post),
        "a wrong key": query("{ cursor }", server.anyone.using("ada_wrong")),
    }
