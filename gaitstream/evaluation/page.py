"""The report as one HTML page that needs no other file, no network and no script."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import cycle

from gaitstream.evaluation import tables
from gaitstream.evaluation.charts import COLOURS, cmc_chart, det_chart
from gaitstream.evaluation.figures import OpenSet
from gaitstream.evaluation.report import Report, Result
from gaitstream.evaluation.tables import Cell, Rate, Table

TILES = 3
"""Conditions that get a headline figure."""
DARK_CELL = 60
"""Percent above which a cell of the matrix is dark enough for white text."""


def render_page(report: Report) -> str:
    """Return the page."""
    title = escape(
        f"Accuracy on {report.folder if report.layout in ('own', 'scene') else report.layout}"
    )
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    body = [
        f"<header><p class=brand>gaitstream {report.version}</p><h1>{title}</h1>",
        f"<p>{escape(tables.data_summary(report))}</p>",
        f"<p class=note>{escape(tables.READING_GUIDE)}</p></header>",
        *([_card(_comparison(report))] if len(report.results) > 1 else []),
        *(part for result in report.results for part in _method(report, result)),
        _folded(tables.unusable_table(report)),
        _folded(Table("Faulty inputs", "", ["Problem"], [[line] for line in report.problems])),
    ]
    return (
        "<!doctype html><html lang=en><meta charset=utf-8>"
        '<meta name=viewport content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{style}</style><main>{''.join(body)}</main></html>\n"
    )


def _comparison(report: Report) -> Table:
    rows = zip(*(result.protocols for result in report.results), strict=True)
    return Table(
        "Rank-1 of each method",
        "",
        ["Probes", *(result.method for result in report.results)],
        [[row[0].name, *(Rate(figures.rank1) for figures in row)] for row in rows],
    )


def _method(report: Report, result: Result) -> Iterator[str]:
    yield f"<h2>Method: {escape(result.method)}</h2>"
    yield f"<div class=tiles>{''.join(_tiles(result))}</div>"
    yield _card(tables.protocol_table(report, result))
    if result.open_set:
        yield _card(tables.open_set_table(report, result))
    if result.conditions:
        yield _card(tables.condition_table(result))
    yield f"<div class=charts>{''.join(_charts(report, result))}</div>"
    if result.matrix:
        yield _card(tables.matrix_table(report, result), _shaded, "matrix")
    if len(result.by_view) > 1:
        yield _card(tables.view_table(result))
    yield _folded(tables.miss_table(result))


def _tiles(result: Result) -> Iterator[str]:
    rates = [(f"Named, {row.name}", Rate(row.named)) for row in result.protocols[:TILES]]
    if worst := max(result.open_set, key=lambda size: size.wrong_names.percent, default=None):
        rates.append(("Wrong names, worst size", Rate(worst.wrong_names, 2)))
    for label, rate in rates:
        yield f"<section>{escape(label)}<b>{rate.value}%</b>{rate.interval}</section>"


def _charts(report: Report, result: Result) -> Iterator[str]:
    yield _chart("CMC", "Everyone enrolled.", cmc_chart(result.cmc), result.cmc)
    if not result.open_set:
        return
    largest = result.open_set[-1]
    kinds = {name: (largest, name) for name in result.cmc if name in largest.named}
    yield _det(report, "DET by condition", f"{largest.people} enrolled.", kinds)
    first = next(iter(kinds))
    sizes = {str(size.people): (size, first) for size in result.open_set if first in size.named}
    yield _det(report, "DET by people enrolled", f"Probes: {first}.", sizes)


def _det(report: Report, title: str, note: str, lines: dict[str, tuple[OpenSet, str]]) -> str:
    curves = {label: size.det[kind] for label, (size, kind) in lines.items()}
    working = [
        (s.strangers_named.percent, 100 - s.named[kind].percent) for s, kind in lines.values()
    ]
    svg = det_chart(curves, working, 100 * report.wrong_name_rate)
    return _chart(title, f"{note} Dots mark the threshold in use.", svg, curves)


def _chart(title: str, note: str, svg: str, labels: Iterable[str]) -> str:
    legend = "".join(
        f'<span><i style="background:{colour}"></i>{escape(label)}</span>'
        for label, colour in zip(labels, cycle(COLOURS))
    )
    return f"<section>{_heading(title, note)}{svg}<p class=legend>{legend}</p></section>"


def _heading(title: str, note: str) -> str:
    return f"<h3>{escape(title)}</h3>" + (f"<p class=note>{escape(note)}</p>" if note else "")


def _plain(cell: Cell) -> str:
    if isinstance(cell, Rate):
        counted = f"{cell.share.count:,} of {cell.share.total:,}"
        return f'<td title="{counted}"><b>{cell.value}</b> <small>{cell.interval}</small></td>'
    if isinstance(cell, str):
        return f"<td class=text>{escape(cell)}</td>"
    return "<td>-</td>" if cell is None else f"<td>{cell:,}</td>"


def _shaded(cell: Cell) -> str:
    if not isinstance(cell, Rate):
        return _plain(cell)
    percent = cell.share.percent
    style = f"background:rgb(0 92 160/{percent:.0f}%)" + ";color:#fff" * (percent > DARK_CELL)
    return f'<td style="{style}" title="95% interval: {cell.interval}">{cell.value}</td>'


def _table(table: Table, render: Callable[[Cell], str] = _plain) -> str:
    columns: Iterable[Sequence[Cell]] = zip(*table.rows, strict=True)
    heads = "".join(
        f"<th{' class=text' * any(isinstance(cell, str) for cell in cells)}>{escape(head)}</th>"
        for head, cells in zip(table.heads, columns, strict=True)
    )
    rows = "".join(f"<tr>{''.join(map(render, row))}</tr>" for row in table.rows)
    return f"<div class=scroll><table><thead><tr>{heads}</tr></thead>{rows}</table></div>"


def _card(table: Table, render: Callable[[Cell], str] = _plain, kind: str = "figures") -> str:
    heading = _heading(table.title, table.note)
    return f"<section class={kind}>{heading}{_table(table, render)}</section>"


def _folded(table: Table) -> str:
    if not table.rows:
        return ""
    return (
        f"<details><summary>{escape(table.title)} ({len(table.rows):,})</summary>"
        f"<p class=note>{escape(table.note)}</p>{_table(table)}</details>"
    )
