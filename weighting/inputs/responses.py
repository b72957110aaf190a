"""Read the responses file, long or wide, and match it to the respondents and the items."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from items.kinds import CHECKS
from tabular.errors import InputError
from tabular.label_match import fold, fold_code
from tabular.messages import flag, listed, message, quoted
from tabular.plurals import counted
from tabular.table import Table
from weighting.calibration.indicators import numbered
from weighting.dataset import DatasetItem
from weighting.estimation.answers import Answers
from weighting.inputs.codes import code_number
from weighting.inputs.design_names import is_design_name
from weighting.inputs.option_numbers import MAX_OPTIONS, ScaleReading, option_number, read_options
from weighting.inputs.respondents import Respondents, without_excluded

NO_OPTION = "no option given"
CHECK = "answer to an attention or consistency check"


@dataclass(frozen=True)
class Responses:
    items: list[DatasetItem]
    answers: Answers
    exclusions: dict[str, int]
    warnings: list[str]
    scales: ScaleReading | None = None


def parse_responses(
    table: Table,
    respondents: Respondents,
    items: list[DatasetItem] | None,
    not_items: Collection[str],
    scales: ScaleReading | None = None,
) -> Responses:
    """Match each answer to its respondent, item and option.

    `not_items` are columns that describe people, should a wide table hold them too. `scales`
    says how the rest of the table was read, where this is a part of it.
    """
    warnings: list[str] = []
    whole = table
    if is_long(table):
        table, exclusions = _long(table, items)
    else:
        table, exclusions, warnings = _wide(table, respondents, items, not_items)
    if blank := exclusions.get(NO_OPTION):
        warnings.append(f"{table.name} has {counted(blank, 'row')} with no option, left out.")
    if items and any(each.kind in CHECKS for each in items):
        is_check = np.array([each.kind in CHECKS for each in items])[_item_positions(table, items)]
        if is_check.any():
            exclusions[CHECK] = int(is_check.sum())
        table = table.where(~is_check)
        items = [each for each in items if each.kind not in CHECKS]
    table, respondent, lost = _of_weighed(table, respondents)
    if lost:
        exclusions["by an excluded respondent"] = lost
    if items is None:
        items = _assumed_items(table)
        warnings.append(
            "Without an items file, each item's options run from 1 to the highest seen, "
            "and no item has a wording or a key."
        )
    item = _item_positions(table, items)
    _refuse_repeats(table, respondent * len(items) + item)
    spellings = _Spellings.of(table, item)
    answered = ((items[position].options, texts) for position, texts in spellings.by_item)
    scales = scales or ScaleReading.of(whole, answered, is_own=is_long(whole))
    option, ambiguous = _options(table, items, item, spellings, scales)
    warnings += scales.notes(ambiguous)
    counts = np.array([len(each.options) for each in items])
    column = (np.cumsum(counts) - counts - 1).take(item) + option
    return Responses(items, Answers(respondent, column, counts), exclusions, warnings, scales)


def is_long(table: Table) -> bool:
    return bool(table.find("item_id") or table.find("option"))


def stacked(table: Table, item_ids: Mapping[str, str], blanks: Collection[str]) -> Table:
    """Return one row per answer, from the columns of a wide table and the item that each holds."""
    cells = table.frame[list(item_ids)]
    rows = [np.flatnonzero(~column.isin(blanks)) for _, column in cells.items()]
    options = pd.concat([cells[name].iloc[own] for name, own in zip(cells, rows, strict=True)])
    names = pd.Series(list(item_ids.values())).repeat(list(map(len, rows)))
    row = np.concatenate(rows)
    frame = table.frame.filter(["respondent_id", "excluded"]).iloc[row]
    frame = frame.assign(item_id=names.array, option=options.array)
    return replace(table, frame=frame.iloc[row.argsort(kind="stable")])


def _blanks(items: list[DatasetItem] | None) -> list[str]:
    """R writes NA for a missing answer, but an item may offer it as an option."""
    return [""] if any("NA" in item.options for item in items or ()) else ["", "NA"]


def _long(table: Table, items: list[DatasetItem] | None) -> tuple[Table, dict[str, int]]:
    table, exclusions = without_excluded(table)
    columns = {name: table.column(name) for name in ("respondent_id", "item_id", "option")}
    frame = pd.DataFrame({name: _categories(cells) for name, cells in columns.items()}, copy=False)
    codes, texts = _coded(frame["option"])
    blank = texts.isin(_blanks(items)).take(codes)
    if blank.any():
        exclusions[NO_OPTION] = int(blank.sum())
    return replace(table, frame=frame).where(~blank), exclusions


def _categories(cells: pd.Series) -> pd.Series:
    """Hash a column's texts once, for all the checks that follow."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells
    return pd.Series(pd.Categorical.from_codes(*pd.factorize(cells), validate=False), cells.index)


