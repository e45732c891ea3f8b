"""A report's tables as text, for the terminal and the page alike."""

from collections.abc import Mapping
from dataclasses import dataclass

from gaitstream.evaluation.figures import ClosedSet, OpenSet
from gaitstream.evaluation.report import Report, Result
from gaitstream.evaluation.statistics import Share
from gaitstream.text import count

READING_GUIDE = (
    "Percentages, with 95% confidence intervals. Rank-1: the first candidate was right. "
    "Named: the right name was given. A walk that could not be used counts as a miss."
)


@dataclass(frozen=True, slots=True)
class Rate:
    """A share in a cell."""

    share: Share
    decimals: int = 1

    @property
    def value(self) -> str:
        return f"{self.share.percent:.{self.decimals}f}"

    @property
    def interval(self) -> str:
        return f"{self.share.low:.{self.decimals}f}-{self.share.high:.{self.decimals}f}"


Cell = str | int | Rate | None


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    note: str
    heads: list[str]
    rows: list[list[Cell]]


def data_summary(report: Report) -> str:
    """Say what was measured on."""
    layout = "" if report.layout in ("own", "scene") else f"{report.layout}, "
    return (
        f"{layout}{count(report.people, 'person', 'people')}, {count(report.walks, 'walk')} "
        f"({len(report.unusable):,} unusable): {report.form}"
    )


def protocol_table(report: Report, result: Result) -> Table:
    heads = ["Probes", "People", "Walks", "Unusable", "Rank-1", "Named", "Wrong names"]
    rows: list[list[Cell]] = [
        [
            row.name,
            *(row.people, row.rank1.total, row.unusable),
            *(Rate(row.rank1), Rate(row.named), Rate(row.wrong_names)),
        ]
        for row in result.protocols
    ]
    if any(row.published for row in result.protocols):
        heads.append("Published")
        rows = [[*cells, row.published] for cells, row in zip(rows, result.protocols, strict=True)]
    note = f"Enrolled: {report.enrolled}"
    note += (
        "." if len({row.enrolled for row in result.protocols}) == 1 else ", unless a row differs."
    )
    return Table("Everyone enrolled", note, heads, rows)


def open_set_table(report: Report, result: Result) -> Table:
    def cells(size: OpenSet) -> list[Cell]:
        named = (Rate(size.named[name]) if name in size.named else None for name in result.cmc)
        wrong = (Rate(size.wrong_names, 2), Rate(size.strangers_named, 2))
        return [size.people, size.galleries, *named, *wrong]

    conditions = [f"Named: {name}" for name in result.cmc]
    return Table(
        "Among strangers",
        "Random galleries, with everyone else a stranger. "
        f"The threshold is set for {100 * report.wrong_name_rate:g}% wrong names.",
        ["Enrolled", "Galleries", *conditions, "Wrong names", "Strangers named"],
        [cells(size) for size in result.open_set],
    )


def condition_table(result: Result) -> Table:
    return Table(
        "Each condition among strangers",
        "Two together: two passes get one verdict. Camera known: other people's walks give its "
        "statistics.",
        ["Probes", "Enrolled", "Rank-1", "Named", "Wrong names", "Strangers named"],
        [
            [
                *(row.name, row.people, Rate(row.rank1), Rate(row.named)),
                *(Rate(row.wrong_names, 2), Rate(row.strangers_named, 2)),
            ]
            for row in result.conditions
        ],
    )


def view_table(result: Result) -> Table:
    return _grid("Rank-1 for each view", "", "View", result.by_view)


def matrix_table(report: Report, result: Result) -> Table:
    subject = "View by view" if report.layout.startswith("CASIA") else "Kind by kind"
    note = "Rank-1, enrolled from one row alone and probed with each column."
    return _grid(subject, note, "Enrolled", result.matrix)


def miss_table(result: Result) -> Table:
    return Table(
        "Missed walks",
        "With everyone enrolled, someone else came first or was named.",
        ["Walk", "Rank", "First candidate", "Wrong name"],
        [[miss.walk, miss.rank, miss.first_candidate, miss.wrong_name] for miss in result.misses],
    )


def unusable_table(report: Report) -> Table:
    note = "`gaitstream inspect` shows what each stage saw in a walk."
    return Table("Unusable walks", note, ["Walk", "Why"], list(map(list, report.unusable.items())))


def _grid(title: str, note: str, corner: str, grid: Mapping[str, Mapping[str, ClosedSet]]) -> Table:
    fullest_first = sorted(grid.values(), key=len, reverse=True)
    columns = list(dict.fromkeys(column for row in fullest_first for column in row))
    rows: list[list[Cell]] = [
        [name, *(Rate(row[column].rank1) if column in row else None for column in columns)]
        for name, row in grid.items()
    ]
    return Table(title, note, [corner, *columns], rows)
