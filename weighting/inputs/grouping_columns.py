"""Tell whether a column by which people are grouped holds an item or a demographic.

The question arises where a wide table has no items file, so that any column may be an item.
"""

import re
from collections.abc import Collection, Iterable

from tabular.label_match import fold
from tabular.messages import flag, message, quoted
from weighting.inputs.codes import code_key
from weighting.inputs.item_values import infer_options
from weighting.inputs.sheets import Sheet
from weighting.inputs.value_labels import EVERY_ITEM, Codebook, Labels

_SCALE_WORDS = re.compile(
    r"\b((dis)?(agree|approve|satisfied)|(un)?(likely|important|favou?rable)|favou?r|oppose|"
    r"strongly|somewhat|not at all|(des)?acuerdo)\b"
)


def items_among(
    sheet: Sheet,
    grouped: Collection[str],
    others: Iterable[str],
    codebook: Codebook,
    missing: Iterable[str],
) -> tuple[list[str], list[str]]:
    """Return those of the `grouped` columns that are items, and a warning for each doubt.

    `others` are the remaining items' columns. Bare numbers prove nothing, since regions may be
    coded 1 to 5 just as answers are.
    """
    no_answer = set(map(code_key, missing))

    def read(column: str) -> tuple[Labels, tuple[str, ...]]:
        labels = sheet.labels(column, codebook, EVERY_ITEM)
        values = list(sheet.table.frame[column].unique())
        reading = infer_options(values, labels, no_answer)
        return labels, () if None in reading.numbers.values() else reading.options

    labelled = [column for column in others if grouped and sheet.labels(column, codebook)]
    scales = {tuple(map(fold, read(column)[1])): column for column in reversed(labelled)}
    items, warnings = [], []
    for column in grouped:
        labels, options = read(column)
        if not options:
            continue  # It could not have been an item.
        # Labels that were given for every item say nothing about this column.
        has_own = bool(sheet.labels(column, codebook))
        if has_own and _is_answer_scale(labels, options):
            items.append(column)
        elif has_own and (twin := scales.get(tuple(map(fold, options)))):
            items.append(column)
            warnings.append(
                _doubt(column, f"an item, since it has the options of {quoted(twin)}", "is none")
            )
        else:
            warnings.append(_doubt(column, "a demographic, so it has no shares", "is an item"))
    return items, warnings


def _is_answer_scale(labels: Labels, options: tuple[str, ...]) -> bool:
    """Say whether the options are worded as opinions are, or are labelled at the ends only."""
    if sum(bool(_SCALE_WORDS.search(fold(option))) for option in options) > 1:
        return True
    named = set(map(labels.of, labels.codes))
    has_label = [option in named for option in options]
    return has_label[0] and has_label[-1] and has_label.count(False) > has_label.count(True)


def _doubt(column: str, reading: str, otherwise: str) -> str:
    return message(
        f"{quoted(column)}, by which people are grouped, was read as {reading}. If it {otherwise}, "
        "list the items in an items file",
        flag("--items"),
        ".",
    )
