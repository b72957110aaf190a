"""A table of text, which the terminal, the report and the site all show."""

from dataclasses import dataclass, field

from scoring.kinds.registry import METRICS


def figure(value: float | None) -> str:
    """Return a cell with three decimals, or a blank one for None."""
    return "" if value is None else f"{value:.3f}"


def decimals(score: str, usual: int) -> int:
    """Return how many decimals to show: one for a score that runs to 100."""
    return 1 if score in METRICS and METRICS[score].out_of > 1 else usual


def interval(score: str, low: float, high: float) -> str:
    """Spell out an interval. A score that runs to 100 may be negative, so it gets no dash."""
    places = decimals(score, 3)
    return f"{low:z.{places}f}{' to ' if places == 1 else '–'}{high:z.{places}f}"


@dataclass(frozen=True)
class Row:
    """A row has a label and its cells. `role` is main, plain, detail, or baseline."""

    label: str
    cells: list[str]
    role: str


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[Row] = field(default_factory=list)

    def add(self, label: str, cells: list[str], role: str = "detail") -> None:
        if any(cells):
            self.rows.append(Row(label, cells, role))
