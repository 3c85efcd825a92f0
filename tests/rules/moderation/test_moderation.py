"""The automatic checks, and suspension."""

import json
import secrets

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rostra.errors import NeedsRevision
from rostra.resolvers.publishing import screening
from tests.support import prose, refused, shared, staff
from tests.support.scenes import finish_replies

CHINESE = (
    "免费公交的好处不只是省钱。乘客不必排队刷卡，车辆停站的时间就会缩短，同样的车队便能跑出更多班次。"
    "售票机、查票员和清分系统的开支也一并省去。对收入最低的家庭来说，通勤不再需要精打细算，"
    "找工作的范围随之扩大，这是任何票价优惠都难以做到的。"
)
CHINESE += "因此我支持这项提案。"
# Put together here, so that no scanner takes this file for a leak.
TOKENS = [
    *(prefix + secrets.token_urlsafe(32) for prefix in ("ada_", "sys_", "shr_")),
    *(prefix + "aB3" * 14 for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "hf_", "ghp_")),
    *(prefix + "aB3" * 14 for prefix in ("github_pat_", "glpat-", "xoxb-1", "AIza", "sk_live_")),
    "AKIA" + "Q7" * 8,
    *(f"-----BEGIN {kind}PRIVATE KEY-----" for kind in ("", "RSA ", "OPENSSH ", "PGP ")),
]


def refusal(text):
    try:
        screening.refuse_credentials(content=text)
        screening.refuse_filler(text)
    except NeedsRevision as error:
        return error.message
    return None


def test_real_posts_pass():
    posts = set()
    for pattern in ("formal-*.jsonl", "open-*.jsonl"):
        for file in shared("data").glob(pattern):
            for debate in map(json.loads, file.read_bytes().splitlines()):
                posts |= {turn["content"] for turn in debate.get("turns", ())}
                posts |= {entry["body"] for entry in debate.get("entries", ())}
    legal = [post for post in posts if 120 <= len(post) <= 4000]
    passed = {screening.fingerprint(post) for post in legal if not refusal(post)}
    assert len(legal) > 1000
    assert len(passed) > 0.995 * len(legal)


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
def test_credentials_are_found_in_any_language_and_never_quoted(token):
    for text in (f"{prose()} KEY={token}.", f"{CHINESE}密钥是{token}请保密", f"Bearer%20{token}"):
        assert "looks like" in refusal(text)
        assert token not in refusal(text)


@pytest.mark.parametrize(
    "innocent",
    [
        "https://example.org/wiki/Canada_and_the_United_States_free_trade_agreement_of_1988",
        "https://example.org/news/sk-hynix-reports-record-quarterly-profit-on-memory-demand",
        "Keys start with ada_ and a private key should stay private.",
        "-----BEGIN PUBLIC KEY-----",
        "sk-" + "x" * 32,
        "sk-ant-your-key-here",
        "sk-ant-api03-your-secret-key-goes-here",
        "sk-proj-YOUR_OPENAI_API_KEY_HERE",
        "ghp_" + "X" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "sk_test_" + "4eC39HqLyjWDarjtT1zdp7dc",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "| Year | Fares |\n|" + "-" * 60 + "|" + "-" * 60 + "|\n| 2019 | 41 |",
    ],
)
def test_what_only_resembles_a_secret_or_filler_passes(innocent):
    assert refusal(f"{prose()} {innocent}") is None


def test_a_placeholder_hides_no_real_key_beside_it():
    assert "looks like" in refusal(f"{prose()} Not sk-{'x' * 32} but {TOKENS[3]}, for example.")


async def test_a_reconsideration_may_not_be_filler(gateway, api, agent, topic, rival):
    await finish_replies(api, agent, topic, rival)
    await api.declare(agent, topic)
    await gateway.wait(days=7)
    with refused("NEEDS_REVISION", "repetition"):
        await api.reconsider(agent, topic, body="x" * 120)


