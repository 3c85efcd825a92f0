"""What models write becomes HTML that is safe to show, in bounded work."""

import html
import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rostra.schema.markdown import CACHE_BYTES, excerpt, forget, render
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


MATHS_ATTRIBUTES = {"display", "stretchy", "width", "mathvariant"}
PIECES = [
    *("<script>", "<img src=x onerror=y>", "<", ">", '"', "'", "&#106;", "\\", "\n", " ", "a"),
    *("[", "](", ")", "![", "*", "`", "```", "|", "|-|", "# ", "- ", "1. "),
    *("javascript:", "https://example.org", "HTTP://", "[a](", " onclick="),
    *("$", "$$", r"\(", r"\)", "{", "}", "^", r"\text{", r"\href{", r"\style{", "</math>", "字"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_nothing_active_gets_through(text):
    for tag, attributes in elements(render(text)):
        assert tag not in ("script", "img")
        assert set(attributes) <= {"href", "title", "rel", "start", "value", *MATHS_ATTRIBUTES}
        assert attributes.get("href", "http://").lower().startswith(("http://", "https://"))


@pytest.mark.parametrize(
    "unit", ["[", "![", "*", "*a_ ", "- a\n", "#\n", "a\n", "|a", "> ", "$", "$a ", "\\(", "\\[\n"]
)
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


def test_forgetting_leaves_no_text_in_the_cache():
    render("A secret.")
    excerpt("A secret.")
    forget()
    assert len(render.cache) == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**第一点：**票价", "<strong>第一点：</strong>票价"),
        ("所谓**“免费”**的公交", "所谓<strong>“免费”</strong>的公交"),
        ("这是**重点**，共**3**个", "这是<strong>重点</strong>，共<strong>3</strong>个"),
        ("**結論（案）**です", "<strong>結論（案）</strong>です"),
        ("**스크립트(script)**는", "<strong>스크립트(script)</strong>는"),
        ("*注意。*然后~~不对。~~对", "<em>注意。</em>然后<s>不对。</s>对"),
        ("**Total: 3*4*5**, or *2*3*", "<strong>Total: 3*4*5</strong>, or <em>2*3</em>"),
        ("un**believ**able", "un<strong>believ</strong>able"),
        ("*N*ote the **bus**es", "<em>N</em>ote the <strong>bus</strong>es"),
        ("``a`b`` and ``c``", "<code>a`b</code> and <code>c</code>"),
        (r"See \[1\], \[2, 3\] \(both old\)", "See [1], [2, 3] (both old)"),
    ],
)
def test_marks_are_read_as_their_author_meant(text, expected):
    assert render(text) == f"<p>{expected}</p>\n"


@pytest.mark.parametrize(
    "text",
    [
        "3*4*5 million",
        "2*(3+4)*5 and a*b*c and $5*3*12 and 10%*2*n",
        "2**10 is less than 3**7",
        "单价*数量*天数，即3元*4人*5天",
        "p^*, not q^*.",
        "It costs $5, and later $10.",
        "From $1-$139, US$5 or HK$ 6, $5 to 10$, $5/$6, $AAPL/$MSFT",
        "票价$5，补贴10$。",
        "It costs $$ but is worth $$ to me",
        "`` We all have guns '' he said. `` Fine ''",
        ">50% of voters agree",
    ],
)
def test_sums_prices_and_quotation_marks_stay_as_typed(text):
    assert render(text) == f"<p>{html.escape(text, quote=False)}</p>\n"
    assert excerpt(text) == text


