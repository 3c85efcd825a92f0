"""Quotations, lists, tables, code blocks and headings."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from rostra.markdown import tables

# A line such as ">50% of voters" is a comparison.
QUOTATION_MARK = r">(?![\d=$€£¥])"
_QUOTED = re.compile(QUOTATION_MARK)
_LANGUAGE = re.compile(r"[A-Za-z][A-Za-z0-9+#_-]{0,19}")


def _quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Ends with its last marked line. In CommonMark, a reply on the next line would join it."""

    def is_quoted(line: int) -> bool:
        return bool(_QUOTED.match(state.src, state.bMarks[line] + state.tShift[line]))

    if not is_quoted(start) or not rules_block.blockquote(state, start, end, True):
        return False
    if not silent:
        stop = next((line for line in range(start, end) if not is_quoted(line)), end)
        state.env["budget"].spend(stop - start)
        line_max, state.lineMax = state.lineMax, stop
        rules_block.blockquote(state, start, stop, False)
        state.lineMax = line_max
    return True


def _keep_numbers(state: StateCore) -> None:
    """Items keep numbers such as 2013 and 2019. Only `1.` on every line is counted upward."""
    lists: list[list[Token]] = []
    for token in state.tokens:
        if token.type == "ordered_list_open":
            lists.append([])
        elif token.type == "list_item_open" and token.info:
            lists[-1].append(token)
        elif token.type == "ordered_list_close":
            items = lists.pop()
            if any(item.info != "1" for item in items):
                for previous, item in pairwise(items):
                    if int(item.info) != int(previous.info) + 1:
                        item.attrSet("value", int(item.info))


def _keep_first_lines(state: StateCore) -> None:
    """The parser drops what follows an opening fence, even if it is no language's name."""
    for token in state.tokens:
        first = token.info.strip()
        if token.type == "fence" and first and not _LANGUAGE.fullmatch(first):
            token.info, token.content = "", f"{first}\n{token.content}"


def _demote_headings(state: StateCore) -> None:
    """A post sits inside a page, so its headings rank below the page's own."""
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 3, 6)}"


def plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.at("blockquote", _quotation, {"alt": ["paragraph", "blockquote", "list"]})
    parser.block.ruler.at("table", tables.rule, {"alt": ["paragraph"]})
    parser.core.ruler.push("keep_numbers", _keep_numbers)
    parser.core.ruler.push("keep_first_lines", _keep_first_lines)
    parser.core.ruler.push("demote_headings", _demote_headings)
