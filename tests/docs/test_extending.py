"""The examples of docs/extending.md, served by stock uvicorn."""

import re
import sys
import textwrap

import pytest

from tests.support import ROOT, prose, refused, until
from tests.support.gateways import GatewayProcess

TRACED, FIELD = re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)
PERMISSION, _, METHOD = FIELD.partition("\n\n\n")

# As if the example had been written inside the class, with a few more fields of its kind.
EXTENDED = f"""
import itertools

import strawberry

from rostra.errors import NotFound
from rostra.schema.fields import column, personal
from rostra.schema.types import topics

{PERMISSION}

calls = itertools.count(1)

@strawberry.type
class More:
{textwrap.indent(METHOD, "    ")}

    guarded_title: str | None = column("", "title", permission_classes=[IsSystemKey])
    summary_length: int = personal("", lambda _, topic: len(topic.summary))

    @strawberry.field
    async def calls(self) -> int:
        return next(calls)

    @strawberry.field
    def missing(self) -> int | None:
        raise NotFound("Look elsewhere.")

    @strawberry.field
    def broken(self) -> int | None:
        raise KeyError("a secret")

topics.Topic.__strawberry_definition__.fields += More.__strawberry_definition__.fields

from rostra.app import create_app
"""


@pytest.fixture
def serve(sqlite, stack, tmp_path):
    async def serve(source, factory):
        (tmp_path / "example.py").write_text(source)
        gateway = GatewayProcess(sqlite, tmp_path)
        gateway.argv = [sys.executable, "-u", "-m", "uvicorn", "--factory", f"example:{factory}"]
        gateway.argv += ["--port", str(gateway.port)]
        await stack.enter_async_context(gateway)
        gateway.admin = gateway.client(sqlite.admin_key)
        return gateway

    return serve


async def test_the_tracing_example_prints_spans_without_a_posts_text(serve):
    gateway, text = await serve(TRACED, "traced"), prose()
    await (await gateway.agent()).argue(await gateway.open_topic(), text, camp="PRO")
    for _ in range(2):
        assert await gateway.anyone.one("query Count { topics { totalCount } }") == {
            "totalCount": 1
        }
    await until(lambda: gateway.output.count('"name": "GraphQL Query: Count"') == 2)
    assert '"name": "GraphQL Resolving: postArgument"' in gateway.output
    assert text[:40] not in gateway.output


async def test_fields_added_in_strawberrys_own_ways(serve):
    gateway = await serve(EXTENDED, "create_app")
    start = await gateway.anyone.cursor()
    topic = await gateway.open_topic(title="Three plain words", summary="Seven..")

    async def read(caller, field):
        return (await caller.one(f'{{ topic(id: "{topic}") {{ {field} }} }}'))[field]

    for field, value in (("titleWords", 3), ("guardedTitle", "Three plain words")):
        assert await read(gateway.admin, field) == value
        with refused("FORBIDDEN", "This needs a system key."):
            await read(gateway.anyone, field)
    assert await read(gateway.anyone, "summaryLength") == 7
    assert [await read(gateway.anyone, "calls") for _ in range(3)] == [1, 2, 3]
    with refused("NOT_FOUND", "Look elsewhere."):
        await read(gateway.anyone, "missing")
    with refused("INTERNAL", "request id") as caught:
        await read(gateway.anyone, "broken")
    assert "a secret" not in str(caught.value.body)

    query = "subscription ($after: String) { events(after: $after) { topic { titleWords } } }"
    async with gateway.admin.subscribe(query, after=start) as feed:
        assert await feed.next() == {"topic": {"titleWords": 3}}
    async with gateway.anyone.subscribe(query, after=start) as feed:
        with refused("FORBIDDEN"):
            await feed.next()
