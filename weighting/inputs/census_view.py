"""Read the table view of data.census.gov, which has a row for each count and columns for areas."""

import re
from dataclasses import dataclass, field

from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import listed, quoted
from tabular.table import Table

LABELS = "Label (Grouping)"
ROW = re.compile(r"row ?(\d{1,6})", re.IGNORECASE)
# Such as DP05_0002E, DP05_0002PE, B01001B_002E, S0101_C03_002E and P1_002N.
_CODE = re.compile(r"([A-Z0-9]+)_(?:C(\d\d)_)?(\d{3,4})(E|N|PE)", re.IGNORECASE)
# The site saves a table under a name such as ACSDP1Y2022.DP05-2024-03-02T185027.csv.
_TABLE_IN_NAME = re.compile(r"(?:ACS|DEC)\w+\.([A-Z0-9]+)-")
_ESTIMATE = re.compile("!!Estimate$", re.IGNORECASE)
# The Bureau gives no figure to three decimal places, so either mark can only group thousands.
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,.\s]\d{3})+")


def areas(table: Table) -> dict[str, str]:
    """Return the area that each column of estimates describes, such as `Georgia!!Female`."""
    labels = table.find(LABELS)
    names = {column: _ESTIMATE.sub("", column) for column in table.frame if column != labels}
    return {column: name for column, name in names.items() if name != column or "!!" not in name}


@dataclass
class TableView:
    """Look up estimates in the `columns` of one area.

    The view lacks the Bureau's codes, so a code is found by counting the rows that have figures.
    `counted` records the label at which each code arrived, for the user to check.
    """

    table: Table
    columns: list[str]
    counted: dict[str, str] = field(default_factory=dict)

    def estimate(self, name: str) -> tuple[int, str]:
        """Return the row and the text of the cell that a code, or a name like `row 4`, means."""
        if row_name := ROW.fullmatch(name):
            row, column = int(row_name[1]), self._only_column()
            if row not in self.table.frame.index:
                raise InputError(f"{self.table.name} has no figures in row {row}.")
        else:
            row, column = self._place_of(name)
        cell = self.table.frame.loc[row, column].removesuffix("%")
        return row, re.sub(r"\D", "", cell) if _THOUSANDS.fullmatch(cell) else cell

    def notes(self) -> tuple[str, ...]:
        found = "; ".join(f"{code} as {label}" for code, label in self.counted.items())
        note = (
            f"{self.table.name} is a table view, which has no codes, so its rows were counted. "
            f"Check that these are the rows you meant, or name them as in row 4: {found}."
        )
        return (note,) if found else ()

    def _place_of(self, name: str) -> tuple[int, str]:
        table = self.table
        if not (code := _CODE.fullmatch(name)):
            raise InputError(f"{quoted(name)} is not the code of an estimate, such as DP05_0002E.")
        if (own := _TABLE_IN_NAME.match(table.name)) and own[1] != code[1].upper():
            raise InputError(f"{name} is not in the table {own[1]}, which {table.name} holds.")
        columns = self.columns if code[2] else [self._only_column()]
        # A heading, such as SEX AND AGE, has no figures and no code.
        rows = table.frame.index[table.frame[columns[0]] != ""]
        place, line = int(code[2] or 1), int(code[3])
        if not (0 < place <= len(columns) and 0 < line <= len(rows)):
            raise InputError(f"{table.name} has no row or column for {name}.")
        row, column = rows[line - 1], columns[place - 1]
        if code[4].upper() == "PE":
            column = table.column(f"{areas(table)[column]}!!Percent").name
        label = f"{quoted(table.column(LABELS)[row])} in row {row}"
        self.counted[name] = f"{label} of {quoted(column)}" if code[2] else label
        return row, column

    def _only_column(self) -> str:
        if len(self.columns) > 1:
            names = listed(map(areas(self.table).__getitem__, self.columns))
            raise InputError(
                f"{self.table.name} has several estimates for that area; choose one with --area, "
                f"among {names}."
            )
        return self.columns[0]


def columns_for(table: Table, area: str | None) -> list[str]:
    """Return the columns of estimates for one area, or none if `area` names no single one."""
    found = areas(table)
    places = {column: fold(name.partition("!!")[0]) for column, name in found.items()}
    if not area:
        return list(found) if len(set(places.values())) == 1 else []
    return [column for column in found if fold(area) in (places[column], fold(found[column]))]
