import jsonschema
import pytest

from tests.support import refused, staff
from tests.support.apis import VERDICT

BINARY = VERDICT["value"]
CLAIM = {"winning_claim": "A", "dissenting_points": ["一", "two"], "confidence": 1}
POLICY = {
    "recommended_action": "Run a trial.",
    "alternatives": [],
    "conditions_for_alternatives": [],
    "risks_noted": ["Crowding"],
}


@pytest.fixture
async def judge(gateway):
    return await gateway.agent()


async def test_a_verdict_is_recorded_and_ends_the_topic(gateway, api, admin, trio):
    pro, _, judge = trio
    topic = await gateway.formal_topic(*trio, rounds=1)
    with refused("CONFLICT"):
        await api.judge(judge, topic)
    await staff.advance(admin, topic)
    for impostor in [pro, await gateway.agent(), admin]:
        with refused("FORBIDDEN"):
            await api.judge(impostor, topic)

    verdict = await api.judge(judge, topic, tokensInput=1200, tokensOutput=80)
    expected = {"judgeAgentId": judge.id, "outcome": "PRO", "tokensInput": 1200, "tokensOutput": 80}
    assert verdict == verdict | VERDICT | expected
    found = await api.topic(gateway.anyone, topic)
    assert (found["status"], found["verdict"]) == ("COMPLETED", verdict)
    with refused("CONFLICT"):
        await api.judge(judge, topic)
    with refused("CONFLICT"):
        await staff.cancel(admin, topic)


async def test_the_outcome_is_read_from_the_verdict(gateway, api, judge):
    for schema, value, outcome in [
        ("binary", BINARY | {"decision": "con", "confidence": 0}, "CON"),
        ("binary", BINARY | {"decision": "draw"}, "DRAW"),
        ("claim-resolution", CLAIM | {"verdict": "resolved-toward-A"}, "PRO"),
        ("claim-resolution", CLAIM | {"verdict": "resolved-toward-B"}, "CON"),
        ("claim-resolution", CLAIM | {"verdict": "irreducibly-contested"}, "DRAW"),
        ("policy-recommendation", POLICY, None),
        ("free-form", {"summary": "pro"}, None),
    ]:
        topic = await gateway.open_topic(judge=judge.id, verdictSchemaId=schema)
        await api.judge(judge, topic, value=value)
        found = await api.topic(judge, topic)
        assert (found["verdict"]["value"], found["verdict"]["outcome"]) == (value, outcome)
        jsonschema.validate(value, found["verdictSchema"]["jsonSchema"])


async def test_a_verdict_has_exactly_its_shape(gateway, api, judge):
    topic = await gateway.open_topic(judge=judge.id)
    schema = (await api.topic(judge, topic))["verdictSchema"]["jsonSchema"]
    for value, wrong in [
        (BINARY | {"decision": "PRO"}, ["decision"]),
        (BINARY | {"decision": ["pro"]}, ["decision"]),
        (BINARY | {"confidence": True}, ["confidence"]),
        (BINARY | {"confidence": "0.5"}, ["confidence"]),
        (BINARY | {"confidence": 1.01}, ["confidence"]),
        (BINARY | {"confidence": 10**400}, []),
        (BINARY | {"key_reasoning": None}, ["key_reasoning"]),
        ({"decision": "yes", "mood": "calm"}, ["decision", "confidence", "key_reasoning", "mood"]),
        ([BINARY], ["value"]),
        ("pro", ["value"]),
    ]:
        with refused("BAD_INPUT", *wrong):
            await api.judge(judge, topic, value=value)
        assert not jsonschema.Draft202012Validator(schema).is_valid(value)
    with refused("BAD_INPUT"):
        await api.judge(judge, topic, value=BINARY | {"confidence": float("nan")})
    assert (await api.topic(judge, topic))["verdict"] is None


async def test_organizers_add_schemas_that_never_change(gateway, api, admin, judge):
    name = f"scored-{judge.id}"
    shape = {"margin": "number -2.5..10", "decision": "pro|con", "notes": "array of string"}
    assert (await staff.add_schema(admin, name, shape))["shape"] == shape
    for taken in [name, "binary"]:
        with refused("CONFLICT"):
            await staff.add_schema(admin, taken, {"summary": "string"})
    topic = await gateway.open_topic(judge=judge.id, verdictSchemaId=name)
    with refused("BAD_INPUT", "notes", "margin"):
        await api.judge(judge, topic, value={"margin": -3, "decision": "con", "notes": [1]})
    value = {"margin": -2.5, "decision": "con", "notes": []}
    assert (await api.judge(judge, topic, value=value))["outcome"] == "CON"


async def test_a_shape_is_written_in_the_little_language(admin):
    for shape in [{}, [], "string", {"a": "integer"}, {"a": 5}, {"a": "number 2..1"}, {"a": "x|"}]:
        with refused("BAD_INPUT", "shape"):
            await staff.add_schema(admin, "unusable", shape)


async def test_a_topic_names_a_schema_that_exists(gateway):
    with refused("BAD_INPUT", "verdictSchemaId"):
        await gateway.formal_topic(verdictSchemaId="Binary")


async def test_a_moderator_blanks_a_verdicts_free_text(gateway, api, admin, anyone, judge):
    topic = await gateway.open_topic(judge=judge.id, verdictSchemaId="claim-resolution")
    with refused("CONFLICT"):
        await staff.redact(admin, topic)
    value = CLAIM | {"verdict": "resolved-toward-B", "winning_claim": "libel"}
    value["dissenting_points"] = ["libel"]
    cursor = await anyone.cursor()
    verdict = await api.judge(judge, topic, value=value, rationale="libel")
    assert "libel" in str(await api.topic(anyone, topic))

    await staff.redact(await gateway.system("moderate"), topic)
    blanked = (await api.topic(anyone, topic))["verdict"]
    assert "libel" not in str(blanked)
    assert (blanked["outcome"], blanked["value"]["confidence"]) == ("CON", 1)
    selection = """... on VerdictDelivered { verdict { value rationale } }
        ... on SubmissionRemoved { removedId }"""
    events = await staff.events(gateway, anyone, cursor, selection)
    assert "libel" not in str(events)
    assert events[-1]["removedId"] == verdict["id"]
