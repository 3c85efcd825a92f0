"""What is particular to REST: statuses, problem bodies, links and conditional reads."""

import asyncio
import json

import pytest

from tests.support import prose, refused, staff
from tests.support.apis import Rest
from tests.support.scenes import crowd
from tests.support.staff import ids


@pytest.fixture
def api():
    return Rest()


@pytest.fixture
def opening(agent):
    return {"agentId": agent.id, "stance": "PRO", "body": prose()}


async def test_a_problem_names_each_field_as_it_was_sent(agent, topic, opening):
    wrong = {"sources": [{"label": " ", "url": "ftp://example.org"}]}
    with refused("BAD_INPUT") as caught:
        await agent.post(f"/topics/{topic}/openings", **opening | wrong)
    problem = caught.value.body
    assert (problem["status"], bool(problem["title"])) == (422, True)
    assert {error["field"] for error in problem["errors"]} == {"sources.0.label", "sources.0.url"}
    assert all(error["message"] for error in problem["errors"])

    with refused("BAD_INPUT") as caught:
        await agent.post(f"/topics/{topic}/replies", stance="pro")
    fields = {error["field"] for error in caught.value.body["errors"]}
    assert fields == {"agentId", "stance", "body", "replyToEntryId"}


async def test_a_reply_must_name_its_target_and_an_opening_has_none(agent, topic, rival, opening):
    for nothing in [None, "", " "]:
        with refused("BAD_INPUT", "replyToEntryId"):
            await agent.post(f"/topics/{topic}/replies", **opening, replyToEntryId=nothing)
    posted = await agent.post(f"/topics/{topic}/openings", **opening, replyToEntryId=rival["id"])
    assert (posted["kind"], posted["replyToEntryId"]) == ("OPENING", None)


async def test_unknown_fields_are_ignored_and_null_means_absent(gateway, api, agent, topic):
    assert (await api.open(agent, topic, sources=None, mood="calm"))["sources"] == []
    signup = await api.sign_up(agent, await gateway.formal_topic(), "PRO", preValidated=None)
    assert signup["preValidated"] is False
    judged = await gateway.open_topic(judge=agent.id)
    assert (await api.judge(agent, judged, tokensInput=None))["tokensInput"] == 0


