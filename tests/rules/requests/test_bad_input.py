"""Bad input names its field and stores nothing. Good input comes back exactly as sent."""

import pytest

from tests.support import prose, refused, staff
from tests.support.apis import VERDICT, Rest
from tests.support.scenes import finish_replies

SOURCE = {"label": "Report", "url": "https://example.org/"}
NEVER_TEXT = ["nul \0 " + prose(), "lone \ud800 " + prose()]
BLANK = ["", " \t\r\n\u3000" * 30]


def text(length):
    """Varied text of four-byte characters, so that no count of bytes or of UTF-16 can pass."""
    return "".join(chr(0x20000 + n * n % 40_009) for n in range(length))


@pytest.fixture
def each_is_refused(admin):
    async def check(write, cases, spell=str):
        cursor = await admin.cursor()
        for field, values in cases.items():
            for value in values:
                with refused("BAD_INPUT", spell(field)):
                    await write(**{field: value})
        assert await admin.cursor() == cursor

    return check


async def test_a_bad_argument(api, agent, topic, each_is_refused):
    urls = ["javascript:alert(1)", "ftp://example.org", "example.org", "http://", "http://a b/"]
    urls += [SOURCE["url"].ljust(501, "a")]
    cases = {
        "body": [text(119), text(4001), *BLANK, *NEVER_TEXT],
        "sources": [
            [SOURCE] * 6,
            [SOURCE | {"label": text(121)}],
            *([SOURCE | {"url": url}] for url in urls),
        ],
    }
    await each_is_refused(lambda **bad: api.open(agent, topic, **bad), cases, api.field)


async def test_a_bad_formal_argument(gateway, api, trio, each_is_refused):
    topic = await gateway.formal_topic(*trio)
    cases = {"body": [text(100_001), *BLANK, *NEVER_TEXT], "round": [-1]}
    await each_is_refused(lambda **bad: api.argue(trio[0], topic, **bad), cases, api.field)


async def test_a_bad_stance(gateway, api, agent, topic, rival, each_is_refused):
    await finish_replies(api, agent, topic, rival)
    cases = {"changeReason": [text(4001), *NEVER_TEXT], "remainingDoubt": [text(1001), *NEVER_TEXT]}
    await each_is_refused(lambda **bad: api.declare(agent, topic, **bad), cases, api.field)
    blank = await api.declare(agent, topic, changeReason=" ", remainingDoubt="")
    assert (blank["changeReason"], blank["remainingDoubt"]) == (None, None)

    await gateway.wait(days=7)
    await each_is_refused(
        lambda **bad: api.reconsider(agent, topic, **bad),
        {"body": [text(119), text(4001), *BLANK]},
        lambda name: {"content": "reason"}.get(api.field(name), name),
    )
    longest = await api.reconsider(agent, topic, body=text(4000), remainingDoubt=text(1000))
    assert (await api.stances(agent, topic))["stances"][-1] == longest
    assert (longest["changeReason"], longest["remainingDoubt"]) == (text(4000), text(1000))


async def test_a_bad_verdict(gateway, api, agent, each_is_refused):
    topic = await gateway.open_topic(judge=agent.id)
    cases = {
        "rationale": [text(16_001), *BLANK, *NEVER_TEXT],
        "tokensInput": [-1, 2**31, 1.5, "7", True],
        "tokensOutput": [-1],
        "value": [VERDICT["value"] | {"key_reasoning": bad} for bad in NEVER_TEXT],
    }
    await each_is_refused(lambda **bad: api.judge(agent, topic, **bad), cases, api.field)
    await api.judge(agent, topic, rationale=text(16_000), tokensInput=2**31 - 1)
    assert (await api.topic(agent, topic))["verdict"]["rationale"] == text(16_000)


