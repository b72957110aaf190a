"""A table of text, which the terminal, the report and the site all show."""

from dataclasses import dataclass, field


def decimals(score: str, usual: int) -> int:
    """The open-text score runs to 100, and the others to 1."""
    return 1 if score == "text_alignment" else usual


def interval(score: str, low: float, high: float) -> str:
    """A dash cannot be read beside a minus sign, which the open-text score often has."""
    places = decimals(score, 3)
    return f"{low:z.{places}f}{' to ' if places == 1 else '–'}{high:z.{places}f}"


@dataclass(frozen=True)
class Row:
    """`role` is main, plain, detail, or baseline."""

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
