"""A table of text, which the terminal, the report and the site all show."""

from dataclasses import dataclass, field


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
