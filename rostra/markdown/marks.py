"""When asterisks, tildes and backticks are marks, and when they are part of the text."""

import re
import unicodedata
from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough

Rule = Callable[[StateInline, bool], bool]

# Two backticks open a quotation in TeX and in much older text. As code they enclose one word,
# or something with a backtick in it.
_DOUBLE_BACKTICK_CODE = re.compile(r"``(?:`|[^`\s]{1,200}``|[^`]{0,200}`[^`])")
_BOLD_INSIDE_WORD = re.compile(r"\*\*[A-Za-z]{2,}+\*\*")


def _is_cjk(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WFH"


def _is_product(before: str, after: str) -> bool:
    return (before.isalnum() or before in ")]%）") and (after.isalnum() or after in "([$€£¥（")


def _adjusted(rule: Rule) -> Rule:
    """The same rule, with another view of which runs of marks may open and close."""

    def tokenize(state: StateInline, silent: bool) -> bool:
        start, earlier = state.pos, len(state.delimiters)
        if not rule(state, silent):
            return False
        run = state.src[start : state.pos]
        before = state.src[start - 1] if start else " "
        after = state.src[state.pos] if state.pos < state.posMax else " "
        if run == "*" and (before == "^" or _is_product(before, after)):
            last = state.delimiters[earlier - 1] if earlier else None
            ends_italics = last is not None and last.open and last.length == 1
            opens, closes = False, ends_italics and after.isalpha()  # as in `*N*ote`
        elif run[0] != "_" and (_is_cjk(before) or _is_cjk(after)):
            # CommonMark wants a space beside punctuation, and these scripts use no spaces.
            opens, closes = not after.isspace(), not before.isspace()
        elif run[0] == "*" and _is_product(before, after):
            opens = bool(_BOLD_INSIDE_WORD.match(state.src, start))
            closes = not (before.isdigit() and after.isdigit())  # `2**10`
        else:
            return True
        for delimiter in state.delimiters[earlier:]:
            delimiter.open, delimiter.close = opens, closes
        return True

    return tokenize


def _opening_quote(state: StateInline, silent: bool) -> bool:
    source, start = state.src, state.pos
    if not source.startswith("``", start) or _DOUBLE_BACKTICK_CODE.match(source, start):
        return False
    if not silent:
        state.pending += "``"
    state.pos += 2
    return True


def plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("emphasis", _adjusted(emphasis.tokenize))
    parser.inline.ruler.at("strikethrough", _adjusted(strikethrough.tokenize))
    parser.inline.ruler.before("backticks", "opening_quote", _opening_quote)
