"""A text's lines, as a block rule sees them."""

from markdown_it.rules_block import StateBlock


def line_of(state: StateBlock, number: int) -> str:
    """Without its indentation, or the marks of the blocks that hold it."""
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]
