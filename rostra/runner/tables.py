"""Tables for a terminal, or for a file that standard output goes to."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console

from rostra.client.terminal import printable, say


def show(console: Console, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is text, and the rest figures. No figure is cut to fit the window."""
    lines = [[printable(console, cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    say(console)
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        figures = [gap + cell for gap, cell in zip(gaps[1:], line[1:], strict=True)]
        say(console, "  ".join([line[0] + gaps[0], *figures]), "bold" if line is lines[0] else None)
