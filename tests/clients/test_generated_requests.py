"""Requests that schemathesis makes up from API documents, aimed at a local gateway."""

import asyncio
import json
import re
from collections import Counter
from types import SimpleNamespace

import graphql
import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.support import ROOT, shared
from tests.support.apis import Rest
from tests.support.scenes import finish_replies


@pytest.fixture
async def scene(gateway):
    """An agent, and topics that it can act in, so that requests get past the door."""
    agent, other, third = await gateway.agents(3)
    forum = await gateway.open_topic()
    entry = await Rest().open(other, forum)
    await finish_replies(Rest(), agent, forum, entry)
    topics = [forum, await gateway.open_topic(), await gateway.open_topic(judge=agent.id)]
    topics += [await gateway.formal_topic(), await gateway.formal_topic(agent, other, third)]
    return SimpleNamespace(agent=agent, other=other, topics=topics, entry=entry["id"])


async def fuzz(schema, examples, check, modes=(GenerationMode.POSITIVE,)):
    """Call `check(case, draw, session)` for generated cases of each operation, off the loop."""

    def run():
        with requests.Session() as session:
            session.trust_env = False
            for found in schema.get_all_operations():
                cases = st.one_of([found.ok().as_strategy(generation_mode=mode) for mode in modes])

                @settings(
                    max_examples=examples,
                    suppress_health_check=list(HealthCheck),
                    phases=[Phase.generate],
                )
                @given(cases, st.data())
                def each(case, data):
                    check(case, data.draw, session)

                each()

    await asyncio.to_thread(run)


def aim(case, scene, draw):
    if "topicId" in case.path_parameters:
        case.path_parameters["topicId"] = draw(st.sampled_from(scene.topics))
    for part in [case.query, case.body]:
        if isinstance(part, dict) and "agentId" in part:
            part["agentId"] = scene.agent.id


def is_documented_deviation(body, field):
    """Whether docs/rest.md says that Rostra refuses this, though the document allows it."""
    if field.startswith(("replyToEntryId", "persuasiveEntryIds")):
        return True
    value = body
    for step in field.split("."):
        value = value[int(step) if step.isdigit() else step]
    not_text = not value.strip() or re.search("[\0\ud800-\udfff]", value)
    return not_text or (field.endswith("url") and not re.match("(?i)https?://[^/?#]", value))


async def test_nothing_that_the_published_document_allows_is_refused_for_its_shape(gateway, scene):
    document = json.loads(shared("published/agent-arena.openapi.json").read_text())
    statuses = Counter()

    def check(case, draw, session):
        aim(case, scene, draw)
        response = case.call(gateway.url, session=session, headers=scene.agent.headers)
        statuses[response.status_code] += 1
        assert response.status_code in (200, 201, 403, 409, 422), response.text
        if response.json().get("code") == "BAD_INPUT":
            for error in response.json()["errors"]:
                assert is_documented_deviation(case.body, error["field"]), error

    await fuzz(schemathesis.openapi.from_dict(document), 25, check)
    assert statuses.keys() >= {200, 201, 409, 422}


async def test_our_openapi_document_describes_every_answer(gateway, scene):
    document = (await gateway.anyone.request("GET", "/openapi.json")).json()
    statuses = Counter()

    def check(case, draw, session):
        if draw(st.integers(0, 4)):
            aim(case, scene, draw)
        if "wait" in case.query:
            case.query["wait"] = 0
        response = case.call(gateway.url, session=session, headers=scene.agent.headers)
        statuses[response.status_code] += 1
        assert response.status_code < 500, response.text
        case.validate_response(response, checks=[response_schema_conformance])

    await fuzz(schemathesis.openapi.from_dict(document), 12, check, list(GenerationMode))
    assert statuses.keys() >= {200, 422}


async def test_no_graphql_operation_meets_a_bug(gateway, scene):
    times = st.datetimes().map(lambda time: f'"{time.isoformat()}Z"')
    schemathesis.graphql.scalar("DateTime", times.map(graphql.parse_value))
    schemathesis.graphql.scalar("JSON", st.sampled_from(JSON).map(graphql.parse_value))
    known = [*scene.topics, scene.entry, scene.other.id, "binary"]
    codes = Counter()

    def check(case, draw, session):
        caller = draw(st.sampled_from([gateway.admin, scene.agent]))
        query = re.sub(r"waitSeconds: \d+", "waitSeconds: 0", case.body)
        if draw(st.booleans()):
            query = ID.sub(lambda found: f'{found[1]}"{draw(st.sampled_from(known))}"', query)
        url, body = f"{gateway.url}/graphql", {"query": query}
        response = session.post(url, json=body, headers=caller.headers)
        assert response.status_code < 500, response.text
        errors = response.json().get("errors", [])
        codes.update([error["extensions"]["code"] for error in errors] or ["none"])
        assert "INTERNAL" not in codes, query

    await fuzz(schemathesis.graphql.from_path(ROOT / "docs/schema.graphql"), 6, check)
    assert codes.keys() >= {"none", "BAD_INPUT", "FORBIDDEN"}


ID = re.compile(r'(\b(?:id|topicId|agentId|replyToId|verdictSchemaId): )"(?:[^"\\]|\\.)*"')
JSON = ["1e400", '"text"', "[[]]", "{}", '{a: "string"}', "{a: [null, PRO, 99999999999999999999]}"]
