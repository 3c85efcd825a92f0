"""The loads, each as the requests that one caller keeps in flight.

They are sent by a process of their own, so that making them does not delay the bystander's clock.
"""

import asyncio
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import count
from typing import NamedTuple
from urllib.parse import urlsplit

import orjson

from tests.mcp.calling import message

_serial = count()


class Given(NamedTuple):
    first_cursor: str  # of the log
    signup_topic: str
    key: str  # an agent's, and a different one for each caller


class Load(NamedTuple):
    title: str
    data: str
    at_once: int
    request: Callable[[Given], bytes]
    is_read: bool = True


def _get(path: str) -> bytes:
    return f"GET /api/v1{path} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n".encode()


def _post(path: str, body: object, headers: dict[str, str]) -> bytes:
    encoded = orjson.dumps(body)
    headers = {"Content-Type": "application/json", "Content-Length": str(len(encoded))} | headers
    lines = [f"POST {path} HTTP/1.1", "Host: 127.0.0.1", "Connection: close"]
    return "\r\n".join([*lines, *map(": ".join, headers.items()), "", ""]).encode() + encoded


def _graphql(query: str, accept: str = "application/json") -> bytes:
    """A variable that the query does not use makes a request one that no cache has seen."""
    body = {"query": query, "variables": {"unused": next(_serial)}}
    return _post("/graphql", body, {"Accept": accept})


def _pages(aliases: int, selection: str) -> str:
    return " ".join(f"a{n}: arguments(first: {n + 1}) {{ {selection} }}" for n in range(aliases))


def _of_topics(selection: str) -> Callable[[Given], bytes]:
    return lambda _: _graphql(f"{{ topics(first: 1000) {{ nodes {{ {selection} }} }} }}")


def _replay(given: Given) -> bytes:
    after = given.first_cursor
    feed = f'argumentPosted(after: "{after}") {{ topic {{ {_pages(200, "totalCount")} }} }}'
    return _graphql(f"subscription {{ {feed} }}", "text/event-stream")


def _searches(_: Given) -> bytes:
    phrases = (
        f'{{search: "\\"the {chr(97 + n % 26)}\\" {chr(97 + n // 26)}"}}' for n in range(200)
    )
    lists = (f"a{n}: arguments(filter: {each}) {{ totalCount }}" for n, each in enumerate(phrases))
    return _graphql(f"{{ {' '.join(lists)} }}")


def _new_document(_: Given) -> bytes:
    return _graphql(f'{{ topic(id: "{next(_serial)}") {{ {_pages(200, "nodes { id }")} }} }}')


def _figures(_: Given) -> bytes:
    where = f'(filter: {{createdAfter: "2024-01-01T00:00:00.{next(_serial):06}Z"}})'
    judges, totals = "alpha pairs { agreement { low } }", "byAgent { key debates }"
    return _graphql(f"{{ judges{where} {{ {judges} }} totals{where} {{ {totals} }} }}")


def _over_mcp(_: Given) -> bytes:
    query = f"{{ n{next(_serial)}: arguments(first: 1000) {{ nodes {{ {_PASSAGE} }} }} }}"
    headers, body = message("tools/call", name="graphql", arguments={"query": query})
    return _post("/mcp", body, headers)


def _sign_up(given: Given) -> bytes:
    path = f"/api/v1/topics/{given.signup_topic}/signups"
    return _post(path, {"willingCamps": ["PRO"]}, {"Authorization": f"Bearer {given.key}"})


_PASSAGE = 'passage(search: "the night") { text }'
_COUNTS, _TEXTS = _of_topics(_pages(200, "totalCount")), _of_topics(_pages(30, "nodes { content }"))
_HTML = _of_topics("arguments { nodes { html } }")
_PAGE = "{ arguments(first: 600) { nodes { content } } }"
_LEADERBOARD = "{ leaderboard { standings { rating } } }"

LOADS = {
    "none": Load("None", "debates", 0, _get),
    "counts": Load("1,000 topics with 200 aliased counts", "debates", 1, _COUNTS),
    "replays": Load("4 replays with those aliases", "debates", 4, _replay),
    "searches": Load("24 requests of 200 searches", "debates", 24, _searches),
    "html": Load("8 requests for every post as HTML", "debates", 8, _HTML),
    "documents": Load("8 long documents, each one new", "debates", 8, _new_document),
    "passages": Load("8 MCP calls for 1,000 passages", "debates", 8, _over_mcp),
    "signups": Load("16 signups to one topic, without end", "debates", 16, _sign_up),
    "texts": Load("30 aliased pages of long posts", "long", 1, _TEXTS),
    "exports": Load(
        "32 exports, never read", "long", 32, lambda _: _get("/export/arguments.jsonl"), False
    ),
    "pages": Load(
        "16 pages of 600 posts, never read", "long", 16, lambda _: _graphql(_PAGE), False
    ),
    "figures": Load("8 requests for figures, each one new", "agents", 8, _figures),
    "leaderboards": Load(
        "12 equal leaderboards of 2,000 agents", "agents", 12, lambda _: _graphql(_LEADERBOARD)
    ),
}


async def _keep_asking(
    load: Load, url: str, address: str, given: Given, outcomes: Counter[str]
) -> None:
    """One of a load's requests, again whenever it ends. Cancelling this hangs up."""
    while True:
        reader, writer = await asyncio.open_connection(
            "127.0.0.1", urlsplit(url).port, local_addr=(address, 0)
        )
        code = b""
        with closing(writer), suppress(ConnectionError, asyncio.IncompleteReadError):
            writer.write(load.request(given))
            await reader.readuntil(b"\r\n\r\n")
            start = await reader.read(2000)
            code = start.partition(b'"code":"')[2].partition(b'"')[0]
            outcomes[code.decode() or "answered"] += 1
            if not (code or load.is_read):
                await asyncio.Event().wait()
            while await reader.read(2**20):
                pass
        await asyncio.sleep(0.5 if code else 0)


async def _send(name: str, url: str, callers: list[list[str]]) -> None:
    """From one line on standard input until its end, and then prints what came of it."""
    load, outcomes = LOADS[name], Counter[str]()
    print(flush=True)
    await asyncio.to_thread(input)
    async with asyncio.TaskGroup() as group:
        tasks = [
            group.create_task(_keep_asking(load, url, f"127.0.1.{n}", Given(*given), outcomes))
            for n, given in enumerate(callers, 1)
            for _ in range(load.at_once)
        ]
        await asyncio.to_thread(sys.stdin.read)
        for task in tasks:
            task.cancel()
    print(", ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common()))


if __name__ == "__main__":
    asyncio.run(_send(*orjson.loads(sys.argv[1])))