def _coded(cells: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Return each row's code, and the texts. Some of those may be in no row that is left."""
    return cells.array.codes, cells.array.categories


def _wide(
    table: Table,
    respondents: Respondents,
    items: list[DatasetItem] | None,
    not_items: Collection[str],
) -> tuple[Table, dict[str, int], list[str]]:
    """Lay a table with one column per item out with one row per answer."""
    known = {fold(item.item_id) for item in items or ()}
    personal = {table.find(name) for name in ("respondent_id", "excluded", *not_items)}
    personal |= {name for name in table.frame.columns if is_design_name(name)}
    columns = [c for c in table.frame if (fold(c) in known if items else c not in personal)]
    if not columns:
        raise InputError(
            f"{table.name} needs the columns item_id and option, or one column per item, "
            f"but it has {listed(table.frame.columns)}."
        )
    unread = [
        name
        for name in table.frame
        if name not in {*columns, *personal} and respondents.table.find(name) is None
    ]
    answers = stacked(table, {name: name for name in columns}, _blanks(items))
    warning = f"These columns of {table.name} name no item and were not read: {listed(unread)}."
    return *_long(answers, items), [warning] if unread else []


def _of_weighed(table: Table, respondents: Respondents) -> tuple[Table, np.ndarray, int]:
    """The answers of people who are weighed, who gave each, and how many others there were."""
    codes, ids = _coded(table.column("respondent_id"))
    positions = pd.Index(respondents.table.column("respondent_id")).get_indexer(ids)
    is_unknown = (positions < 0) & ~ids.isin(respondents.excluded_ids)
    if is_unknown.any() and (at_fault := is_unknown.take(codes)).any():
        name = ids[codes[at_fault.argmax()]]
        problem = f"respondent {quoted(name)} is not in {respondents.table.name}."
        raise _error(table, at_fault, problem if name else "respondent_id is blank.")
    respondent = positions.take(codes)
    weighed = respondent >= 0
    if not weighed.any():
        raise InputError(
            f"{table.name} has no answer that is neither blank nor excluded: "
            "leave it out to get the weights alone."
        )
    lost = len(weighed) - np.count_nonzero(weighed)
    return table.where(weighed), respondent[weighed] if lost else respondent, int(lost)


def _assumed_items(table: Table) -> list[DatasetItem]:
    codes, texts = pd.factorize(table.column("option"))
    numbers = np.array([option_number(text, MAX_OPTIONS) or 0 for text in texts])[codes]
    if not numbers.all():
        _, item_id, text = table.frame.iloc[numbers.argmin()]
        raise _error(
            table,
            numbers == 0,
            message(
                f"{quoted(text)} for item {quoted(item_id)} is not an option number "
                f"from 1 to {MAX_OPTIONS}",
                _advice(text, int(numbers[table.column("item_id") == item_id].max())),
                ".",
            ),
        )
    codes, spellings = pd.factorize(table.column("item_id"))
    first: dict[str, str] = {}
    names = np.array([first.setdefault(fold(name), name) for name in spellings], dtype=object)
    highest = pd.Series(numbers).groupby(codes).max().groupby(names, sort=False).max()
    return [
        DatasetItem(item_id=name, text="", options=tuple(map(str, range(1, count + 1))))
        for name, count in highest.items()
    ]


def _advice(text: str, highest: int) -> str:
    """Say what to do about an answer that is no option number. `highest` is its item's."""
    number = code_number(text)
    if number is None:
        return message(", and labels can be read only with an items file", flag("--items"))
    options = f"the options 0 to {highest}" if number == 0 and highest else "the options"
    return message(
        f". If it is a point of the scale, list {options} in an items file",
        flag("--items"),
        "; if it means no answer, say so",
        flag(f"--missing {text}"),
    )


def _item_positions(table: Table, items: list[DatasetItem]) -> np.ndarray:
    codes, names = _coded(table.column("item_id"))
    exact = {item.item_id: position for position, item in enumerate(items)}
    positions = np.array([exact.get(name, -1) for name in names.to_numpy(object)], np.intp)
    if len(inexact := np.flatnonzero((positions < 0) & (names != ""))):
        loose = {fold_code(item.item_id): position for position, item in enumerate(items)}
        positions[inexact] = [loose.get(fold_code(name), -1) for name in names[inexact]]
    positions[names == ""] = -1
    item = positions.take(codes)
    if (at_fault := item < 0).any():
        name = names[codes[at_fault.argmax()]]
        problem = f"item {quoted(name)} is not in the items file."
        raise _error(table, at_fault, problem if name else "item_id is blank.")
    return item


def _refuse_repeats(table: Table, pair: np.ndarray) -> None:
    ordered = np.sort(pair.astype(np.int32) if pair.max() < 2**31 else pair)
    if (ordered[1:] != ordered[:-1]).all():
        return
    repeated = pd.Index(pair).duplicated()
    respondent_id, item_id, _ = table.frame.iloc[repeated.argmax()]
    first = table.frame.index[(pair == pair[repeated.argmax()]).argmax()]
    raise _error(
        table,
        repeated,
        f"respondent {quoted(respondent_id)} already answered item {quoted(item_id)} in row "
        f"{first}: delete one of the two, or give it a reason in a column called excluded.",
    )


@dataclass(frozen=True)
class _Spellings:
    """Hold the distinct pairs of item and answer, so that each is read only once.

    `pair` has each row's pair. `by_item` has each item's position and the texts of its pairs.
    """

    pair: np.ndarray
    by_item: list[tuple[int, tuple[str, ...]]]

    @classmethod
    def of(cls, table: Table, item: np.ndarray) -> "_Spellings":
        codes, spellings = _coded(table.column("option"))
        used, codes = numbered(codes, len(spellings))
        spellings, count = spellings[used], len(used)
        pairs, pair = numbered(item * count + codes, (int(item.max()) + 1) * count)
        texts = tuple(np.array(spellings.tolist(), object)[pairs % count])
        positions, starts = (each.tolist() for each in np.unique(pairs // count, return_index=True))
        groups = zip(positions, map(slice, starts, [*starts[1:], None]), strict=True)
        return cls(pair, [(position, texts[own]) for position, own in groups])


def _options(
    table: Table,
    items: list[DatasetItem],
    item: np.ndarray,
    spellings: _Spellings,
    scales: ScaleReading,
) -> tuple[np.ndarray, list[DatasetItem]]:
    """Each answer's option number, and the items whose answers fit two readings."""
    numbers: list[int | None] = []
    ambiguous = []
    # Most items share their labels and their answers' spellings, so few readings differ.
    read = cache(read_options)
    for position, texts in spellings.by_item:
        options = items[position].options
        found, fits_both = read(texts, options, scales.by_scale(options), scales.is_sure)
        numbers += found
        if fits_both:
            ambiguous.append(items[position])
    option = np.array([number or 0 for number in numbers], np.intp).take(spellings.pair)
    if not option.all():
        at_fault = items[item[option.argmin()]]
        raise _error(
            table,
            option == 0,
            f"{quoted(table.column('option').iloc[option.argmin()])} names none of the "
            f"{counted(len(at_fault.options), 'option')} of item {quoted(at_fault.item_id)}, "
            f"which are {listed(at_fault.options)}.",
        )
    return option, ambiguous


def _error(table: Table, at_fault: np.ndarray, message: str) -> InputError:
    return table.error(table.frame.index[at_fault.argmax()], message)
