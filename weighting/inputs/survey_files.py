"""Read the files of respondents and answers together, for weighing and for importing."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from items.off_scale import is_off_scale
from tabular.errors import InputError
from tabular.messages import flag, listed, message, quoted
from tabular.plurals import counted
from tabular.survey_tools import LIMESURVEY, PROLIFIC_IDS
from tabular.table import Table
from weighting.dataset import DatasetItem
from weighting.inputs import column_matches, prolific
from weighting.inputs.answer_columns import (
    Recoded,
    item_columns,
    recode,
    unknown_direction,
    unread_value,
)
from weighting.inputs.codes import code_key, code_number
from weighting.inputs.grouping_columns import items_among
from weighting.inputs.layout import ROW, Files, Layout
from weighting.inputs.respondents import without_excluded
from weighting.inputs.responses import is_long
from weighting.inputs.sheets import ID, Sheet, read_sheet, recoded
from weighting.inputs.short_names import by_short_name
from weighting.inputs.targets import level_key
from weighting.inputs.value_labels import Codebook, read_codebook


@dataclass(frozen=True)
class Survey:
    """Hold a survey's respondents and answers as their files have them.

    `columns` gives the item in each column of a wide table of answers. `levels` are the keys of
    the levels that the targets or the study name. `grouped` names the columns that are read as
    demographics to group people by, and `doubts` say where that was open to question.
    """

    people: Sheet
    answers: Sheet | None
    columns: dict[str, str]
    items: list[DatasetItem] | None
    variables: list[str]
    personal: Sequence[str]
    codebook: Codebook
    layout: Layout
    is_one_file: bool
    levels: Collection[str] = ()
    grouped: Sequence[str] = ()
    doubts: Sequence[str] = ()

    @cached_property
    def respondents(self) -> Table:
        """Return the respondents, with labels in place of codes."""
        sheet, missing = self.people, set(map(code_key, self.layout.missing))
        demographics, texts = set(map(sheet.table.find, self.variables)), {}
        for column in column_matches.free_columns(sheet):
            labels = sheet.labels(column, self.codebook)
            cells = sheet.table.frame[column]
            if labels:
                cells = texts[column] = recoded(cells, labels.shown)
            if off := self._off_scale_levels.get(column):
                cells = texts[column] = cells.mask(sheet.table.frame[column].isin(list(off)), "")
            if missing and column in demographics:
                is_missing = recoded(sheet.table.frame[column], code_key).isin(missing)
                texts[column] = cells.mask(is_missing | recoded(cells, code_key).isin(missing), "")
        return sheet.with_columns(texts).table

    @property
    def code_order(self) -> dict[str, list[str]]:
        """Return the levels of each labelled column in `grouped`, in the order of their codes."""
        sheet, found = self.people, {}
        for column in filter(None, map(sheet.table.find, self.grouped)):
            if labels := sheet.labels(column, self.codebook):
                cells = sheet.table.frame[column].unique()
                codes = sorted((n, c) for c in cells if (n := code_number(c)) is not None)
                found[column] = [labels.shown(code) for _, code in codes]
        return found

    @cached_property
    def _off_scale_levels(self) -> dict[str, dict[str, str]]:
        """Return each demographic's codes whose labels mean no answer and are no level."""
        sheet, found = self.people, {}
        for column in filter(None, map(sheet.table.find, [*self.variables, *self.grouped])):
            if labels := sheet.labels(column, self.codebook):
                texts = {code: labels.of(code) for code in sheet.table.frame[column].unique()}
                found[column] = {
                    code: text
                    for code, text in texts.items()
                    if text and is_off_scale(text) and level_key(text) not in self.levels
                }
        return found

    @cached_property
    def recoded(self) -> Recoded:
        assert self.answers
        everyone = self.people.table
        kept = without_excluded(everyone)[0].frame[ID]
        ids = everyone.frame[ID].drop(kept.index)
        # Someone who returned a submission may have a second row that counts.
        is_superseded = ids.isin(kept)
        sheet = self.answers
        if self.is_one_file:
            # The reason is the person's, and is counted with the respondents.
            frame = sheet.table.frame.drop(ids.index[is_superseded])
            frame = frame.drop(columns="excluded", errors="ignore")
            sheet = replace(sheet, table=replace(sheet.table, frame=frame))
        excluded = set(ids[~is_superseded])
        return recode(sheet, self.columns, self.items, self.codebook, self.layout, excluded)

    @property
    def trusts_codes(self) -> bool:
        """Say whether a code without a label may be taken for an option's number.

        Value labels for some items show that the codes of the others are not option numbers.
        """
        if self.layout.codes_are_options:
            return True
        is_own = self.answers is not None and self.answers.is_own
        return is_own and not (self.codebook and any(each.labels for each in self.recoded.items))

    def faults(self) -> list[InputError]:
        """Return what keeps the ids, and then each item, from being read."""
        found = [_repeated_id(self.people)]
        if self.answers:
            table, items = self.answers.table, self.recoded.items
            coded = [each.item for each in items if each.is_assumed]
            if coded and not self.trusts_codes:
                found.append(unknown_direction(coded, table))
            found += [unread_value(each, table) for each in items if each.unread]
            if self.items is None and not is_long(table) and not items:
                found.append(_no_items(table, self.items))
        return list(filter(None, found))

    def notes(self) -> list[str]:
        sheets = filter(None, [self.people, None if self.is_one_file else self.answers])
        notes = [
            message(
                f"The row under the header of {sheet.table.name} was read as part of the header. "
                "If it holds data, give the number of header rows as 1",
                flag("--header-rows"),
                ".",
            )
            for sheet in sheets
            if sheet.export.header_rows > 1 and not (sheet.export.tool or self.layout.header_rows)
        ]
        table = self.people.table
        if self.people.export.tool == LIMESURVEY:
            column = table.find("Date submitted") or table.find("submitdate")
            if column and (count := int((table.frame[column] == "").sum())):
                notes.append(
                    f"{table.name} has {counted(count, 'response')} that nobody submitted. They "
                    "count like the rest; to leave them out, export completed responses only."
                )
        for column, codes in self._off_scale_levels.items():
            if codes:
                notes.append(f"In {column}, {_shown(codes.items())} counted as blank.")
        return [*notes, *self.doubts]

    def notes_on_answers(self) -> list[str]:
        """Say what was assumed in reading the answers as options."""
        items = self.recoded.items if self.answers else []
        left_out = [
            (each, code) for each in items for code in each.reading.left_out if code in each.counts
        ]
        notes = []
        if left_out:
            count = sum(each.counts[code] for each, code in left_out)
            codes = _shown((code, each.labels.of(code) or "") for each, code in left_out)
            names = listed(dict.fromkeys(each.item.item_id for each, _ in left_out))
            notes.append(
                f"{codes} counted as no answer, which leaves out {counted(count, 'cell')} of "
                f"{names}. To keep such an answer, make it one of the item’s options."
            )
        if ambiguous := [each.item for each in items if each.reading.fits_both]:
            notes += self.recoded.scales.notes(ambiguous)
        return notes


