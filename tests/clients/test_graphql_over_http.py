import json


async def output(child):
    printed, complaints = await child.communicate()
    assert child.returncode == 0, complaints.decode()
    return json.loads(printed)


async def test_the_specifications_own_audit_passes_whole(sqlite_gateway, node):
    results = await output(await node("audit.js", f"{sqlite_gateway.url}/graphql"))
    assert {result["name"].split()[0] for result in results} == {"MUST", "SHOULD", "MAY"}
    assert [result for result in results if result["status"] != "ok"] == []


async def test_apollo_registers_a_query_once_and_then_sends_only_its_hash(sqlite_gateway, node):
    topic = await sqlite_gateway.open_topic()
    seen = await output(await node("persisted.js", f"{sqlite_gateway.url}/graphql"))
    assert seen["requests"] == ["GET", "POST", "GET"]
    assert seen["answers"] == [[{"__typename": "Topic", "id": topic}]] * 2
