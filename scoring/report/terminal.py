"""A graded run for a terminal. Strings go in as Text, which rich never reads as markup."""

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from llms.replies.choice import Status
from scoring.engine.protocol import CONDITIONS
from scoring.report import askings, by_group, constants, options, score_tables
from scoring.report.notes import DISTANCES, SIMULATED, notes
from scoring.report.table import Table as ShownTable
from scoring.stats.scorecard import Graded
from weighting.dataset import MODELLED


def as_text(graded: Graded, dataset: str, against: Graded | None = None) -> Group:
    return Group(*_parts(graded, dataset, against))


def _parts(graded: Graded, dataset: str, against: Graded | None) -> Iterator[RenderableType]:
    other = f", against {against.record.model}" if against else ""
    mark = " (modelled shares)" if graded.ground_truth == MODELLED else ""
    mark += "".join(f" ({each.lower()})" for each in options.marks(graded))
    yield _line(f"{graded.record.model} on {dataset}{mark}{other}", "bold")
    if graded.simulated:
        yield _line(SIMULATED, "bold yellow")
    yield from map(shown_table, score_tables.tables_of(graded, against))
    groups = by_group.rows_of(graded.card.subgroups)
    yield from map(shown_table, by_group.tables(groups))
    for condition, card in graded.cards.items():
        counts = ", ".join(f"{card.count(status):,} {status}" for status in Status)
        yield _line(f"{CONDITIONS[condition]} replies: {counts}.")
    yield _line("Refused and invalid replies score 0.")
    yield _line(constants.HOW_TO_READ)
    if graded.card.distributions:
        yield _line(DISTANCES)
    if groups:
        condition = CONDITIONS[next(iter(graded.cards))].lower()
        yield _line(f"Groups are scored under {condition} prompts. {by_group.HOW_TO_READ}")
    yield from map(_line, [*by_group.findings(groups), *notes(graded, against)])
    yield from map(_line, askings.listing(graded.record))


def _line(text: str, style: str = "") -> Text:
    return Text("".join(filter(str.isprintable, text)), style=style)


def shown_table(shown: ShownTable) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column(_line(shown.title), overflow="fold")
    for name in shown.columns:
        table.add_column(_line(name), justify="right", overflow="fold")
    for row in shown.rows:
        label = f"  {row.label}" if row.role == "detail" else row.label
        table.add_row(_line(label), *row.cells, style="bold" if row.role == "main" else "")
    return table
