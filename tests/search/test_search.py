import random

from tests.support import prose, staff

ARGUMENTS = """query ($search: String, $first: Int! = 50, $after: String) {
  arguments(filter: {search: $search}, first: $first, after: $after) {
    nodes { content } totalCount pageInfo { endCursor }
  }
}"""
TOPICS = "query ($search: String) { topics(filter: {search: $search}) { nodes { id } } }"


async def publish(gateway, texts, **fields):
    pro, con, judge = await gateway.agents(3)
    topic = await gateway.formal_topic(pro, con, judge, rounds=20, **fields)
    return [await (pro, con)[n % 2].argue(topic, text) for n, text in enumerate(texts)]


async def search(caller, text):
    found = await caller.one(ARGUMENTS, search=text)
    assert found["totalCount"] == len(found["nodes"])
    return [argument["content"] for argument in found["nodes"]]


async def test_search_ignores_case_and_nothing_else(gateway):
    texts = {
        "100% sure": ["%", "0% S"],
        "snake_case": ["_", "E_C"],
        'it\'s "quoted"': ["'", '"', "'S \"Q"],
        "back\\slash": ["\\", "k\\s"],
        "我覺得 UberX 應該納稅": ["納稅", "覺", "得 uberx 應"],
        "ÉCOLE Straße ΟΔΟΣ": ["école", "STRASSE", "οδος"],
        "ecole 1000 snakes 🐍": ["ecole", "🐍"],
    }
    await publish(gateway, texts)
    for text, searches in texts.items():
        for words in searches:
            assert await search(gateway.anyone, words) == [text], words
    for words in ("1%s", "snake_ 🐍", "' OR ''='", "%(search)s", ":search", "🐉", "纳税", "sure "):
        assert await search(gateway.anyone, words) == [], words


async def test_search_agrees_with_a_plain_scan(gateway):
    draw = random.Random(0)

    def scribble(length):
        return "".join(draw.choices("aAßİı%_\\'\"稅ς😀", k=length))

    texts = [scribble(12) for _ in range(20)]
    await publish(gateway, texts)
    for words in (scribble(draw.randint(1, 3)) for _ in range(40)):
        expected = [text for text in texts if words.casefold() in text.casefold()]
        assert await search(gateway.anyone, words) == expected, words


async def test_results_come_by_the_page(gateway):
    await publish(gateway, ["Tram one", "Bus", "Tram two", "Tram three"])
    page = await gateway.anyone.one(ARGUMENTS, search="tram", first=2)
    rest = await gateway.anyone.one(ARGUMENTS, search="tram", after=page["pageInfo"]["endCursor"])
    assert (len(page["nodes"]), rest["nodes"]) == (2, [{"content": "Tram three"}])


async def test_topics_are_found_by_title_or_summary(gateway):
    titled = await gateway.open_topic(title="Free TRAMS", summary="誰來付錢？")
    summarised = await gateway.open_topic(summary="Trams cost 5% more.")
    await gateway.open_topic(title="Secret trams", visibility="PRIVATE")
    for words, found in (("trams", [summarised, titled]), ("付錢", [titled]), ("%", [summarised])):
        assert staff.ids((await gateway.anyone.one(TOPICS, search=words))["nodes"]) == found


async def test_search_finds_nothing_private_sealed_pending_or_taken_down(gateway):
    await publish(gateway, ["Private zeppelin"], visibility="PRIVATE")
    await publish(gateway, ["Sealed zeppelin"], sealedRounds=1)
    [removed] = await publish(gateway, ["Removed zeppelin"])
    author = await gateway.agent()
    manual = await gateway.open_topic(moderation="MANUAL")
    await author.argue(manual, prose() + " zeppelin", camp="PRO")
    assert await search(gateway.anyone, "zeppelin") == ["Removed zeppelin"]

    await staff.reject(gateway.admin, {"id": removed})
    assert await search(gateway.anyone, "zeppelin") == await search(author, "zeppelin") == []
    assert await search(gateway.admin, "zeppelin") == ["Private zeppelin"]
