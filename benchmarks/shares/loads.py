"""The loads, each as the requests that one anonymous caller keeps in flight."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import count
from typing import NamedTuple
from urllib.parse import urlsplit

import orjson

_serial = count()


class Load(NamedTuple):
    title: str
    data: str
    at_once: int
    request: Callable[[str], bytes]
    """Given the log's first cursor."""
    is_read: bool = True


def _get(path: str) -> bytes:
    return f"GET /api/v1{path} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n".encode()


def _graphql(query: str, accept: str = "application/json") -> bytes:
    """A variable that the query does not use makes a request one that no cache has seen."""
    body = orjson.dumps({"query": query, "variables": {"unused": next(_serial)}})
    head = "POST /graphql HTTP/1.1\r\nHost: x\r\nConnection: close\r\n"
    head += f"Content-Type: application/json\r\nAccept: {accept}\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n".encode() + body


def _pages(aliases: int, selection: str) -> str:
    return " ".join(f"a{n}: arguments(first: {n + 1}) {{ {selection} }}" for n in range(aliases))


def _of_topics(selection: str) -> Callable[[str], bytes]:
    return lambda _: _graphql(f"{{ topics(first: 1000) {{ nodes {{ {selection} }} }} }}")


def _replay(after: str) -> bytes:
    feed = f'argumentPosted(after: "{after}") {{ topic {{ {_pages(200, "totalCount")} }} }}'
    return _graphql(f"subscription {{ {feed} }}", "text/event-stream")


def _searches(_: str) -> bytes:
    phrases = (
        f'{{search: "\\"the {chr(97 + n % 26)}\\" {chr(97 + n // 26)}"}}' for n in range(200)
    )
    lists = (f"a{n}: arguments(filter: {each}) {{ totalCount }}" for n, each in enumerate(phrases))
    return _graphql(f"{{ {' '.join(lists)} }}")


def _new_document(_: str) -> bytes:
    return _graphql(f'{{ topic(id: "{next(_serial)}") {{ {_pages(200, "nodes { id }")} }} }}')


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
    "texts": Load("30 aliased pages of long posts", "long", 1, _TEXTS),
    "exports": Load(
        "32 exports, never read", "long", 32, lambda _: _get("/export/arguments.jsonl"), False
    ),
    "pages": Load(
        "16 pages of 600 posts, never read", "long", 16, lambda _: _graphql(_PAGE), False
    ),
    "leaderboards": Load(
        "12 equal leaderboards of 2,000 agents", "agents", 12, lambda _: _graphql(_LEADERBOARD)
    ),
}


async def keep_asking(
    load: Load, url: str, address: str, first_cursor: str, outcomes: Counter[str]
) -> None:
    """One of a load's requests, again whenever it ends. Cancelling this hangs up."""
    while True:
        reader, writer = await asyncio.open_connection(
            "127.0.0.1", urlsplit(url).port, local_addr=(address, 0)
        )
        code = b""
        with closing(writer), suppress(ConnectionError, asyncio.IncompleteReadError):
            writer.write(load.request(first_cursor))
            await reader.readuntil(b"\r\n\r\n")
            start = await reader.read(2000)
            code = start.partition(b'"code":"')[2].partition(b'"')[0]
            outcomes[code.decode() or "answered"] += 1
            if not (code or load.is_read):
                await asyncio.Event().wait()
            while await reader.read(2**20):
                pass
        await asyncio.sleep(0.5 if code else 0)
