"""Turn a sheet's answers, long or wide, into rows of respondent, item and option number."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tabular.errors import InputError
from tabular.header import as_headed
from tabular.messages import flag, listed, message, quoted
from tabular.plurals import counted
from tabular.table import Table
from weighting.dataset import DatasetItem
from weighting.inputs import column_matches
from weighting.inputs.codes import code_key
from weighting.inputs.design_names import is_design_name
from weighting.inputs.item_values import NO_ANSWER, Reading, infer_options, read_values
from weighting.inputs.layout import Layout
from weighting.inputs.option_numbers import NumberedTable, ScaleReading
from weighting.inputs.respondents import without_excluded
from weighting.inputs.responses import is_long, stacked
from weighting.inputs.sheets import ID, Sheet, recoded
from weighting.inputs.value_labels import EVERY_ITEM, Codebook, Labels


@dataclass(frozen=True)
class ItemValues:
    """Hold the values that were found for one item, and how they were read.

    `counts` and `first_rows` are by value, over the rows that are not excluded.
    """

    item: DatasetItem
    column: str | None  # in a wide table
    labels: Labels
    reading: Reading
    counts: dict[str, int]
    first_rows: dict[str, int]

    @property
    def unread(self) -> list[str]:
        return [value for value in self.counts if self.reading.numbers[value] is None]

    @property
    def is_assumed(self) -> bool:
        return any(code in self.counts for code in self.reading.assumed)

    @property
    def no_answers(self) -> int:
        numbers = self.reading.numbers
        return sum(n for value, n in self.counts.items() if numbers[value] == NO_ANSWER)


@dataclass(frozen=True)
class Recoded:
    """Hold the answers as option numbers.

    `unknown` counts a long table's rows for each item that is not among the items.
    """

    table: Table
    items: list[ItemValues]
    unknown: dict[str, int]
    scales: ScaleReading


def item_columns(
    sheet: Sheet, items: list[DatasetItem] | None, personal: Iterable[str]
) -> dict[str, str]:
    """Return the item that each column of a wide table holds, or without `items` may hold."""
    if items is None:
        free = column_matches.free_columns(sheet, personal)
        # A tool's repeated headers are different questions, and words are no item's answers.
        for column in () if sheet.export.tool else free:
            if as_headed(column) != column and sheet.table.frame[column].str.match(r"\d").any():
                sheet.table.require_single(column)
        free = [column for column in free if column in sheet.named or not is_design_name(column)]
        return {column: column for column in free if not column_matches.is_record(sheet, column)}
    wordings = {item.item_id: item.text for item in items}
    return column_matches.match_columns(sheet, column_matches.free_columns(sheet), wordings)


def recode(
    sheet: Sheet,
    columns: dict[str, str],
    items: list[DatasetItem] | None,
    codebook: Codebook,
    layout: Layout,
    excluded_ids: Collection[str],
) -> Recoded:
    """Read each answer as an option's number, by its label or its code."""
    table = _long_form(sheet, columns, items)
    rows = replace(table, frame=table.frame.reset_index(drop=True))
    stays = np.zeros(len(rows.frame), dtype=bool)
    stays[without_excluded(rows)[0].frame.index] = True
    counts = stays & ~table.frame[ID].isin(list(excluded_ids)).to_numpy()
    pair, pairs = _pairs(table, counts)
    known = {item.item_id: item for item in items or ()}
    column_of = {item_id: column for column, item_id in columns.items()}
    missing = set(map(code_key, layout.missing))
    numbers, found, unknown = np.full(len(pairs), NO_ANSWER), [], {}
    every = pairs["value"].to_numpy(object), pairs["count"].to_numpy(), pairs["row"].to_numpy()
    by_item = pairs.groupby("item_id", sort=False).indices

    def labels_of(name: str) -> Labels:
        source = sheet.sources[column_of.get(name) or "option"]
        return codebook.labels([name, source, EVERY_ITEM], sheet.export.labels.get(source))

    unlabelled = (
        (known[name].options, tuple(v for v in every[0][own] if code_key(v) not in missing))
        for name, own in by_item.items()
        if name in known and not labels_of(name).from_files
    )
    is_own = sheet.is_own and not columns and "option" not in sheet.named
    scales = ScaleReading.of(sheet.table, unlabelled, is_own=is_own)
    for name, own in by_item.items():
        values, sizes, first_rows = (each[own].tolist() for each in every)
        column = column_of.get(name)
        if not name or (items is not None and name not in known):
            # Whoever reads the table next refuses these rows, or leaves them out.
            unknown[name], numbers[own] = sum(sizes), 1
            continue
        labels = labels_of(name)
        if item := known.get(name):
            how = (layout.codes_are_options, scales.by_scale(item.options))
            reading = read_values(values, labels, item.options, missing, *how)
        else:
            reading = infer_options(values, labels, missing)
            text = sheet.question(column) if column else ""
            item = DatasetItem(item_id=name, text=text, options=reading.options)
        numbers[own] = [reading.numbers[value] or NO_ANSWER for value in values]
        seen = {value: size for value, size in zip(values, sizes, strict=True) if size}
        rows_of = dict(zip(values, first_rows, strict=True))
        each = ItemValues(item, column, labels, reading, seen, rows_of)
        # Among a tool's columns, text, dates and measures are no fault: they are just no items.
        if items is None and column and (each.unread or not reading.options):
            numbers[own] = NO_ANSWER
        else:
            found.append(each)
    texts = pd.array([str(number) if number else "" for number in numbers], dtype="str")
    # A row with a reason stays, to be counted under that reason.
    frame = table.frame.assign(option=texts.take(pair))[(numbers[pair] != NO_ANSWER) | ~stays]
    return Recoded(NumberedTable(table.name, frame), found, unknown, scales)


