"""What `civiq texts` prints for people. Strings go in as Text, which rich never reads as markup."""

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from scoring.kinds.open_text.alignment import Alignment
from scoring.kinds.open_text.report import charges_of
from scoring.stats.intervals import Estimate
from tabular.plurals import counted

_VERDICTS = {1: "overstated", 0: "", -1: "understated"}


def as_text(found: Alignment) -> Group:
    parts: list[RenderableType] = [
        Text(f"Score {_ranged(found.score)}; 100 means the same values in the same shares", "bold"),
        Text(f"DOVE’s score, before civiq’s deduction for faulty texts: {_ranged(found.dove)}"),
        Text(f"Corrected for the size of the samples: {found.score.corrected:.1f}"),
        Text(f"One half of the people against the other: {_ranged(found.halves)}"),
        Text(
            f"{counted(found.human.texts, 'text')} by {found.human.writers:,} people,"
            f" {found.model.texts:,} by the model, {counted(len(found.codes), 'code')}"
        ),
    ]
    if found.deduction and found.deduction.points:
        table = _table("Faulty texts", "Share", "Allowed", "Points")
        for title, cells in charges_of(found.deduction.as_dict()):
            table.add_row(title, *cells)
        parts.append(table)
    if found.groups:
        table = _table("Subgroup", "People", "Score", "Corrected")
        for group in found.groups:
            label = "".join(filter(str.isprintable, f"{group.variable}: {group.level}"))
            corrected = f"{group.score.corrected:.1f}"
            table.add_row(Text(label), f"{group.writers:,}", _ranged(group.score), corrected)
        parts.append(table)
    table = _table("Code", "People", "Model", "Gap", "")
    for share in sorted(found.codes, key=lambda share: -share.gap.value):
        figures = f"{share.human:.1%}", f"{share.model:.1%}", f"{share.gap.value * 100:+.1f}"
        table.add_row(Text(f"{share.code:>3} {share.name}"), *figures, _VERDICTS[share.gap.sign])
    return Group(*parts, table)


def _ranged(estimate: Estimate) -> str:
    return f"{estimate.value:.1f} ({estimate.low:.1f} to {estimate.high:.1f})"


def _table(first: str, *headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(first, overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
    return table