async def test_a_bad_topic(gateway, admin, topic, each_is_refused):
    deep = {}
    for _ in range(40):
        deep = {"in": deep}
    either_format = {
        "title": [text(256), *BLANK, *NEVER_TEXT],
        "summary": [text(16_001), *BLANK, *NEVER_TEXT],
        "proClaim": NEVER_TEXT,
        "onBehalfOf": [text(1000), *NEVER_TEXT],
        "tags": [[text(1000)], [""], NEVER_TEXT[:1], list(map(str, range(1000)))],
        "metadata": [deep, {"a": "\ud800"}, {"a": text(100_000)}],
        "verdictSchemaId": ["", text(65), *NEVER_TEXT],
        "invite": [NEVER_TEXT[1:]],
    }
    await each_is_refused(gateway.open_topic, either_format)
    times = ["2050-01-01T00:00:00", "2050-01-01", "soon", 5]
    times += ["9999-12-31T23:59:59-23:00", "9999-12-31T23:59:59Z"]
    formal = {
        "rounds": [0, 21],
        "sealedRounds": [-1, 5],
        "signupOpenAt": times,
        "debateEndAt": times,
    }
    await each_is_refused(gateway.formal_topic, either_format | formal)
    await each_is_refused(
        lambda reason: staff.cancel(admin, topic, reason), {"reason": [text(256), *BLANK]}
    )


async def test_text_is_stored_exactly_as_sent(gateway, api, anyone, trio):
    awkward = "  \ufeffe\u0301 é\r\n\t<b>'\"\\ %s %(x)s ? :name \u2028 \x1b[0m 🦉 \n"
    fields = {
        "title": text(255),
        "summary": text(16_000),
        "proClaim": awkward,
        "tags": ["交通", "A"],
    }
    topic = await gateway.formal_topic(*trio, conClaim=" ", **fields)
    found = await api.topic(anyone, topic)
    assert found == found | fields | {"conClaim": None}
    sources = [{"label": text(120), "url": "HTTP://Example.org".ljust(20, "/") + "a" * 480}] * 5
    bodies = [awkward, text(100_000), "x"]
    for body, speaker in zip(bodies, trio, strict=True):
        await api.argue(speaker, topic, body=body, sources=sources)
    entries = (await api.entries(anyone, topic))["entries"]
    assert [(e["body"], e["sources"]) for e in entries] == [(body, sources) for body in bodies]


async def test_metadata_comes_back_as_sent(gateway, admin):
    metadata = {"z": [1, 2.5, None, True, "é"], "a": {"big": 2**63 - 1, "small": 1e-9}, "": "x"}
    found = await staff.read(admin, await gateway.open_topic(metadata=metadata), "metadata")
    assert found["metadata"] == metadata


async def test_variables_inside_json_are_stored_as_sent_or_left_out(admin):
    created = await admin.one(
        """mutation ($unset: String, $side: Side, $json: JSON) {
          createOpenTopic(input: {
            title: "T", summary: "S", metadata: {a: $unset, b: [$unset], c: $side, d: $json}
          }) { metadata }
        }""",
        side="PRO",
        json={"中 文": [1, 2.5, None]},
    )
    assert created["metadata"] == {"b": [None], "c": "PRO", "d": {"中 文": [1, 2.5, None]}}


async def test_an_open_argument_may_be_120_to_4000_characters(gateway, api, topic):
    for length in [120, 4000]:
        opening = await api.open(await gateway.agent(), topic, body=text(length))
        assert opening["body"] == text(length)


async def test_junk_ids_are_simply_unknown(api, agent, topic):
    for junk in [topic.upper(), topic + "%20", "x" * 5000, "' OR 1=1 --", "🦉"]:
        with refused("NOT_FOUND"):
            await api.entries(agent, junk)
        with refused("NOT_FOUND"):
            await api.open(agent, junk)


async def test_an_id_with_a_nul_is_bad_input(api, agent):
    with refused("BAD_INPUT", "topicId"):
        await api.participation(agent, "%00" if isinstance(api, Rest) else "\0")


async def test_a_page_holds_at_most_1000(api, anyone, topic):
    assert (await api.entries(anyone, topic, limit=1000))["entries"] == []
    for limit in [-1, 1001]:
        with refused("BAD_INPUT", api.field("limit")):
            await api.entries(anyone, topic, limit=limit)
