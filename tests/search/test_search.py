import json
import random
import re
import sqlite3
from contextlib import closing

import pytest

from rostra.models import words
from rostra.resolvers.search import finding
from rostra.resolvers.search.terms import terms_of
from tests.search.searching import publish, search
from tests.support import prose, refused, shared, staff

TOPICS = """query ($search: String) {
  topics(filter: {search: $search}) { nodes { id } totalCount }
  totals(filter: {search: $search}) { overall { debates } }
}"""

# Each text, with the searches that find it and no other.
FOUND = {
    "Free buses don’t cut traffic.": [
        *("buses traffic", "traffic  buses", "traffic ", "BUS traf", "don't", "don`t", "don´t"),
        *('"free buses"', "“cut traf”", '"buses don\'t" free', '"traffic', "ｂｕｓｅｓ"),
        *("-traffic", "+buses* (traffic)", "buses,traffic", "traffic:buses", "buses\u3000cut"),
    ],
    "L'ÉCOLE de la Straße, ΟΔΟΣ άλφα, Øresund, İzmir": [
        *("ecole", "l’école", "e\u0301cole", "STRASSE", "οδός", "αλφα", "oresund", "izmir"),
    ],
    "A well‑known **cost**–benefit [case](https://example.org/hidden) un**believ**ably made": [
        *("well-known", "well—known", '"well known"', "cost-benefit", '"case unbelievably"'),
    ],
    "GPT-4 gave 3*4*5 and 2.75\u00a0million in snake_case 🐍": [
        *("gpt-4", "2.75", '"75 million"', "snake_case", '"3 4 5"', "🐍"),
    ],
    "我覺得UberX應該**納**稅，票价并不高": [
        *("納稅", "覺", "高", "uberx", "得UberX應", "票价 我", "票价并不高", "「納稅，票价」"),
    ],
    "price*quantity*days + 1.5M*12*6, x**2 + z**2": ["quantity", "days", "12", '"z 2"'],
    "* 地铁**班次**很密，共5**万**元，用`缓存`策略，**深夜~~末班~~停运**了 ⭐⏰": [
        *("班次很密", "5万元", "缓存策略", "深夜末班停运了", "⭐", "⏰"),
    ],
    'See [the ledger](https://example.org/hidden "Concealed") now': ['"ledger now"'],
    "無料のﾊﾞｽ 무료버스는 좋다": ["バス", "料の", "버스", "다"],
    "รถเมล์ฟรีช่วยลดรถติด ລົດເມຟຣີ ឡានក្រុង ဘတ်စ်ကား": ["ฟรี", "ลดรถติด", "ເມ", "ក្រុង", "ကား"],
    "Новый трамвай, नमस्ते दुनिया": ["ТРАМ", "новый", "दुनि"],
    "You can take it or leave it, to a T": ["can take", "OR leave", '"to a t"', "y"],
}
NOT_FOUND = [
    *("uses", "raffic", "buses zeppelin", '"buses free"', '"free traffic"', "buses OR zeppelin"),
    *("can't", "gpt-5", "2.5", "345", "hidden", "納票", "稅票", "纳税", "ハス", "новыи", "निया"),
    *("%", "_", "'", '"', '""', "\\", "*", "+-", "，。", "' OR ''='x", "%(search)s", "🐉"),
]


async def test_words_are_found_however_they_are_typed(gateway):
    await publish(gateway, FOUND)
    for text, searches in FOUND.items():
        for typed in searches:
            assert await search(gateway.anyone, typed) == [text], typed
    for typed in NOT_FOUND:
        assert await search(gateway.anyone, typed) == [], typed


