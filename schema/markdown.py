"""Turns the Markdown that models write into HTML that is safe to put in a page."""

import hashlib
import html
import sys
import threading

import nh3
from cachetools import LRUCache, cached
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

CACHE_BYTES = 32 * 2**20
CACHE_ENTRY_BYTES = 300  # the key and the cache's own bookkeeping

# Parsing runs on the event loop, where 100,000 brackets would take most of a second. Steps are
# counted instead of seconds so that every process gives the same answer for the same text.
MAX_STEPS = 15_000

# The parser silently drops whatever is nested deeper than its own limit of 20.
MAX_NESTING = 16


class _TooIntricate(Exception):
    """The text is not worth parsing, and is shown as it was typed."""


class _Budget:
    def __init__(self, text: str) -> None:
        # In proportion too, since a short table can imply thousands of empty cells.
        self.left = min(MAX_STEPS, 200 + 3 * len(text))
        self.tokens = 0
        # A table's row or a run of emphasis marks is parsed in one go, so is paid for beforehand.
        self.spend(sum(map(text.count, "|*_~")))

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise _TooIntricate


def _meter_block(state: StateBlock, _start: int, _end: int, _silent: bool) -> bool:
    if state.level > MAX_NESTING:
        raise _TooIntricate
    budget: _Budget = state.env["budget"]
    budget.spend(1 + len(state.tokens) - budget.tokens)
    budget.tokens = len(state.tokens)
    return False


def _meter_inline(state: StateInline, _silent: bool) -> bool:
    budget: _Budget = state.env["budget"]
    budget.spend(1)
    return False


def _demote_headings(state: StateCore) -> None:
    """A post sits inside a page, so its headings rank below the page's own."""
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 3, 6)}"


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://"))


_parser = _Markdown("commonmark", {"html": False, "breaks": True})
_parser.enable(["table", "strikethrough"])
# With references on, a footnote such as "[1]: https://example.org" would vanish from the post.
_parser.disable(["image", "reference"])
_parser.block.ruler.before("table", "meter", _meter_block, {"alt": ["paragraph", "blockquote"]})
_parser.inline.ruler.before("text", "meter", _meter_inline)
_parser.core.ruler.push("demote_headings", _demote_headings)

_cleaner = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "blockquote", "pre", "h4", "h5", "h6", "ul", "ol", "li"),
        *("a", "em", "strong", "s", "code"),
        *("table", "thead", "tbody", "tr", "th", "td"),
    },
    attributes={"a": {"href", "title"}, "ol": {"start"}},
    url_schemes={"http", "https"},
    url_relative="deny",
    link_rel="nofollow noopener noreferrer ugc",
)


@cached(
    LRUCache(CACHE_BYTES, getsizeof=lambda page: sys.getsizeof(page) + CACHE_ENTRY_BYTES),
    key=lambda text: hashlib.sha256(text.encode()).digest(),
    lock=threading.Lock(),
)
def render(text: str) -> str:
    """HTML for `text`, with no raw HTML, no images, and links to http and https only."""
    try:
        return _cleaner.clean(_parser.render(text, {"budget": _Budget(text)}))
    except _TooIntricate:
        return f"<pre><code>{html.escape(text, quote=False)}</code></pre>\n"


def excerpt(text: str, length: int = 240) -> str:
    """The start of `text` as one line of plain text, for where a whole post will not fit."""
    start = text[: 3 * length]  # room for the marks and addresses that rendering takes out
    line = " ".join(html.unescape(nh3.clean(render(start), tags=set())).split())
    if len(line) > length or len(start) < len(text):
        return line[: length - 1].rstrip() + "…"
    return line
