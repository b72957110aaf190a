"""Read the responses file, long or wide, and match it to the respondents and the items."""

import re
from collections.abc import Collection, Mapping, Sequence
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
from weighting.dataset import DatasetItem
from weighting.estimation.answers import Answers
from weighting.inputs.respondents import Respondents, without_excluded

# Without an items file, a larger number is surely an age, a year or a code for "no answer".
MAX_OPTIONS = 50
NUMBER = re.compile(r"0*([1-9][0-9]{0,8})(?:[.,]00?)?(?:[eE]\+?0+)?")

NO_OPTION = "no option given"
CHECK = "answer to an attention or consistency check"


def option_number(text: str, count: int) -> int | None:
    match = NUMBER.fullmatch(text)
    return int(match[1]) if match and int(match[1]) <= count else None


def read_options(texts: Sequence[str], labels: Sequence[str]) -> tuple[list[int | None], bool]:
    """Return the option that each of one item's answers names, and whether that was in doubt.

    Labels may be numbers too, as on a scale from 0 to 10. So an item's answers are read alike:
    as option numbers if all can be, else as labels if all can be. Only where the two readings
    never disagree may they be mixed.
    """
    numbers = [option_number(text, len(labels)) for text in texts]
    # An item may offer both 1 and 1.0.
    key_of = fold_code if len(set(map(fold_code, labels))) == len(labels) else fold
    keys = list(map(key_of, labels))
    named = [keys.index(key) + 1 if keys.count(key) == 1 else None for key in map(key_of, texts)]
    if all(numbers):
        return numbers, all(named) and named != numbers
    pairs = list(zip(numbers, named, strict=True))
    if all(named) or any(number and name and number != name for number, name in pairs):
        return named, False
    return [number or name for number, name in pairs], False


@dataclass(frozen=True)
class Responses:
    items: list[DatasetItem]
    answers: Answers
    exclusions: dict[str, int]
    warnings: list[str]


def parse_responses(
    table: Table,
    respondents: Respondents,
    items: list[DatasetItem] | None,
    not_items: Collection[str],
) -> Responses:
    """Match each answer to its respondent, item and option.

    `not_items` are columns that describe people, should a wide table hold them too.
    """
    warnings: list[str] = []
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
        table = replace(table, frame=table.frame[~is_check])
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
    option, doubtful = _options(table, items, item)
    if doubtful:
        warnings.append(
            f"The labels of {listed(doubtful)} are numbers too. The answers were read as option "
            "numbers, counted from 1, and not as labels."
        )
    counts = np.array([len(each.options) for each in items])
    column = (np.cumsum(counts) - counts)[item] + option - 1
    return Responses(items, Answers(respondent, column, counts), exclusions, warnings)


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
    blank = columns["option"].isin(_blanks(items))
    if blank.any():
        exclusions[NO_OPTION] = int(blank.sum())
    return replace(table, frame=pd.DataFrame(columns)[~blank]), exclusions


def _wide(
    table: Table,
    respondents: Respondents,
    items: list[DatasetItem] | None,
    not_items: Collection[str],
) -> tuple[Table, dict[str, int], list[str]]:
    """Lay a table with one column per item out with one row per answer."""
    known = {fold(item.item_id) for item in items or ()}
    personal = {table.find(name) for name in ("respondent_id", "excluded", *not_items)}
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
    codes, ids = pd.factorize(table.column("respondent_id"))
    positions = pd.Index(respondents.table.column("respondent_id")).get_indexer(ids)
    for code in np.flatnonzero(positions < 0):
        if ids[code] not in respondents.excluded_ids:
            problem = f"respondent {quoted(ids[code])} is not in {respondents.table.name}."
            raise _error(table, codes == code, problem if ids[code] else "respondent_id is blank.")
    respondent = positions[codes]
    weighed = respondent >= 0
    if not weighed.any():
        raise InputError(
            f"{table.name} has no answer that is neither blank nor excluded: "
            "leave it out to get the weights alone."
        )
    return replace(table, frame=table.frame[weighed]), respondent[weighed], int((~weighed).sum())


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
                f"from 1 to {MAX_OPTIONS}, and labels can be read only with an items file",
                flag("--items"),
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


def _item_positions(table: Table, items: list[DatasetItem]) -> np.ndarray:
    codes, names = pd.factorize(table.column("item_id"))
    loose = {fold_code(item.item_id): position for position, item in enumerate(items)}
    exact = {item.item_id: position for position, item in enumerate(items)}
    positions: list[int] = []
    for code, name in enumerate(names):
        if not name:
            raise _error(table, codes == code, "item_id is blank.")
        if fold_code(name) not in loose:
            raise _error(table, codes == code, f"item {quoted(name)} is not in the items file.")
        positions.append(exact.get(name, loose[fold_code(name)]))
    return np.array(positions, dtype=np.intp)[codes]


def _refuse_repeats(table: Table, pair: np.ndarray) -> None:
    if np.diff(np.sort(pair)).all():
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


def _options(
    table: Table, items: list[DatasetItem], item: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """Each answer's option number, and the items for which that reading was in doubt."""
    codes, spellings = pd.factorize(table.column("option"))
    pair, pairs = pd.factorize(item * len(spellings) + codes)
    texts = spellings.to_numpy()[pairs % len(spellings)]
    numbers, doubtful = np.zeros(len(pairs), dtype=np.intp), []
    # Most items share their labels and their answers' spellings, so few readings differ.
    read, ordered = cache(read_options), np.argsort(pairs)
    positions, starts = np.unique(pairs[ordered] // len(spellings), return_index=True)
    for position, own in zip(positions, np.split(ordered, starts[1:]), strict=True):
        found, in_doubt = read(tuple(texts[own]), items[position].options)
        numbers[own] = [number or 0 for number in found]
        if in_doubt:
            doubtful.append(items[position].item_id)
    option = numbers[pair]
    if not option.all():
        at_fault = items[item[option.argmin()]]
        raise _error(
            table,
            option == 0,
            f"{quoted(texts[pair[option.argmin()]])} names none of the "
            f"{counted(len(at_fault.options), 'option')} of item {quoted(at_fault.item_id)}, "
            f"which are {listed(at_fault.options)}.",
        )
    return option, doubtful


def _error(table: Table, at_fault: np.ndarray, message: str) -> InputError:
    return table.error(table.frame.index[at_fault.argmax()], message)
