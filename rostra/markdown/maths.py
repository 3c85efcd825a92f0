"""Finds LaTeX in a text and draws it as MathML, which a browser shows with no script."""

import html
import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererProtocol
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from rostra.markdown.lines import line_of

MAX_FORMULA = 2_000
MAX_LINES = 40
MAX_DEPTH = 40
# Of all the formulas in one text. Those past it are shown as they were typed.
MAX_CHARACTERS = 8_000
LEAST_CHARACTERS = 20  # what the shortest formula counts as

# None of these can link, set a colour or size, or move a symbol out of its place.
ATTRIBUTES = {
    "math": {"display"},
    **{tag: {"mathvariant"} for tag in ("mi", "mn", "mtext")},
    "mo": {"stretchy", "fence", "form", "separator", "movablelimits"},
    "mfrac": {"linethickness"},
    "mover": {"accent"},
    "mstyle": {"displaystyle"},
    "mspace": {"width"},
    "menclose": {"notation"},
    "mtable": {"displaystyle"},
    "mtd": {"columnalign"},
}
TAGS = {
    *ATTRIBUTES,
    *("mrow", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "munderover", "mtr"),
}

_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)", "$": "$"}
_DISPLAYED = ("$$", r"\[")
_OPENER = re.compile(r"\$\$|\\\[|\\\(|(?<![A-Za-z0-9$])\$(?=\S)")
_ENVIRONMENT = re.compile(r"\\begin(\{(?:equation|align|gather)\*?\})")
_UNESCAPED_DOLLAR = re.compile(r"(?<!\\)\$")
_NOTATION = re.compile(r"[\\^_=<>]")
_WORDS = re.compile(r"[A-Za-z]{3}|\d [A-Za-z]{2}|[^\x00-\u2e7f]|\*\*")
_CITATION = re.compile(r"[\w,–-]*(?:, [\w–-]+)*")
# A few lines of macros can expand to gigabytes.
_MACRO = re.compile(r"\\(?:def|newcommand|newenvironment|DeclareMathOperator)")
_SMALL_LENGTH = re.compile(r"[0-2](?:\.\d+)?(?:em)?")


def enclosed_at(source: str, start: int, limit: int) -> tuple[str, str] | None:
    """The opening mark and the LaTeX after it, unless these are prices."""
    if not (found := _OPENER.match(source, start, limit)):
        return None
    opener, rest = found[0], source[found.end() : min(limit, found.end() + MAX_FORMULA)]
    if opener == "$":
        closer = _UNESCAPED_DOLLAR.search(rest)
        length = closer.start() if closer else 0
        is_price = re.match(r"[\s(/,–-]\$|.\$[A-Za-z0-9$]", rest[length - 1 : length + 2])
        if is_price or "\n" in rest[:length]:
            return None
    else:
        length = rest.find(_CLOSERS[opener])
    return (opener, rest[:length]) if length > 0 else None


def _formula_at(source: str, start: int, limit: int) -> tuple[str, str] | None:
    """What is enclosed, unless it is prose or a citation in escaped brackets."""
    if not (enclosed := enclosed_at(source, start, limit)):
        return None
    opener, latex = enclosed
    is_prose = _WORDS.search(latex) or (opener == r"\[" and _CITATION.fullmatch(latex))
    if not latex.strip() or (is_prose and not _NOTATION.search(latex)):
        return None
    return opener, latex


def _inline(state: StateInline, silent: bool) -> bool:
    if not (formula := _formula_at(state.src, state.pos, state.posMax)):
        return False
    opener, latex = formula
    if not silent:
        token = state.push("maths", "math", 0)
        token.markup, token.content = opener, latex
    state.pos += 2 * len(opener) + len(latex)
    return True


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A displayed formula's lines may start with `-` or `=`, which must not become a list."""
    first = line_of(state, start)
    is_enclosed = start > 0 and line_of(state, start - 1).rstrip().endswith(_DISPLAYED)
    environment = None if is_enclosed else _ENVIRONMENT.match(first)
    if not environment and first[:2] not in _DISPLAYED:
        return False
    closer = rf"\end{environment[1]}" if environment else _CLOSERS[first[:2]]
    lines = []
    for number in range(start, min(end, start + MAX_LINES)):
        state.env["budget"].spend(1)
        lines.append(line_of(state, number))
        if closer in lines[-1][2 if number == start else 0 :]:
            break
    text = "\n".join(lines)
    if environment and closer in text:
        text = "$$" + text.replace(closer, f"{closer}$$", 1)
    elif len(lines) == 1:
        return False
    if not _formula_at(text, 0, len(text)):
        return False
    if not silent:
        state.line = start + len(lines)
        state.push("paragraph_open", "p", 1)
        inline = state.push("inline", "", 0)
        inline.content, inline.children = text, []
        state.push("paragraph_close", "p", -1)
    return True


def _is_shallow(element: Element, depth: int) -> bool:
    return depth > 0 and all(_is_shallow(child, depth - 1) for child in element)


def _mathml(latex: str, display: str) -> str | None:
    """None if it cannot be drawn faithfully."""
    # Models write 50% for a percentage, where LaTeX would take the rest as a comment.
    latex = re.sub(r"(?<!\\)%", r"\\%", latex)
    latex = re.sub(r"\{align(?:ed)?\}", "{align*}", latex)
    latex = re.sub(r"\{gather\*?\}", "{matrix}", latex)
    latex = re.sub(r"\\(?:begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\nonumber", "", latex)
    latex = re.sub(r"\\not *=", r"\\neq ", latex)  # or its stroke is drawn beside the sign
    try:
        math = convert_to_element(latex, display=display)
    except Exception:  # malformed input raises IndexError, StopIteration and a dozen others
        return None
    if not _is_shallow(math, MAX_DEPTH):
        return None
    for element in math.iter():
        element.text = element.text and html.unescape(element.text)
        if element.tag not in TAGS:
            element.tag = "mrow"
        for name in ("width", "linethickness"):
            if not _SMALL_LENGTH.fullmatch(element.get(name, "0")):
                del element.attrib[name]
    return tostring(math, encoding="unicode", method="html")


def _render(
    _: RendererProtocol, tokens: Sequence[Token], index: int, _options: OptionsDict, env: EnvType
) -> str:
    opener, latex = tokens[index].markup, tokens[index].content
    env["maths"] = env.get("maths", 0) + max(len(latex), LEAST_CHARACTERS)
    affordable = env["maths"] <= MAX_CHARACTERS and not _MACRO.search(latex)
    drawn = affordable and _mathml(latex, "block" if opener in _DISPLAYED else "inline")
    return drawn or f"<code>{html.escape(opener + latex + _CLOSERS[opener])}</code>"


def plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("escape", "maths", _inline)
    parser.block.ruler.before("table", "maths", _block, {"alt": ["paragraph"]})
    parser.add_render_rule("maths", _render)
