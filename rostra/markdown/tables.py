"""Tables, whose rows lose no text and are not cut inside a formula or a code span."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from rostra.markdown.budget import Budget
from rostra.markdown.lines import line_of
from rostra.markdown.maths import enclosed_at

_BAR = re.compile(r"(?<!\\)\|")
_SPACED_BAR = re.compile(r"\s\|\s")
_DELIMITERS = re.compile(r"[-:| \t]+")
_BACKTICKS = re.compile(r"`+")
_MARK = re.compile(r"`+|\$|\\.")
_PRICE_CELL = re.compile(r"\$(?:\$*|[\d/][^\s|$]*)\s+\|\s")
_CODE_OR_BREAK = re.compile(r"(`[^`]*`)|<br ?/?>")


def _spans(row: str, budget: Budget) -> Iterator[tuple[int, int]]:
    """Where each formula and code span starts and ends."""
    code_ends: dict[int, int] = {}
    last_of_length: dict[int, int] = {}
    for run in _BACKTICKS.finditer(row):
        if len(run[0]) in last_of_length:
            code_ends[last_of_length[len(run[0])]] = run.end()
        last_of_length[len(run[0])] = run.start()
    position = 0
    while mark := _MARK.search(row, position):
        budget.spend(1)
        start, end = mark.start(), code_ends.get(mark.start())
        if (found := enclosed_at(row, start, len(row))) and not _PRICE_CELL.match(row, start):
            end = start + 2 * len(found[0]) + len(found[1])
        if end:
            yield start, end
        position = end or mark.end()


def _cells(row: str, columns: int, budget: Budget) -> list[str]:
    """Cells are joined only while there are too many, since `|$/kg|$/t|` holds no formula."""
    row = row.strip().removeprefix("|")
    if row.endswith("|") and not row.endswith(r"\|"):
        row = row[:-1]
    borders = {bar.start() for bar in _BAR.finditer(row)}
    if len(borders) >= columns:
        # A bar between spaces is the likeliest to be a border.
        for span in sorted(_spans(row, budget), key=lambda at: bool(_SPACED_BAR.search(row, *at))):
            if len(borders) >= columns:
                borders.difference_update(range(*span))
    edges = [-1, *sorted(borders), len(row)]
    return [row[left + 1 : right].replace(r"\|", "|") for left, right in pairwise(edges)]


def _parse(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser refuses a heading row with too many bars, so it reads the next line twice."""
    if rules_block.table(state, start, end, silent):
        return True
    below = line_of(state, start + 1) if start + 1 < end else ""
    if "|" not in below or not _DELIMITERS.fullmatch(below):
        return False
    heading, columns = line_of(state, start), len(re.findall("-+", below))
    if "|" not in heading or len(_cells(heading, columns, state.env["budget"])) != columns:
        return False
    bounds = (state.bMarks, state.tShift, state.eMarks)
    own = [marks[start] for marks in bounds]
    for marks in bounds:
        marks[start] = marks[start + 1]
    is_table = rules_block.table(state, start, end, silent)
    for marks, mark in zip(bounds, own, strict=True):
        marks[start] = mark
    return is_table


def rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A row with too many cells keeps the others in its last, where the parser would drop them."""
    earlier = len(state.tokens)
    if not _parse(state, start, end, silent):
        return False
    rows: dict[int, list[Token]] = {}
    for token in state.tokens[earlier:]:
        if token.type == "inline" and token.map:
            rows.setdefault(token.map[0], []).append(token)
    for line, cells in rows.items():
        last = len(cells) - 1
        texts = _cells(line_of(state, line), len(cells), state.env["budget"])
        if len(texts) > len(cells):
            filled = [n for n in range(last, len(texts)) if texts[n].strip()] or [last]
            texts[last:] = ["|".join(texts[filled[0] : filled[-1] + 1])]
        texts += [""] * (len(cells) - len(texts))
        for cell, text in zip(cells, texts, strict=True):
            # `<br>` is the only way to break a line in a row
            cell.content = _CODE_OR_BREAK.sub(lambda found: found[1] or "\n", text.strip())
    return True
