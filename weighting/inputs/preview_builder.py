"""Work out the preview of a survey's files. It shows no value of an id or an ignored column."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from tabular.messages import flag, listed, message, quoted
from weighting.calibration.margins import is_blank
from weighting.inputs import preview
from weighting.inputs.answer_columns import ItemValues
from weighting.inputs.bands import bands_of
from weighting.inputs.codes import code_key, code_number, range_of
from weighting.inputs.preview import Column, Described, Preview, Value
from weighting.inputs.respondents import without_excluded
from weighting.inputs.responses import is_long
from weighting.inputs.sheets import OWN_COLUMNS, Sheet
from weighting.inputs.survey_files import Survey
from weighting.inputs.targets import level_key

# A column with more different numbers than this is put into levels by ranges.
MOST_CODES = 12


def describe(
    survey: Survey, levels: Mapping[str, Sequence[str]], uses: Mapping[str, str]
) -> Preview:
    """Return how each column of a survey was read, and what could not be.

    `levels` are each demographic's, and `uses` says what other columns are for.
    """
    people, answers = survey.people, survey.answers
    roles, problems = {}, [fault.args[0] for fault in survey.faults()]
    for name, use in uses.items():
        if column := people.table.find(name):
            roles[column] = Column(None, column, preview.OTHER, use)
    for variable, known in levels.items():
        if column := people.table.find(variable):
            roles[column] = own = _demographic(survey, column, variable, known)
            if span := next((v for v in own.values if v.is_span and v.read_as is None), None):
                problems.append(
                    message(
                        f"{people.table.name}: {variable} has numbers from {span.found} that are "
                        f"in none of its levels, which are {listed(known)}; give each level its "
                        "band of numbers",
                        flag("--value-labels, with codes such as 18..29"),
                        ".",
                    )
                )
            elif unread := [v.label or v.found for v in own.values if v.read_as is None]:
                problems.append(
                    message(
                        f"{people.table.name}: {variable} {quoted(unread[0])} is none of its "
                        f"levels, which are {listed(known)}; say which level it is",
                        flag("--value-labels"),
                        ".",
                    )
                )
    items = [_item(each) for each in survey.recoded.items] if answers else []
    by_column = {column.name: column for column in items}
    if answers is None or survey.is_one_file:
        files = [_described(people, by_column | roles)]
    elif is_long(answers.table):
        own_roles = {c: Column(None, c, preview.OTHER, c) for c in OWN_COLUMNS[1:]}
        long = _described(answers, own_roles)
        unknown = [Column(None, name, preview.IGNORED) for name in survey.recoded.unknown]
        files = [_described(people, roles), replace(long, columns=long.columns + items + unknown)]
    else:
        files = [_described(people, roles), _described(answers, by_column)]
    return Preview(files, survey.notes() + survey.notes_on_answers(), problems)


def _described(sheet: Sheet, roles: Mapping[str, Column]) -> Described:
    columns = []
    for place, (name, source) in enumerate(sheet.sources.items(), 1):
        role = preview.IDENTIFIER if source in sheet.id_columns else preview.IGNORED
        column = roles.get(name) or Column(None, name, role)
        columns.append(replace(column, place=place, name=source, question=sheet.question(name)))
    export = sheet.export
    return Described(
        sheet.table.name, export.tool, export.header_rows, len(export.table.frame), columns
    )


def _demographic(survey: Survey, column: str, variable: str, levels: Sequence[str]) -> Column:
    known = {level_key(level): level for level in levels}
    texts = without_excluded(survey.respondents)[0].frame[column]
    cells = survey.people.table.frame[column].loc[texts.index]
    labels, values = survey.people.labels(column, survey.codebook), []
    for (found, text), count in texts.groupby([cells, texts]).size().items():
        level = known.get(level_key(text), "" if is_blank([text]) else None)
        label = labels.from_files.of(found) or ""
        values.append(Value(found, "" if label in (found, level) else label, level, count))
    own = Column(None, column, preview.DEMOGRAPHIC, variable, choices=levels)
    chosen = survey.layout.recodes.get(variable, {})
    numbers = {v: n for v in values if v.found not in chosen and (n := _amount(v)) is not None}
    bands = bands_of(levels)
    if any(map(range_of, chosen)) or _need_bands(numbers, bands):
        own = replace(own, bands=bands)
    if own.bands is not None or len(numbers) > preview.MOST_VALUES:
        values = [*_spans(numbers), *(value for value in values if value not in numbers)]
    order = {level: place for place, level in enumerate(levels)}
    values.sort(key=lambda v: (order.get(v.read_as or "", len(order)), code_number(v.found) or 0))
    return _with_values(own, values)


def _amount(value: Value) -> float | None:
    """Return a value's number, unless its label shows it to be a code. "89 or older" does not."""
    number = code_number(value.found)
    is_code = value.label and not re.match(rf"{re.escape(code_key(value.found))}\b", value.label)
    return None if is_code or value.read_as == "" else number


def _need_bands(numbers: dict[Value, float], bands: dict[str, str]) -> bool:
    """The codes 1 to 5 would all fall into the band "Under 40", and are asked for one by one."""
    unread = [number for value, number in numbers.items() if value.read_as is None]
    ranges = filter(None, map(range_of, bands.values()))
    reached = sum(any(low <= number <= high for number in unread) for low, high in ranges)
    return reached > 1 or len(unread) > MOST_CODES


def _spans(numbers: dict[Value, float]) -> Iterator[Value]:
    """Join neighbouring numbers that are read alike."""
    for level, alike in groupby(sorted(numbers, key=numbers.__getitem__), lambda v: v.read_as):
        first, *rest = alike
        count = first.count + sum(value.count for value in rest)
        yield Value(f"{first.found} to {rest[-1].found}", "", level, count, True) if rest else first


def _item(each: ItemValues) -> Column:
    item, numbers = each.item, each.reading.numbers
    values = []
    for found in sorted(each.counts, key=lambda value: numbers[value] or len(item.options) + 1):
        number = numbers[found]
        read_as = item.options[number - 1] if number else ""
        label = each.labels.from_files.of(found) or ""
        values.append(Value(found, label, None if number is None else read_as, each.counts[found]))
    column = Column(
        None,
        each.column or item.item_id,
        preview.ITEM,
        item.item_id,
        wording=item.text,
        choices=item.options,
        is_assumed=each.is_assumed,
    )
    return _with_values(column, values)


def _with_values(column: Column, values: list[Value]) -> Column:
    values = sorted(values, key=lambda value: value.read_as is not None)
    more = max(len(values) - preview.MOST_VALUES, 0)
    return replace(column, values=values[: preview.MOST_VALUES], more_values=more)
