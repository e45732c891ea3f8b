"""The report as text."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from gaitstream.evaluation import tables
from gaitstream.evaluation.report import Report
from gaitstream.evaluation.tables import Cell, Rate, Table

PIPE_COLUMNS = 200
"""The width in a file or a pipe: enough that no cell wraps."""
UNUSABLE_SHOWN = 5
"""The page and the JSON list them all."""


def print_report(report: Report) -> None:
    """Print each method's tables on standard output."""
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = PIPE_COLUMNS
    console.print(f"{report.folder}: {tables.data_summary(report)}\n{tables.READING_GUIDE}")
    for result in report.results:
        _print(console, tables.protocol_table(report, result), result.method)
        if result.open_set:
            _print(console, tables.open_set_table(report, result), result.method)
        if result.conditions:
            _print(console, tables.condition_table(result), result.method)
        if len(result.by_view) > 1:
            _print(console, tables.view_table(result), result.method)
        if len(result.matrix) > 1:
            _print(console, tables.matrix_table(report, result), result.method, intervals=False)
    if report.unusable:
        console.print("\nUnusable walks", style="bold")
    for walk, why in list(report.unusable.items())[:UNUSABLE_SHOWN]:
        console.print(f"{walk}: {why}", soft_wrap=True)
    if len(report.unusable) > UNUSABLE_SHOWN:
        console.print(f"The written report lists {len(report.unusable) - UNUSABLE_SHOWN:,} more.")


def _print(console: Console, table: Table, method: str, intervals: bool = True) -> None:
    console.print(f"\n{table.title}: {method}", style="bold")
    if table.note:
        console.print(table.note)
    # Intervals go beside their values, else under them, else only into the written report.
    unbounded = console.options.update_width(PIPE_COLUMNS)
    grid = _grid(table, " ({})" * intervals)
    if console.measure(grid, options=unbounded).maximum > console.width:
        grid = _grid(table, "\n{}" * intervals)
    if console.measure(grid, options=unbounded).minimum > console.width:
        grid = _grid(table, "")
    console.print(grid)


def _grid(table: Table, pattern: str) -> RichTable:
    gap = 0 if "\n" in pattern else 1
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, gap, 0, 0))
    for head, first in zip(table.heads, table.rows[0], strict=True):
        lines = Text(head.replace(" ", "\n", pattern.count("\n")))
        if isinstance(first, str):
            grid.add_column(lines, overflow="fold")
        else:
            grid.add_column(lines, justify="right", no_wrap=True)
    for row in table.rows:
        grid.add_row(*(_text(cell, pattern) for cell in row))
    return grid


def _text(cell: Cell, pattern: str) -> Text:
    if isinstance(cell, Rate):
        return Text.assemble(cell.value, (pattern.format(cell.interval), "dim"))
    return Text("-" if cell is None else str(cell))
