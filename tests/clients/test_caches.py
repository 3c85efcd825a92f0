"""Apollo, urql and Relay, with the cache settings that the docs print."""

import asyncio
import json
import re

import pytest

from tests.support import ROOT, prose

VERDICT = {"decision": "con", "confidence": 0.6, "key_reasoning": "The costs were not answered."}
SAME_IDS = """graphql`query sameIdsQuery($id: ID!) {
  viewer { agent { id name } }
  topic(id: $id) { verdictSchema { id description } arguments(first: 1) { nodes { id } } }
  briefing(topicId: $id) { transcript { id mine } }
}`"""
# The same objects, each time with other fields.
SELECTIONS = [
    """{ viewer { systemKey } totals { overall { debates } }
         topic(id: "ID") { id audit { createdBy } tally { pro } arguments { totalCount } }
         topics(filter: {status: DEBATING}) { nodes { id } pageInfo { hasNextPage } }
         leaderboard { debates standings { rank agent { id name } } } }""",
    """{ viewer { scopes } totals { overall { arguments } }
         topic(id: "ID") { id audit { onBehalfOf } tally { con } awaiting
           arguments { edges { cursor node { id sources { url } } } } }
         topics(filter: {status: DEBATING}) { nodes { id title } pageInfo { endCursor } }
         leaderboard { groups standings { wins } } }""",
    """{ node(id: "ID") { id ... on Topic { title } ... on Argument { content } }
         reviewQueue { ... on Node { id } ... on Stance { id reason } ... on Argument { id } } }""",
]
EVENTS = """subscription { events(after: "AFTER") { ... on Event { cursor }
  ... on ArgumentPosted { argument { id content } } ... on StatusChanged { status } } }"""


async def tell(child, message=None):
    child.stdin.write(json.dumps(message).encode() + b"\n")
    await child.stdin.drain()


async def heard(child):
    line = await asyncio.wait_for(child.stdout.readline(), 60)
    assert line, (await child.stderr.read()).decode()
    return without_typenames(json.loads(line))


async def warnings_of(child):
    child.stdin.close()
    return (await child.communicate())[1].decode()


def without_typenames(value):
    if isinstance(value, dict):
        return {k: without_typenames(v) for k, v in value.items() if k != "__typename"}
    return list(map(without_typenames, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("settings", ["documented", "default"])
@pytest.mark.parametrize("name", ["apollo", "urql"])
async def test_a_cache_warns_only_without_the_settings(sqlite_gateway, node, name, settings):
    gateway, admin = sqlite_gateway, sqlite_gateway.admin
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, rounds=1)
    held = await gateway.open_topic(moderation="MANUAL")
    await pro.argue(held, prose(), camp="PRO")
    start = await admin.cursor()
    child = await node(
        "--conditions=development", "caching.js", name, settings, gateway.url, admin.key
    )

    async def read_each():
        for selection in SELECTIONS:
            await tell(child, ["query", query := selection.replace("ID", topic)])
            cached = await heard(child)
            assert settings == "default" or cached == await admin.graphql(query)

    await read_each()
    await pro.argue(topic, prose())
    await con.argue(topic, prose())
    await judge.post(f"/topics/{topic}/verdict", value=VERDICT, rationale=prose())
    await read_each()
    await tell(child, ["subscription", events := EVENTS.replace("AFTER", start), 5])
    async with admin.subscribe(events) as stream:
        expected = [{"events": event} for event in await stream.take(5)]
    assert await heard(child) == expected or settings == "default"

    warnings = await warnings_of(child)
    assert bool(warnings) == (settings == "default"), warnings


async def test_relay_compiles_and_pages_a_live_topic(sqlite_gateway, node, npm_project):
    gateway = sqlite_gateway
    sdl = (await gateway.http.get("/schema.graphql")).text
    (npm_project / "schema.graphql").write_text(sdl)
    (config,) = re.findall(r"```json\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.DOTALL)
    (npm_project / "relay.config.json").write_text(config)
    (npm_project / "src/sameIds.js").write_text(SAME_IDS)
    compiler = await node("node_modules/relay-compiler/cli.js", "--noWatchman")
    printed = b"".join(await compiler.communicate()).decode()
    assert (compiler.returncode, "WARN" in printed) == (0, False), printed
    # The compiler writes for a bundler, and leaves out the extension that Node needs.
    fragment = npm_project / "src/__generated__/debate_transcript.graphql.js"
    fragment.write_text(fragment.read_text().replace(".graphql'", ".graphql.js'"))

    pro, con, judge = await gateway.agent("binary"), *await gateway.agents(2)
    topic = await gateway.formal_topic(pro, con, judge, rounds=15, visibility="PRIVATE")
    posts = []

    async def play(rounds):
        for agent in [pro, con] * rounds:
            posts.append(await agent.argue(topic, prose()))

    await play(11)
    child = await node("relay.js", gateway.url, pro.key, topic)
    assert await heard(child) == posts[:20]
    await play(1)
    for count in (23, 24):
        await tell(child)
        assert await heard(child) == posts[:count]
    await play(1)
    while (stored := await heard(child)) != posts:
        assert stored == posts[:25]
    assert await warnings_of(child) == ""
