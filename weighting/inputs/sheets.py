"""Read a file of respondents or answers, find its id, and give its columns civiq's names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from tabular import survey_tools
from tabular.errors import InputError
from tabular.header import name_key
from tabular.label_match import FLOAT_CODE, fold
from tabular.messages import command, flag, listed, message, quoted
from tabular.table import Table
from weighting.inputs.layout import ROW, File, Layout
from weighting.inputs.short_names import by_short_name
from weighting.inputs.value_labels import Codebook, Labels

ID = "respondent_id"
OWN_COLUMNS = ("base_weight", "excluded", "simulated", "item_id", "option")
NOT_FROM_THE_FIELD = "Qualtrics preview, test or spam"


@dataclass(frozen=True)
class Sheet:
    """Hold one file of respondents or answers.

    `sources` gives the file's name for each column of `table`, in the file's order.
    """

    table: Table
    export: survey_tools.Export
    sources: dict[str, str]
    id_columns: list[str]
    named: frozenset[str]  # the columns that the user named

    @property
    def is_own(self) -> bool:
        """Say whether the file is in civiq's own format, where a number is an option's number."""
        return not self.export.tool and list(map(name_key, self.id_columns)) == [name_key(ID)]

    def question(self, column: str) -> str:
        return self.export.questions.get(self.sources.get(column, column), "")

    def labels(self, column: str, codebook: Codebook, *more: str) -> Labels:
        source = self.sources.get(column, column)
        return codebook.labels([column, source, *more], self.export.labels.get(source))

    def renamed(self, names: Mapping[str, str]) -> "Sheet":
        """Return the sheet with some columns renamed.

        `names` maps old to new. A column that had one of the new names makes way.
        """
        taken = set(map(name_key, names.values()))
        aside = {
            column: f"{column} (column {place})"
            for place, column in enumerate(self.sources, 1)
            if name_key(column) in taken
        }
        every = aside | dict(names)
        frame = self.table.frame.rename(columns=every)
        sources = {every.get(column, column): source for column, source in self.sources.items()}
        return replace(self, table=replace(self.table, frame=frame), sources=sources)

    def with_columns(self, columns: Mapping[str, pd.Series]) -> "Sheet":
        frame = self.table.frame.copy(deep=False)
        for name, cells in columns.items():
            frame[name] = cells
        return replace(self, table=replace(self.table, frame=frame))


def read_sheet(
    file: File, layout: Layout, joined_by: Sequence[str] = (), *, item_ids: Sequence[str] = ()
) -> Sheet:
    """Read a file. Where it has one of the columns `joined_by`, that one holds its ids.

    A workbook's answers to `item_ids` are read as displayed, as those items' options were.
    """
    export = survey_tools.read_export(
        file.path,
        name=file.name,
        landmarks=(*layout.id_columns, *joined_by),
        optional=OWN_COLUMNS,
        labels=["option", *item_ids] if item_ids else (),
        header_rows=layout.header_rows,
    )
    table = export.table
    if export.tool == survey_tools.CENSUS:
        raise InputError(
            message(
                f"{table.name} is a Census table, with a row for each area and none for a person; "
                "it can give the targets of ",
                command("civiq weigh"),
                flag("--census"),
                ".",
            )
        )
    if joining := next(filter(None, map(table.find, joined_by)), None):
        layout = replace(layout, id_columns=[joining])
    named = _named_columns(export, layout)
    id_columns = [c for c, name in named.items() if name == ID] or _id_columns(export, layout)
    sheet = Sheet(table, export, {c: c for c in table.frame}, id_columns, frozenset(named.values()))
    sheet = sheet.renamed(({id_columns[0]: ID} if len(id_columns) == 1 else {}) | named)
    if len(id_columns) == 1:
        sheet = sheet.with_columns({ID: _whole_ids(sheet.table.frame[ID])})
    else:
        if clash := sheet.table.find(ID):
            sheet = sheet.renamed({clash: f"{clash} (not the id)"})
        sheet = sheet.with_columns({ID: _joined_ids(table, id_columns)})
    # Stata and SPSS often store a text, such as an item's id, as a labelled number.
    coded = [c for c in (ID, "item_id", "excluded") if sheet.sources.get(c) in export.labels]
    texts = {c: recoded(sheet.table.frame[c], sheet.labels(c, Codebook([])).shown) for c in coded}
    return _without_trials(sheet.with_columns(texts))


def recoded(cells: pd.Series, read: Callable[[str], str]) -> pd.Series:
    """Apply `read` to a column, calling it once for each distinct cell."""
    codes, spellings = pd.factorize(cells)
    texts = pd.array([read(text) for text in spellings], dtype=cells.dtype)
    return pd.Series(texts.take(codes), cells.index, name=cells.name)


def find_column(export: survey_tools.Export, name: str) -> str | None:
    """By its name, its question, its place as in `column 12`, or its name within a group."""
    columns = list(export.table.frame)
    asking = [column for column, text in export.questions.items() if fold(text) == fold(name)]
    places = {f"column {place}": column for place, column in enumerate(columns, 1)}
    found = export.table.find(name) or (asking[0] if len(asking) == 1 else places.get(fold(name)))
    return found or next(iter(by_short_name(export.table, columns, [name])), None)


def _named_columns(export: survey_tools.Export, layout: Layout) -> dict[str, str]:
    named: dict[str, str] = {}
    own = {name_key(name): name for name in (ID, *OWN_COLUMNS)}
    for name, given in layout.columns.items():
        if column := find_column(export, given):
            if column in named:
                both = f"{quoted(named[column])} and {quoted(name)}"
                raise InputError(f"The column {quoted(column)} is given to both {both}; keep one.")
            named[column] = own.get(name_key(name), name)
    return named


def _id_columns(export: survey_tools.Export, layout: Layout) -> list[str]:
    table = export.table
    found = [find_column(export, name) for name in layout.id_columns]
    if found and all(found):
        return list(filter(None, found))
    if list(map(fold, layout.id_columns)) == [ROW]:
        return []
    # One of the two files may be in civiq's own format.
    if column := (table.find(ID) if found else export.id_column):
        return [column]
    lacking = layout.id_columns[found.index(None)] if found else ID
    raise InputError(
        message(
            f"{table.name} has no column {quoted(lacking)}; its columns are "
            f"{listed(table.frame.columns)}, so name the one that holds the ids, or {ROW} to "
            "number the rows",
            flag("--id"),
            ".",
        )
    )


def _whole_ids(ids: pd.Series) -> pd.Series:
    """Undo pandas' 17.0 for the id 17. If only some ids end so, they may be other people's."""
    if not ids.str.endswith(".0").any() or not ids.str.fullmatch(f"(?:{FLOAT_CODE})?").all():
        return ids
    return ids.str.replace(r"\.0+$", "", regex=True)


def _joined_ids(table: Table, columns: list[str]) -> pd.Series:
    if not columns:
        return table.frame.index.to_series().astype("str")
    parts = table.frame[columns].apply(_whole_ids)
    joined = parts.iloc[:, 0].str.cat(parts.iloc[:, 1:], sep="-")
    return joined.mask((parts == "").any(axis="columns"), "")


def _without_trials(sheet: Sheet) -> Sheet:
    """Qualtrics exports the authors' own trial runs among the responses."""
    if sheet.export.tool != survey_tools.QUALTRICS:
        return sheet
    table = sheet.table
    is_trial = pd.Series(False, table.frame.index)
    signs = {"Status": r"[128]|.*(preview|test|spam)", "DistributionChannel": "preview|test"}
    for name, pattern in signs.items():
        if table.find(name):
            is_trial |= table.column(name).str.fullmatch(f"(?:{pattern})", case=False)
    if not is_trial.any():
        return sheet
    given = table.frame.get("excluded", pd.Series("", table.frame.index))
    return sheet.with_columns({"excluded": given.mask(is_trial, NOT_FROM_THE_FIELD)})
