"""Tables on a terminal or in a pipe."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len  # Its tables take longer to import than a command takes to run.


def table_text(heads: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> str:
    """Return columns that line up in any script. None is shown as a dash.

    A row stays on one line, so that an id can be copied whole and `grep` finds it.

    >>> print(table_text(["Name", "Walks"], [["[b]Zoë", None]]))
    Name    Walks
    [b]Zoë  -
    """
    every_row = (heads, *rows) if heads else rows
    cells = [["-" if cell is None else str(cell) for cell in row] for row in every_row]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def line(row: list[str]) -> str:
        padded = zip(row, widths, strict=True)
        return "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in padded).rstrip()

    return "\n".join(map(line, cells))