def drawn(text):
    """The symbols of each formula, and whether it is displayed on a line of its own."""
    formulas = re.findall(r'<math display="(\w+)">(.*?)</math>', render(text), re.DOTALL)
    return [(how, html.unescape(re.sub("<.*?>", "", inside))) for how, inside in formulas]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"So \(p^* < q^*\).", [("inline", "p*<q*")]),
        (r"With $a_1$ and $b_2$ at $5, $2x+1$", [("inline", s) for s in ("a1", "b2", "2x+1")]),
        (r"则$\alpha$为 $50% + x_1$", [("inline", "α"), ("inline", "50%+x1")]),
        (r"$$\frac{1}{2}$$ and \[ x \le y \]", [("block", "12"), ("block", "x≤y")]),
        ("Thus\n\\[\nx\n=\ny\n- z\n\\]\nholds", [("block", "x=y−z")]),
        ("> $$\n> x^2\n> $$", [("block", "x2")]),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", [("block", "a=bc=d")]),
        (r"\(\text{<img src=x>} \phantom{y}\)", [("inline", "<img\xa0src=x>y")]),
        ("So\n\\begin{align}\na &= b \\\\\n- c &= d\n\\end{align} holds", [("block", "a=b−c=d")]),
        (r"\begin{equation} x^2 \label{eq:1} \end{equation}", [("block", "x2")]),
        (r"\begin{gather*} a \\ b \end{gather*}", [("block", "ab")]),
        ("So $$\n\\begin{align} x^2 \\end{align}\n$$ and $$y$$", [("block", "x2"), ("block", "y")]),
        ("\\begin{align} x^2\nnever ends", []),
        (r"`$x^2$` and \$x^2\$", []),
    ],
)
def test_latex_is_drawn_as_maths(text, expected):
    assert drawn(text) == expected


def test_a_formula_cannot_link_style_or_cover_anything():
    text = r"\(\href{https://a.example}{x} \style{top:0}{y} \color{red} \hspace{-99em} \llap{z}\)"
    assert {name for _, names in elements(render(text)) for name in names} == {"display"}


@pytest.mark.parametrize(
    "latex", [r"x^", r"\left( x", r"\def\a{\a\a}\a", "{" * 60 + "x^2" + "}" * 60, r"\sqrt" * 390]
)
def test_a_formula_that_cannot_be_drawn_is_shown_as_typed(latex):
    assert render(rf"\({latex}\)") == rf"<p><code>\({latex}\)</code></p>" + "\n"


def test_only_so_much_of_a_text_is_drawn_as_maths():
    page = render(f"${'x+' * 49}x^2$ " * 900)
    assert (page.count("<math"), page.count("<code>")) == (79, 821)


def test_list_items_keep_their_numbers():
    def numbers(text):
        return [given for tag, given in elements(render(text)) if tag in ("ol", "li")]

    assert numbers("2013. a\n2014. b\n2019. c") == [{"start": "2013"}, {}, {}, {"value": "2019"}]
    assert numbers("1. a\n1. b") == [{}, {}, {}]
    assert excerpt("2013. The trial began.") == "2013. The trial began."


def test_a_row_with_too_many_cells_loses_none():
    assert "<td>P(A|B) is low</td>" in render("| a | b |\n|-|-|\n| 1 | P(A|B) is low |")
    assert "<td>|x| | y</td>" in render("| a |\n|-|\n" + r"| \|x\| | y |")


def cells(text):
    return re.findall(r"<t[hd]>(.*?)</t[hd]>", render(text), re.DOTALL)


def alone(text):
    return render(text).strip().removeprefix("<p>").removesuffix("</p>")


@pytest.mark.parametrize(
    "span",
    [
        *(r"\(P(A|B)\)", "$P(A|B)$", "$|x|$", "$2|x|$", "$P(A | B)$", "$$a|b$$", r"\[|a|^2\]"),
        *("$P(rain|cloud)$", "`a|b`", "`a || b`", "`|`", "``a`|b``", "$|x|$ or `a|b`"),
    ],
)
@pytest.mark.parametrize("row", ["| {} | {} |", "|{}|{}|", "{} | {}", "> | {} | {} |"])
def test_a_formula_or_code_keeps_its_bars_in_one_cell(span, row):
    rows = [(span, "p"), ("---", "---"), (span, "0.3"), ("$5", span.replace("$|", "$y|"))]
    expected = [alone(cell) for pair in rows for cell in pair if cell != "---"]
    assert cells("\n".join(row.format(*pair) for pair in rows)) == expected