def _shown(labelled: Iterable[tuple[str, str]]) -> str:
    """List codes with their labels, as the subject of a sentence, with its verb."""
    texts = dict.fromkeys(
        # Some codebooks begin each label with its code, as in "-9. Refused".
        label
        if re.match(rf"{re.escape(code_key(code))}(?!\w)", label)
        else f"{code} {label}".strip()
        for code, label in labelled
    )
    return f"{listed(texts)} {'was' if len(texts) == 1 else 'were'}"


def read_survey(
    files: Files,
    layout: Layout,
    variables: Mapping[str, str],
    items: list[DatasetItem] | None,
    personal: Sequence[str] = (),
    levels: Iterable[str] = (),
    by: Sequence[str] = (),
) -> Survey:
    """Read a survey's files, and find the columns of its demographics and items.

    `variables` gives each demographic's question. `personal` are other columns about people.
    `levels` are all the demographics' levels, in which a label such as Don't know may be one.
    `by` names what people are grouped by, which may be demographics or items.

    With `items` and no responses file, the answers are looked for beside the demographics.
    """
    codebook = read_codebook(files.value_labels, layout.recodes)
    item_ids = [item.item_id for item in items or ()]
    people = read_sheet(files.respondents, layout, item_ids=item_ids)
    people = replace(people, table=prolific.with_exclusions(people.table))
    if any(variables.values()):
        people = people.renamed(
            column_matches.match_columns(people, column_matches.free_columns(people), variables)
        )
    unnamed = [
        column for column in column_matches.free_columns(people) if column not in people.named
    ]
    parts = [part.strip() for name in by for part in name.split(":")]
    about_people = list(dict.fromkeys([*personal, *parts]))
    people = people.renamed(by_short_name(people.table, unnamed, [*variables, *about_people]))
    other = files.responses
    is_one_file = other is None or other.path.resolve() == files.respondents.path.resolve()
    answers = people
    if other and not is_one_file:
        is_prolific = people.id_columns == [people.export.table.find(PROLIFIC_IDS[0])]
        answers = read_sheet(other, layout, PROLIFIC_IDS if is_prolific else (), item_ids=item_ids)
    if not is_one_file and not (people.id_columns and answers.id_columns):
        raise InputError(
            message(
                f"Two files need a column of ids to join them, and {ROW} is none",
                flag("--id"),
                ".",
            )
        )
    for name, column in layout.columns.items():
        if not any(sheet.table.find(name) in sheet.named for sheet in (people, answers)):
            where = " or ".join(dict.fromkeys([people.table.name, answers.table.name]))
            raise InputError(
                message(
                    f"There is no column {quoted(column)} in {where}; give its name, or its place "
                    "as in column 12",
                    flag("--column"),
                    ".",
                )
            )
    has_answers = bool(other or items)
    columns: dict[str, str] = {}
    doubts: list[str] = []
    if has_answers and not is_long(answers.table):
        columns = item_columns(answers, items, [*variables, *filter(people.table.find, personal)])
        if items is None:
            # A name that the respondents lack is an item by which they are to be grouped.
            theirs = set(map(answers.table.find, filter(people.table.find, parts)))
            unclear = [column for column in columns if column in theirs]
            others = [column for column in columns if column not in theirs]
            kept, doubts = items_among(answers, unclear, others, codebook, layout.missing)
            columns = {c: c for c in columns if c not in theirs or c in kept}
        if not columns and other:
            raise _no_items(answers.table, items)
    has_answers = has_answers and bool(other or columns)
    # An item's own options give its groups, unless it is crossed with another column.
    grouped = [
        part.strip()
        for name in by
        for part in name.split(":")
        if ":" in name or answers.table.find(name) not in columns
    ]
    return Survey(
        people,
        answers if has_answers else None,
        columns,
        items,
        list(variables),
        about_people,
        codebook,
        layout,
        is_one_file,
        {part for level in levels for part in (level_key(level), *level_key(level).split(":"))},
        grouped,
        doubts,
    )


def _repeated_id(people: Sheet) -> InputError | None:
    if people.is_own:
        return None
    table = without_excluded(people.table)[0]
    ids, name = table.frame[ID], " and ".join(people.id_columns)
    if (blank := ids == "").any():
        return table.error(
            blank.idxmax(),
            message(
                f"{name} is blank; if this row belongs to the header, give the number of header "
                "rows",
                flag("--header-rows"),
                ".",
            ),
        )
    if (repeated := ids.duplicated()).any():
        row = repeated.idxmax()
        return table.error(
            row,
            message(
                f"{name} {quoted(ids[row])} is already in row {(ids == ids[row]).idxmax()}; name "
                "the column that tells people apart, or several as in year,id",
                flag("--id"),
                ".",
            ),
        )
    return None


def _no_items(table: Table, items: list[DatasetItem] | None) -> InputError:
    advice = (
        message("say which column holds which item", flag("--column"))
        if items
        else message("answers in words can be read only with an items file", flag("--items"))
    )
    return InputError(
        message(
            f"{table.name} needs the columns item_id and option, or one column per item, "
            f"but it has {listed(table.frame.columns)}; ",
            advice,
            ".",
        )
    )