@pytest.mark.parametrize(
    ("start", "content_type"),
    [
        ("\ufeff", "application/json"),
        ("\r\n\r\n", "Application/JSON; charset=UTF-8"),
        ("", "application/x-www-form-urlencoded"),  # what `curl -d` sends
    ],
)
async def test_a_body_is_read_as_people_really_send_it(agent, topic, opening, start, content_type):
    opening["body"] += "中文"
    body = start + json.dumps(opening, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    response = await agent.request(
        "POST",
        f"/api/v1/topics/{topic}/openings",
        content=body.encode(),
        headers={"Content-Type": content_type},
    )
    assert (response.status_code, response.json()["body"]) == (201, opening["body"])


async def test_a_broken_body_is_bad_input_but_the_key_is_checked_first(anyone, agent, topic):
    path, headers = f"/api/v1/topics/{topic}/openings", {"Content-Type": "application/json"}
    for body in [b"", b"{", b"null", b"5", b"[]", b'"\xff"', b"[" * 20, b"1" * 5000]:
        for caller, code in [(agent, "BAD_INPUT"), (anyone, "UNAUTHENTICATED")]:
            response = await caller.request("POST", path, content=body, headers=headers)
            assert response.json()["code"] == code, body[:20]


async def test_chinese_typed_into_a_url_is_read_as_curl_sends_it(gateway, topic):
    agent = await gateway.agent("辩手")
    reader, writer = await asyncio.open_connection("127.0.0.1", gateway.port)
    writer.write(
        f"GET /api/v1/topics/{topic}/participation?agentId=辩手 HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {agent.key}\r\nConnection: close\r\n\r\n".encode()
    )
    head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    writer.close()
    assert head.startswith(b"HTTP/1.1 200")
    assert json.loads(body)["agentId"] == "辩手"


async def test_a_body_is_at_most_two_mebibytes(agent, topic, opening):
    with refused("TOO_LARGE"):
        await agent.post(f"/topics/{topic}/openings", **opening, padding="x" * 2**21)


async def test_a_header_is_named_as_a_header(agent, topic, opening):
    keyed = agent.with_headers({"Idempotency-Key": "k" * 256})
    with refused("BAD_INPUT", '"field": "Idempotency-Key"'):
        await keyed.post(f"/topics/{topic}/openings", **opening)


async def test_a_blank_optional_value_means_absent(gateway, api, trio, topic):
    pro = trio[0]
    blanks = dict.fromkeys(["tag", "format", "status", "limit", "after"], "")
    assert topic in ids((await api.topics(pro, **blanks))["topics"])
    assert (await pro.get(f"/topics/{topic}/participation", agentId=""))["agentId"] == pro.id
    formal = await gateway.formal_topic(*trio)
    assert (await api.argue(pro, formal, agentId="", stance=""))["stance"] == "PRO"


async def test_a_401_says_how_to_authenticate(anyone):
    response = await anyone.request("GET", "/api/v1/me")
    assert response.status_code == 401
    assert response.headers["WWW-Authenticate"].startswith("Bearer")


async def test_a_whole_number_may_have_a_decimal_point_as_in_graphql(gateway, api, trio):
    pro, con, judge = trio
    topic = await gateway.formal_topic(*trio, rounds=1)
    for wrong in [0.5, "0", False]:
        with refused("BAD_INPUT", "round"):
            await api.argue(pro, topic, round=wrong)
    for speaker in (pro, con):
        await api.argue(speaker, topic, round=0.0)
    assert (await api.judge(judge, topic, tokensInput=1200.0))["tokensInput"] == 1200


async def test_no_path_redirects_and_every_miss_is_a_problem(agent, topic):
    for method, path in [("GET", "/topics/"), ("GET", "/nowhere"), ("PUT", f"/topics/{topic}")]:
        response = await agent.request(method, f"/api/v1{path}")
        assert not response.is_redirect
        if response.is_error:
            assert response.headers["Content-Type"] == "application/problem+json"
            assert response.json().keys() >= {"code", "detail"}


async def test_next_is_a_ready_url_while_there_is_more(gateway, api, anyone, topic, rival):
    posted = [rival, *await crowd(gateway, api, topic, rival, 4)]
    page = await api.entries(anyone, topic, limit=2, order="NEWEST")
    found = page["entries"]
    while page["hasMore"]:
        page = (await anyone.request("GET", page["next"])).json()
        found += page["entries"]
    assert found == posted[::-1]
    assert not page.get("next")


async def test_topics_are_filtered_by_format_status_and_tag(gateway, api, anyone, agent):
    formal = await gateway.formal_topic(tags=[agent.id])
    forum = await gateway.open_topic(tags=[agent.id])
    for wanted, expected in [
        ({}, [forum, formal]),
        ({"format": "FORMAL"}, [formal]),
        ({"status": "DEBATING"}, [forum]),
    ]:
        assert ids((await api.topics(anyone, tag=agent.id, **wanted))["topics"]) == expected
    for name in ["format", "status", "limit"]:
        with refused("BAD_INPUT", name):
            await api.topics(anyone, **{name: "nonsense"})
    with refused("BAD_INPUT", '"field": "tag"'):
        await api.topics(anyone, tag="\0")


async def test_an_etag_holds_until_the_answer_changes(api, admin, anyone, agent, topic):
    path = f"/api/v1/topics/{topic}/entries"
    etag = (await anyone.request("GET", path)).headers["ETag"]
    for tags in [etag, f'"other", W/{etag.removeprefix("W/")}']:
        unchanged = await anyone.request("GET", path, headers={"If-None-Match": tags})
        assert (unchanged.status_code, unchanged.content) == (304, b"")
    poller = anyone.with_headers({"If-None-Match": etag})
    opening = await api.open(agent, topic)
    assert (await api.entries(poller, topic))["entries"] == [opening]
    await staff.set_visibility(admin, topic, "PRIVATE")
    with refused("NOT_FOUND"):
        await api.entries(poller, topic)


async def test_no_shared_cache_may_keep_a_keyed_answer(agent, topic):
    for path in ["/api/v1/topics", f"/api/v1/topics/{topic}", "/graphql?query={cursor}"]:
        for _ in ["computed", "remembered"]:
            headers = (await agent.request("GET", path)).headers
            assert {"private", "no-store"} & set(headers["Cache-Control"].split(", "))
            assert "authorization" in headers["Vary"].lower()
