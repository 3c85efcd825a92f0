"""What real HTTP clients send."""

import asyncio
import gzip
import json

import pytest
from isal import isal_zlib as zlib

from tests.network.curl import ANSWER, QUERY, post_offering_h2c
from tests.network.nginx import Nginx
from tests.support import free_port, prose
from tests.support.streams import POSTS, RESPONSES

OFFER = (
    b"POST /graphql HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
    b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
)


@pytest.fixture
def gateway(sqlite_gateway):
    return sqlite_gateway


@pytest.mark.parametrize("through_nginx", [False, True])
async def test_curl_offering_h2c_is_served(gateway, stack, tmp_path, through_nginx):
    port = gateway.port
    if through_nginx:
        await stack.enter_async_context(Nginx(tmp_path, port := free_port(), [gateway.port]))
    assert await post_offering_h2c(port, times=2) == ANSWER * 2


@pytest.mark.parametrize("piece", [7, len(OFFER) + 22, 10_000])
async def test_a_body_after_an_offer_is_read_however_it_arrives(gateway, piece):
    sized = OFFER + b"Content-Length: %d\r\n\r\n%s" % (len(QUERY), QUERY)
    chunked = OFFER + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n"
    last = b"GET /healthz HTTP/1.1\r\nConnection: close, upgrade\r\nUpgrade: TLS/1.3\r\n\r\n"
    sent = sized + chunked % (len(QUERY), QUERY) + last
    reader, writer = await asyncio.open_connection("127.0.0.1", gateway.port)
    for start in range(0, len(sent), piece):
        writer.write(sent[start : start + piece])
        await asyncio.sleep(0.002)
    received = await reader.read()
    writer.close()
    assert (received.count(b"HTTP/1.1 "), received.count(b"HTTP/1.1 200")) == (3, 3)
    assert received.count(ANSWER) == 2


async def test_connect_is_refused(gateway):
    reader, writer = await asyncio.open_connection("127.0.0.1", gateway.port)
    writer.write(b"CONNECT /graphql HTTP/1.1\r\n\r\n")
    assert (await reader.read()).startswith(b"HTTP/1.1 400")
    writer.close()


async def test_a_blank_authorization_is_a_visitor(gateway):
    topic = await gateway.open_topic()
    await gateway.open_topic(visibility="PRIVATE")
    visitor = gateway.anyone.with_headers({"authorization": ""})
    assert await visitor.one("{ topics { nodes { id } } }") == {"nodes": [{"id": topic}]}
    assert (await visitor.get(f"/topics/{topic}"))["id"] == topic
    async with visitor.subscribe("{ topics { totalCount } }") as answers:
        assert await answers.next() == {"totalCount": 1}


@pytest.mark.parametrize("order", [1, -1])
async def test_repeated_accept_lines_all_count(gateway, order):
    lines = [("Accept", "application/graphql-response+json"), ("Accept", "image/png")][::order]
    response = await gateway.http.get("/graphql", params={"query": "{cursor}"}, headers=lines)
    assert response.status_code == 200
    assert response.headers["content-type"].startswith("application/graphql-response+json")


@pytest.mark.parametrize(
    ("method", "path", "kind"),
    [
        ("GET", "/nope", "text/html"),
        ("POST", "/nope", "application/problem+json"),
        ("GET", "/api/nope", "application/problem+json"),
        ("GET", "/api/v1/nope", "application/problem+json"),
    ],
)
async def test_a_mistyped_address_gets_a_page_outside_the_api(gateway, method, path, kind):
    response = await gateway.http.request(method, path)
    assert (response.status_code, response.headers["content-type"].split(";")[0]) == (404, kind)


async def as_sent(gateway, path, encoding="gzip", **headers):
    headers |= gateway.admin.headers | {"Accept-Encoding": encoding}
    async with gateway.http.stream("GET", path, headers=headers) as response:
        return response, b"".join([piece async for piece in response.aiter_raw()])


@pytest.fixture
async def debate(gateway):
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, sealedRounds=0)
    await pro.argue(topic, (prose("票价") * 700)[:60_000])
    return topic, con


READ = "/graphql?query={arguments{nodes{content}}}"


@pytest.mark.parametrize(
    "path", [READ, "/openapi.json", "/static/styles/base.css", "/api/v1/export/arguments.csv"]
)
async def test_large_answers_are_compressed_for_those_who_ask(gateway, debate, path):
    plain, text = await as_sent(gateway, path, "identity")
    packed, body = await as_sent(gateway, path, "br, GZIP;q=0.5")
    assert (plain.status_code, "content-encoding" in plain.headers) == (200, False)
    assert (packed.headers["content-encoding"], gzip.decompress(body)) == ("gzip", text)
    assert len(body) < len(text) / 2
    assert all("Accept-Encoding" in each.headers["vary"] for each in (plain, packed))
    if tag := packed.headers.get("etag"):
        assert tag == "W/" + plain.headers["etag"]
        unchanged, _ = await as_sent(gateway, path, **{"If-None-Match": tag})
        assert (unchanged.status_code, unchanged.headers["etag"]) == (304, tag)


@pytest.mark.parametrize(
    ("path", "encoding"),
    [(READ, "gzip;q=0, *"), (READ, "br"), ("/healthz", "gzip"), ("/owner", "gzip")],
)
async def test_other_answers_are_left_alone(gateway, debate, path, encoding):
    response, _ = await as_sent(gateway, path, encoding)
    assert (response.status_code, "content-encoding" in response.headers) == (200, False)


async def test_a_kept_answer_is_compressed_once(gateway, debate, monkeypatch):
    sizes, compress = [], zlib.compress
    monkeypatch.setattr(zlib, "compress", lambda b, *a: sizes.append(len(b)) or compress(b, *a))
    _, text = await as_sent(gateway, READ, "identity")
    answers = await asyncio.gather(*(as_sent(gateway, READ) for _ in range(5)))
    assert {gzip.decompress(body) for _, body in answers} == {text}
    assert sizes == [len(text)]


@pytest.mark.parametrize("accept", RESPONSES.values())
async def test_a_subscription_is_never_compressed(gateway, debate, accept):
    topic, con = debate
    request = {"query": POSTS, "variables": {"after": await con.cursor()}}
    headers = {"Accept": accept, "Accept-Encoding": "gzip"}
    async with gateway.http.stream("POST", "/graphql", json=request, headers=headers) as response:
        assert "content-encoding" not in response.headers
        posted, lines = await con.argue(topic, prose()), response.aiter_lines()
        while json.dumps(posted) not in await anext(lines):
            pass