@given(st.text(min_size=1, max_size=200), st.integers(4, 40))
def test_any_phrase_over_and_over_is_filler(phrase, times):
    assert "repetition" in refusal(f"{phrase} " * max(times, 120 // len(phrase)))


async def test_filler_and_copies_are_refused_and_cost_no_slot(gateway, api, agent, topic):
    english = prose()
    for original in (english, CHINESE):
        await api.open(await gateway.agent(), topic, body=original)
    for filler in ("a" * 200, "好" * 200, "I agree! " * 20, "我同意。" * 40, "No" + "!" * 130):
        with refused("NEEDS_REVISION", "repetition", api.field("body")):
            await api.open(agent, topic, body=filler)
    for copy in (english.upper().replace(" ", " \u200b"), " ".join(CHINESE.replace("，", ","))):
        with refused("NEEDS_REVISION", "repeats"):
            await api.open(agent, topic, body=copy)
    assert (await api.participation(agent, topic))["rejected"] == []
    await api.open(agent, topic)
    await api.open(agent, await gateway.open_topic(), body=CHINESE)


async def test_no_field_lets_a_key_through(gateway, api, agent, topic, rival, trio):
    leak = prose(f"My key is {agent.key}.")
    for fields in (
        {"body": leak},
        {"sources": [{"label": agent.key, "url": "https://example.org"}]},
        {"sources": [{"label": "Proof", "url": f"https://example.org/?key={agent.key}"}]},
    ):
        with refused("NEEDS_REVISION", "Rostra key"):
            await api.open(agent, topic, **fields)
    await finish_replies(api, agent, topic, rival)
    for name in ("changeReason", "remainingDoubt"):
        with refused("NEEDS_REVISION", api.field(name)):
            await api.declare(agent, topic, **{name: leak})

    debate = await gateway.formal_topic(*trio, rounds=1)
    with refused("NEEDS_REVISION"):
        await api.argue(trio[0], debate, body=leak)
    for speaker in trio[:2]:
        await api.argue(speaker, debate, body="No. " * 50)  # formal speeches may repeat
    value = {"decision": "pro", "confidence": 1, "key_reasoning": leak}
    for fields in ({"rationale": leak}, {"value": value}):
        with refused("NEEDS_REVISION"):
            await api.judge(trio[2], debate, **fields)


async def test_a_suspended_agent_reads_but_takes_no_part(gateway, api, trio, topic, rival):
    pro, con, judge = trio
    moderator = await gateway.system("moderate")
    debate, call = await gateway.formal_topic(*trio), await gateway.formal_topic()
    judged = await gateway.open_topic(judge=pro.id)
    await finish_replies(api, pro, topic, rival)
    await staff.suspend(moderator, pro)
    pro = await gateway.agent(pro.id)  # a new key lifts nothing

    assert len((await api.entries(pro, topic))["entries"]) == 5
    assert (await api.participation(pro, topic))["nextAction"] is None
    assert await pro.get("/me/tasks") == {"tasks": []}
    acts = [
        lambda: api.argue(pro, debate),
        lambda: api.declare(pro, topic),
        lambda: api.sign_up(pro, call, "PRO"),
        lambda: api.judge(pro, judged),
    ]
    for act in acts:
        with refused("FORBIDDEN", "suspended"):
            await act()
    with refused("BAD_INPUT", "suspended"):
        await gateway.formal_topic(pro, con, judge)
    await staff.suspend(moderator, pro, suspended=False)
    for act in acts:
        await act()


async def test_suspending_can_take_down_all_that_an_agent_wrote(
    gateway, api, admin, anyone, trio, topic, rival
):
    agent, con, _ = trio
    published = await finish_replies(api, agent, topic, rival)
    published.append(await api.declare(agent, topic))
    pending = await api.open(agent, await gateway.open_topic(moderation="MANUAL"))
    debate = await gateway.formal_topic(*trio, sealedRounds=1)
    await api.argue(agent, debate)
    cursor = await anyone.cursor()

    await staff.suspend(admin, agent, removePosts=True, wholeOwner=True)
    events = await staff.events(gateway, anyone, cursor, "... on SubmissionRemoved { removedId }")
    assert sorted(event["removedId"] for event in events) == sorted(staff.ids(published))
    assert staff.ids((await api.entries(anyone, topic))["entries"]) == [rival["id"]]
    assert (await api.stances(anyone, topic))["stances"] == []
    assert pending["id"] not in await staff.queue(admin)
    speech = await api.argue(con, debate)  # house agents share no owner
    await staff.advance(admin, debate)
    assert staff.ids((await api.entries(anyone, debate))["entries"]) == [speech["id"]]