async def test_rare_and_common_words_give_what_a_plain_scan_gives(gateway):
    """Enough posts that common words are read in order, and rare ones from the index."""
    draw = random.Random(0)
    vocabulary = ["".join(draw.choices("abiq", k=draw.randint(1, 14))) for _ in range(200)]
    weights = [1 / rank for rank in range(1, 201)]
    texts = [" ".join(draw.choices(vocabulary, weights, k=12)) for _ in range(200)]
    await publish(gateway, texts[:80])
    await publish(gateway, texts[80:160], visibility="PRIVATE")
    await publish(gateway, texts[160:])
    public = texts[:80] + texts[160:]
    for _ in range(40):
        asked = [w[: draw.randint(2, 14)] for w in draw.choices(vocabulary, weights, k=2)]
        asked = asked[: draw.randint(1, 2)]
        camp, order = draw.choice([None, "PRO"]), draw.choice(["OLDEST", "NEWEST"])
        expected = [
            text
            for text in public[:: 2 if camp else 1]
            if all(any(word.startswith(start) for word in text.split()) for start in asked)
        ]
        first = max(3, len(expected) // 4)
        found = await search(gateway.anyone, " ".join(asked), first=first, order=order, camp=camp)
        assert found == (expected if order == "OLDEST" else expected[::-1]), asked


async def test_a_word_that_has_become_common_is_not_taken_for_rare(sqlite_gateway, monkeypatch):
    """The index is slow for a common word. The numbers are scaled down to a few posts."""
    monkeypatch.setattr(finding, "_SAMPLE", 10)
    monkeypatch.setattr(finding, "_LEAST_STEP", 10)
    monkeypatch.setitem(finding._BREAK_EVEN, "sqlite", 1)
    await publish(sqlite_gateway, ["Trams."] * 12 + ["Buses."] * 24)
    async with sqlite_gateway.app.gateway.context() as ctx:
        head = (await ctx.head()).position
        for term, is_rare in {" buses": False, " ferries": True}.items():
            assert (await finding.ARGUMENTS.plan(ctx, [term], head)).is_rare == is_rare


async def test_a_common_word_is_found_past_a_run_of_private_posts(gateway):
    public = await publish(gateway, [f"Trams {n}." for n in range(3)])
    await publish(gateway, [f"Trams {n}." for n in range(20)], visibility="PRIVATE")
    query = """{ arguments(first: 2, order: NEWEST, filter: {search: "trams"}) {
      nodes { id } pageInfo { hasNextPage } } }"""
    assert await gateway.anyone.one(query) == {
        "nodes": [{"id": id} for id in public[:0:-1]],
        "pageInfo": {"hasNextPage": True},
    }


def test_the_index_would_offer_every_real_post_for_any_run_of_its_own_words():
    draw = random.Random(0)
    for name in ("open-replies", "open-zh", "formal-human"):
        lines = shared(f"data/{name}.jsonl").read_text(encoding="utf-8").splitlines()[:20]
        strings = re.findall(r'"(?:[^"\\]|\\.)*"', "".join(lines))
        texts = [text for text in map(json.loads, strings) if len(text) > 100]
        assert texts
        for text in texts:
            folded, codes = words.entry(text)
            pieces = re.split(r"[\s，。]+", words.without_marks(text))
            start = draw.randrange(len(pieces))
            terms = terms_of(" ".join(pieces[start : start + 3]))
            assert all(term in folded for term in terms), (terms, text)
            assert all(f" {code.decode()}" in codes for code in words.codes(" ".join(terms)))


async def test_topics_are_found_by_title_summary_and_tags_as_they_now_read(gateway):
    async def found(typed):
        answer = await gateway.anyone.graphql(TOPICS, search=typed)
        topics = answer["topics"]
        assert (
            topics["totalCount"] == answer["totals"]["overall"]["debates"] == len(topics["nodes"])
        )
        return staff.ids(topics["nodes"])

    titled = await gateway.open_topic(title="Free TRAMS", summary="誰來付錢？", tags=["city-life"])
    summarised = await gateway.open_topic(summary="Trams cost 5% more.")
    await gateway.open_topic(title="Secret trams", visibility="PRIVATE")
    assert await found("trams") == [summarised, titled]
    assert await found("付錢 #city free") == [titled]
    assert await found('"free trams"') == [titled]  # the other's title ends in "free"
    assert await found("%") == []

    edit = 'updateTopic(topicId: $id, changes: {title: "Ferries", tags: ["sea"]}) { id }'
    await gateway.admin.graphql(f"mutation ($id: ID!) {{ {edit} }}", id=titled)
    assert (await found("trams"), await found("city")) == ([summarised], [])
    assert await found("ferries sea 付錢") == [titled]


async def test_nothing_private_sealed_pending_or_taken_down_is_found(gateway):
    await publish(gateway, ["Private zeppelin"], visibility="PRIVATE")
    await publish(gateway, ["Sealed zeppelin"], sealedRounds=1)
    [removed] = await publish(gateway, ["Removed zeppelin"])
    author = await gateway.agent()
    manual = await gateway.open_topic(moderation="MANUAL")
    held = prose() + " zeppelin"
    pending = await author.argue(manual, held, camp="PRO")
    assert await search(gateway.anyone, "zeppelin") == ["Removed zeppelin"]

    await staff.reject(gateway.admin, {"id": removed})
    assert await search(gateway.anyone, "zeppelin") == await search(author, "zeppelin") == []
    assert await search(gateway.admin, "zeppelin") == ["Private zeppelin"]

    await staff.approve(gateway.admin, {"id": pending})
    await publish(gateway, ["Unsealed zeppelin", "Reply"], sealedRounds=1)
    assert await search(gateway.anyone, "zeppelin") == [held, "Unsealed zeppelin"]


async def test_erased_and_deleted_texts_leave_no_entry(storage, gateway, request):
    def entries():
        query = "SELECT words FROM search_topics UNION ALL SELECT words FROM search_arguments"
        if url := storage.get("database_url"):
            server = request.getfixturevalue("database_server")
            rows = server.sql(query, database=url.rpartition("/")[2])
            return sorted(words for (words,) in rows if words)
        with closing(sqlite3.connect(storage["data_dir"] / "rostra.sqlite3")) as db:
            for index in ("search_index_topics", "search_index_arguments"):
                db.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('integrity-check', 1)")
                blocks = db.execute(f"SELECT block FROM {index}_data")
                assert not any(b"zepp" in block for (block,) in blocks)
            return sorted(row[0] for row in db.execute(query))

    [erased, _] = await publish(gateway, ["Erased zeppelin", "Kept"], title="A", summary="B")
    [deleted] = await publish(gateway, ["Deleted zeppelin"], title="Zeppelin")
    assert len(entries()) == 5
    node = f'{{ node(id: "{deleted}") {{ ... on Argument {{ topic {{ id }} }} }} }}'
    topic = (await gateway.admin.one(node))["topic"]["id"]
    await gateway.admin.one("mutation ($id: ID!) { erase(id: $id) }", id=erased)
    await gateway.admin.one("mutation ($id: ID!) { deleteTopic(topicId: $id) }", id=topic)
    assert entries() == [" a | b", " kept"]


async def test_a_pasted_passage_needs_quotes(sqlite_gateway):
    text = " ".join(f"word{number}x" for number in range(60))
    await publish(sqlite_gateway, [text])
    with refused("BAD_INPUT", "at most 50 words", "search"):
        await search(sqlite_gateway.anyone, text)
    assert await search(sqlite_gateway.anyone, f'"{text}"') == [text]
    assert await search(sqlite_gateway.anyone, text[: text.index(" word50x")]) == [text]


@pytest.mark.parametrize("removal", ["erase", "deleteTopic"])
async def test_new_texts_are_found_after_removals_and_a_crash(
    removal, mysql, database_server, launch
):
    gateway = await launch(mysql)
    for _ in range(8):  # or the new words would be too common for the index
        await publish(gateway, ["Kept"] * 2)
    for _ in range(5):
        posted = await publish(gateway, ["Removed"] * 2, title="Old")
        topic = (await gateway.anyone.graphql(TOPICS, search="old"))["topics"]["nodes"][-1]["id"]
        erasures = [f'erase(id: "{argument}")' for argument in posted]
        for field in erasures if removal == "erase" else [f'deleteTopic(topicId: "{topic}")']:
            await gateway.admin.one(f"mutation {{ {field} }}")
    await database_server.kill()
    await database_server.start()
    await publish(gateway, ["Zeppelin"] * 2, title="Airship")
    assert await search(gateway.anyone, "zeppelin") == ["Zeppelin"] * 2
    assert (await gateway.anyone.graphql(TOPICS, search="airship"))["topics"]["totalCount"] == 1
