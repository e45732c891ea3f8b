"""Tables on a terminal or in a pipe."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

UNBOUNDED_COLUMNS = 10_000
"""A row stays on one line, so that an id can be copied whole and `grep` finds it."""


def table_text(heads: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> str:
    """Return columns that line up in any script. None is shown as a dash.

    >>> print(table_text(["Name", "Walks"], [["[b]Zoë", None]]))
    Name    Walks
    [b]Zoë  -
    """
    table = Table.grid(padding=(0, 2))
    for row in (heads, *rows) if heads else rows:
        table.add_row(*(Text("-" if cell is None else str(cell)) for cell in row))
    lines = Console(width=UNBOUNDED_COLUMNS).render_lines(table, pad=False)
    return "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)
