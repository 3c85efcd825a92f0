import pytest

from rostra.resolvers.search.passages import passage
from tests.search.searching import publish

FILLER = "Evidence piles up. " * 200


def marked(text, search):
    return "".join(f"[{piece}]" if matched else piece for piece, matched in passage(text, search))


@pytest.mark.parametrize(
    ("text", "search", "shown"),
    [
        ("Free buses don’t cut traffic.", "TRAF don't", "Free buses [don’t] cut [traf]fic."),
        ("# Die **Straße** zum `Café`", "cafe strasse", "Die [Straße] zum [Café]"),
        ("- One\n- [two](https://a.example)", '"one two"', "[One two]"),
        ("他说：**票价**并不高，UberX也是", "价并 uber", "他说：票[价并]不高，[Uber]X也是"),
        ("*   **Cost:** buses are ***cheap***", "buses", "Cost: [buses] are cheap"),
        ("price*quantity + tax*rate", "rate", "price*quantity + tax*[rate]"),
        ("10%*5%*2 of `price*qty*days`", "qty", "10%*5%*2 of price*[qty]*days"),
        ("Fares are ~~free~~ $2 now", "fares", "[Fares] are ~~free~~ $2 now"),
        ("> Claim\n\n---\n\n| Q | v |\n|---|:-:|\n>50%", "claim", "[Claim] | Q | v | >50%"),
        ("A cost–benefit case", '"cost benefit" cost', "A [cost–benefit] case"),
        ("Nothing here", "zeppelin", "Nothing here"),
        ("Nothing here", "?", "Nothing here"),
    ],
)
def test_a_passage_marks_what_matched(text, search, shown):
    assert marked(text, search) == shown


@pytest.mark.parametrize("before", [0, 30, 230, 990, 1995, len(FILLER)])
def test_a_long_text_is_cut_around_its_match(before):
    text = f"{FILLER[:before]} Tallinn {FILLER[before:]}"
    shown = marked(text, "tallinn")
    assert "[Tallinn]" in shown and 200 < len(shown) < 270
    assert (shown[0] == "…", shown[-1] == "…") == (before > 100, before < len(FILLER))


@pytest.mark.parametrize("before", [0, 230, 995, 1020, 1995, len(FILLER)])
@pytest.mark.parametrize("last", ["Tallinn", "z", "don’t", "塔林"])
def test_the_last_word_is_marked(before, last):
    assert marked(f"{FILLER[:before]} {last}", last).endswith(f"[{last}]")


@pytest.mark.parametrize("length", [40, 100, 700])
def test_a_phrase_too_long_to_show_is_marked_as_far_as_it_is_shown(length):
    phrase = " ".join(f"w{number}" for number in range(100, 100 + length))
    shown = marked(f"{FILLER}{phrase} {FILLER}", f'"{phrase}"')
    assert "up. [w100 w101" in shown and shown.endswith("]…")


async def test_the_api_gives_a_passage_in_pieces(sqlite_gateway):
    await publish(sqlite_gateway, ["Free buses"])
    query = '{ arguments { nodes { passage(search: "BUS") { text matched } } } }'
    [found] = (await sqlite_gateway.anyone.one(query))["nodes"]
    pieces = [(piece["text"], piece["matched"]) for piece in found["passage"]]
    assert pieces == [("Free ", False), ("bus", True), ("es", False)]
