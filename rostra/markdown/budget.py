"""Bounds the work of parsing one text."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

# Parsing runs on the event loop, where 100,000 brackets would take most of a second. Steps are
# counted instead of seconds so that every process gives the same answer for the same text.
MAX_STEPS = 15_000

# The parser silently drops whatever is nested deeper than its own limit of 20.
MAX_NESTING = 16


class TooIntricate(Exception):
    """The text is not worth parsing, and is shown as it was typed."""


class Budget:
    def __init__(self, text: str) -> None:
        # In proportion too, since a short table can imply thousands of empty cells.
        self.left = min(MAX_STEPS, 200 + 3 * len(text))
        self.tokens = 0
        # A table's row or a run of emphasis marks is parsed in one go, so is paid for beforehand.
        self.spend(sum(map(text.count, "|*_~")))

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooIntricate


def _meter_block(state: StateBlock, _start: int, _end: int, _silent: bool) -> bool:
    if state.level > MAX_NESTING:
        raise TooIntricate
    budget: Budget = state.env["budget"]
    budget.spend(1 + len(state.tokens) - budget.tokens)
    budget.tokens = len(state.tokens)
    return False


def _meter_inline(state: StateInline, _silent: bool) -> bool:
    budget: Budget = state.env["budget"]
    budget.spend(1)
    return False


def plugin(parser: MarkdownIt) -> None:
    """The parser then needs `{"budget": Budget(text)}` as its environment."""
    parser.block.ruler.before("table", "meter", _meter_block, {"alt": ["paragraph", "blockquote"]})
    parser.inline.ruler.before("text", "meter", _meter_inline)