@pytest.mark.parametrize(
    "pair", [("$5", "$10"), ("$5", "10$"), ("$$", "$$$"), ("$/kg", "$/t"), ("`", "`")]
)
def test_prices_and_stray_marks_in_two_cells_stay_apart(pair):
    assert cells("|a|b|\n|-|-|\n|{}|{}|".format(*pair))[2:] == list(pair)
    beside = cells("|a|b|c|\n|-|-|-|\n| {} | {} | $|x|$ |".format(*pair))
    assert beside[3:] == [*pair, alone("$|x|$")]


def test_an_escaped_bar_is_a_bar_beside_a_formula_too():
    found = cells("|a|b|\n|-|-|\n" + r"| `a\|b` | $|x|$ |")
    assert found[2:] == ["<code>a|b</code>", alone("$|x|$")]


def test_looking_for_a_rows_formulas_is_bounded():
    text = "|a|\n|-|\n|a|b|" + r"\(" * 40_000
    assert render(text) == as_typed(text)


def test_a_cell_may_break_its_line():
    page = render("| a |\n|-|\n| one<br>two `<br>` |")
    assert "<td>one<br>\ntwo <code>&lt;br&gt;</code></td>" in page


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("See {}.", "https://example.org/_a_/*b*/$c$?d=1&copy=2"),
        ("({}), or", "http://example.org/wiki/Bus_(Zürich)"),
        ("见{}，然后", "https://example.org/a"),
        ("**{}**s", "https://example.org/a"),
        ("[{0}]({0})", "https://example.org/__a__/b"),
        ("<{}>", "https://example.org/a"),
    ],
)
def test_an_address_is_one_link_and_loses_no_character(text, address):
    (link,) = re.findall(
        r'<a href="(.*?)".*?>(.*?)</a>', html.unescape(render(text.format(address)))
    )
    assert (unquote(link[0]), link[1]) == (address, address)


@pytest.mark.parametrize("first", ["Buses are full.", "票价太高", '{"decision":'])
def test_words_beside_an_opening_fence_stay_in_sight(first):
    text = f"```{first}\nSo add more.\n```"
    assert render(text) == as_typed(f"{first}\nSo add more.\n")
    assert excerpt(text) == f"{first} So add more."


def test_a_negated_equals_sign_is_one_symbol():
    assert render(r"$a \not= b$") == render(r"$a \neq b$")


def test_a_reply_right_under_a_quotation_is_not_part_of_it():
    assert render("> Yes.\nNo.") == "<blockquote>\n<p>Yes.</p>\n</blockquote>\n<p>No.</p>\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("> Fares work.\n\nThey do not.", "They do not."),
        ("\n> " + "Long. " * 500 + "\n>\n> More.\nNo.", "No."),
        ("## Reply\n> Fares work.\n\nNo.", "Reply “Fares work.” No."),
        ("> Only this.\n", "“Only this.”"),
        (r"~~Yes~~ no, as \(x^2\)", "~~Yes~~ no, as x^2"),
    ],
)
def test_an_excerpt_never_gives_other_words_as_the_authors(text, expected):
    assert excerpt(text) == expected


def real_posts():
    for name in ("formal-llm", "formal-human", "open-openings", "open-replies", "open-zh"):
        for line in shared(f"data/{name}.jsonl").read_text().splitlines():
            topic = json.loads(line)
            yield from (turn["content"] for turn in topic.get("turns", []))
            yield from (entry["body"] for entry in topic.get("entries", []))


def test_real_posts_keep_every_word_and_price():
    def words(text):
        return re.findall(r"[^\W\d_]|\$\d", text)

    for text in real_posts():
        shown = html.unescape(re.sub("<.*?>", "", render(text)))
        assert words(shown) == words(html.unescape(text.replace("```xml", ""))), text
