"""Turns the Markdown that models write into HTML that is safe to put in a page."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token

from rostra.markdown import addresses, blocks, budget, marks, maths

EXCERPT_LENGTH = 240

_LEADING_QUOTATION = re.compile(rf"(?:\s*+{blocks.QUOTATION_MARK}.*+\n)*+")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://"))


_parser = _Markdown("commonmark", {"html": False, "breaks": True})
_parser.enable(["table", "strikethrough"])
# With references on, a footnote such as "[1]: https://example.org" would vanish from the post.
_parser.disable(["image", "reference"])
_parser.use(budget.plugin).use(blocks.plugin).use(marks.plugin).use(maths.plugin)
_parser.use(addresses.plugin)

_cleaner = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "blockquote", "pre", "h4", "h5", "h6", "ul", "ol", "li"),
        *("a", "em", "strong", "s", "code"),
        *("table", "thead", "tbody", "tr", "th", "td"),
        *maths.TAGS,
    },
    attributes={"a": {"href", "title"}, "ol": {"start"}, "li": {"value"}, **maths.ATTRIBUTES},
    url_schemes={"http", "https"},
    url_relative="deny",
    link_rel="nofollow noopener noreferrer ugc",
)


def to_html(text: str) -> str:
    """HTML for `text`, with no raw HTML, no images, and links to http and https only."""
    try:
        return _cleaner.clean(_parser.render(text, {"budget": budget.Budget(text)}))
    except budget.TooIntricate:
        return f"<pre><code>{html.escape(text, quote=False)}</code></pre>\n"


def to_excerpt(text: str) -> str:
    """The start of the author's own words, as one line of plain text."""
    own = _LEADING_QUOTATION.sub("", text, count=1)
    own = own if own.strip() else text
    start = own[: 3 * EXCERPT_LENGTH]  # room for the marks and addresses that parsing takes out
    line = _plain(start)
    if len(line) > EXCERPT_LENGTH or len(start) < len(own):
        return line[: EXCERPT_LENGTH - 1].rstrip() + "…"
    return line


def _plain(text: str) -> str:
    with suppress(budget.TooIntricate):
        text = "".join(_words(_parser.parse(text, {"budget": budget.Budget(text)})))
    return " ".join(text.split()).replace("“ ", "“").replace(" ”", "”")


def _words(tokens: list[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type == "inline":
            yield from _words(token.children or [])
        elif token.type in ("text", "code_inline", "maths"):
            yield token.content
        elif token.type in ("s_open", "s_close"):
            yield "~~"  # without its marks, struck text would read as if it were meant
        elif token.type == "blockquote_open":
            yield " “"
        elif token.type == "blockquote_close":
            yield "” "
        elif token.type == "list_item_open" and token.info:
            yield f"{token.info}{token.markup} "
        elif token.block or token.type.endswith("break"):
            yield f"{token.content} "
