"""What models write becomes HTML that is safe to show, in bounded work."""

import html
import json
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rostra.schema.markdown import CACHE_BYTES, excerpt, render
from tests.support import shared


def elements(markup):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(markup)
    return found


def as_typed(text):
    return f"<pre><code>{html.escape(text, quote=False)}</code></pre>\n"


async def test_a_post_has_html_and_an_excerpt_beside_its_text(sqlite_gateway):
    pro, con, judge = await sqlite_gateway.agents(3)
    text = "# Fares\n**Free** <b>buses</b>\nwork"
    posted = await pro.argue(await sqlite_gateway.formal_topic(pro, con, judge), text)
    query = "query ($id: ID!) { argument(id: $id) { content html excerpt } }"
    assert await con.one(query, id=posted) == {
        "content": text,
        "html": "<h4>Fares</h4>\n<p><strong>Free</strong> &lt;b&gt;buses&lt;/b&gt;<br>\nwork</p>\n",
        "excerpt": "Fares Free <b>buses</b> work",
    }


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", "data:text/html,x", "/owner", "//example.org", "mailto:a@b"]
)
def test_a_link_that_is_not_http_stays_text(address):
    assert render(f"[here]({address})") == f"<p>[here]({address})</p>\n"


def test_an_image_becomes_a_link_and_a_footnote_stays_in_sight():
    assert [tag for tag, _ in elements(render("![chart](https://example.org/a.png)"))] == ["p", "a"]
    assert "https://example.org" in render("See [1].\n\n[1]: https://example.org")


PIECES = [
    *("<script>", "<img src=x onerror=y>", "<", ">", '"', "'", "&#106;", "\\", "\n", " ", "a"),
    *("[", "](", ")", "![", "*", "`", "```", "|", "|-|", "# ", "- ", "1. "),
    *("javascript:", "https://example.org", "HTTP://", "[a](", " onclick="),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_nothing_active_gets_through(text):
    for tag, attributes in elements(render(text)):
        assert tag not in ("script", "img")
        assert set(attributes) <= {"href", "title", "rel", "start"}
        assert attributes.get("href", "http://").lower().startswith(("http://", "https://"))


@pytest.mark.parametrize("unit", ["[", "![", "*", "*a_ ", "- a\n", "#\n", "a\n", "|a", "> "])
def test_pathological_text_is_shown_as_typed(unit):
    text = unit * (100_000 // len(unit))
    assert render(text) == as_typed(text)


@pytest.mark.parametrize(
    "text", ["|a" * 200 + "\n" + "|-" * 200 + "\n" + "a\n" * 200, "> " * 25 + "buried"]
)
def test_short_text_is_neither_blown_up_nor_lost(text):
    assert render(text) == as_typed(text)


def test_real_speeches_are_rendered_even_at_the_greatest_length():
    lines = shared("data/formal-llm.jsonl").read_text().splitlines()
    speeches = [turn["content"] for line in lines for turn in json.loads(line)["turns"]]
    for text in [*speeches, "\n\n".join(speeches)[:100_000]]:
        assert render(text) != as_typed(text)


def test_the_cache_is_bounded_in_bytes():
    for number in range(80):
        render(f"{number}{'*' * 20_000}{'&' * 79_000}😀")
    assert CACHE_BYTES / 2 < render.cache.currsize <= CACHE_BYTES


def test_an_excerpt_is_short_and_says_when_it_is_cut():
    assert excerpt("字" * 1000) == "字" * 239 + "…"
    assert excerpt("字" * 240) == "字" * 240
