"""A bare web address becomes a link, and no character in it is taken for a mark."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

# The parser stops at the colon, by which time it has taken the scheme as text.
_SCHEME = re.compile(r"(?<![A-Za-z0-9])https?\Z")
# Chinese puts no space after an address, so it ends at the first character of such a script.
_CHARACTER = r"(?:\\_|(?!\*\*)[^\s<>()\[\]{}\"`\\|\u2000-\U0010ffff])"
_REST = re.compile(rf"://(?=\w)(?:{_CHARACTER}|\({_CHARACTER}{{0,200}}+\))++")
_TRAILING = ".,;:!?'*_~\\"


def _address(state: StateInline, silent: bool) -> bool:
    scheme = None if silent else _SCHEME.search(state.pending[-6:])
    if not scheme or not (rest := _REST.match(state.src, state.pos, state.posMax)):
        return False
    typed = rest[0].rstrip(_TRAILING)
    address = scheme[0] + typed.replace("\\_", "_")
    state.pending = state.pending.removesuffix(scheme[0])
    if state.linkLevel:
        state.pending += address
    else:
        state.push("link_open", "a", 1).attrSet("href", state.md.normalizeLink(address))
        state.push("text", "", 0).content = address
        state.push("link_close", "a", -1)
    state.pos += len(typed)
    return True


def plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.after("text", "address", _address)