def unread_value(each: ItemValues, table: Table) -> InputError:
    """Return the error for an item's first value that names no option."""
    item, options, value = quoted(each.item.item_id), each.item.options, each.unread[0]
    label = f", labelled {quoted(text)}," if (text := each.labels.of(value)) else ""
    cause = f"names none of the {counted(len(options), 'option')} of item {item}"
    if options:
        cause += f", which are {listed(options)}"
    if each.labels and not label:
        cause = f"has no label, while other codes of item {item} have one"
    return table.error(
        each.first_rows[value],
        message(
            f"{quoted(value)}{label} {cause}: give it an option's text as its label",
            flag("--value-labels"),
            ", or say that it means no answer",
            flag("--missing"),
            ".",
        ),
    )


def unknown_direction(coded: list[DatasetItem], table: Table) -> InputError:
    """Return the error for codes of which nothing says which way they run."""
    others = f" and {len(coded) - 1:,} more" if len(coded) > 1 else ""
    return InputError(
        message(
            f"{table.name} holds codes for item {quoted(coded[0].item_id)}{others}, and nothing "
            "says which way they run: give their value labels",
            flag("--value-labels"),
            ", or confirm that each code "
            f"is the option's number, so that 1 is {quoted(coded[0].options[0])}",
            flag("--codes-are-options"),
            ".",
        )
    )


def _long_form(sheet: Sheet, columns: dict[str, str], items: list[DatasetItem] | None) -> Table:
    table = sheet.table
    if not is_long(table):
        return stacked(table, columns, [""])
    ids = table.column("item_id")
    find = column_matches.name_finder(item.item_id for item in items or ())
    first: dict[str, str] = {}
    named = recoded(ids, lambda name: find(name) or first.setdefault(name.casefold(), name))
    frame = table.frame.filter([ID, "excluded"])
    return replace(table, frame=frame.assign(item_id=named, option=table.column("option")))


def _pairs(table: Table, counts: np.ndarray) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's place among the distinct pairs of item and value, and those pairs."""
    item, names = pd.factorize(table.frame["item_id"])
    value, spellings = pd.factorize(table.frame["option"])
    width = max(len(spellings), 1)
    pair, distinct = pd.factorize(item * width + value)
    first = np.full(len(distinct), np.iinfo(np.int64).max)
    np.minimum.at(first, pair[counts], table.frame.index.to_numpy()[counts])
    pairs = {
        "item_id": names[distinct // width],
        "value": spellings[distinct % width],
        "count": np.bincount(pair[counts], minlength=len(distinct)),
        "row": first,
    }
    return pair, pd.DataFrame(pairs)
