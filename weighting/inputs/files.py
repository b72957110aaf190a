"""Read the files of a run into tables with civiq's own column names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from surveys.groups import table as groups_table
from surveys.groups.definition import Definition
from tabular.errors import InputError
from tabular.header import name_key
from tabular.messages import flag, listed, message, quoted
from tabular.plurals import counted
from tabular.reader import read_table
from tabular.table import Table
from weighting.dataset import DatasetItem, read_items_table
from weighting.inputs import column_matches
from weighting.inputs.census import read_targets
from weighting.inputs.design_names import is_design_name
from weighting.inputs.item_values import read_values
from weighting.inputs.layout import File, Files, Layout
from weighting.inputs.named_groups import unmatched_levels
from weighting.inputs.responses import is_long
from weighting.inputs.survey_files import Survey, read_survey
from weighting.inputs.targets import NO_TARGETS
from weighting.inputs.value_labels import Labels

# A wide table's first columns show well enough whether it holds codes.
COLUMNS_SAMPLED = 20


@dataclass(frozen=True)
class Inputs:
    """Name the files of a run, and say how to read them.

    `personal` names further columns that describe people, and so are no items. `by` names what
    people are grouped by, which may be demographics or items.
    """

    respondents: Path
    targets: Path | None = None
    responses: Path | None = None
    items: Path | None = None
    value_labels: Sequence[Path] = ()
    census: Path | None = None
    area: str | None = None
    layout: Layout = field(default_factory=Layout)
    personal: Sequence[str] = ()
    groups: Path | None = None
    by: Sequence[str] = ()

    @cached_property
    def named_groups(self) -> list[Definition]:
        if self.groups is None:
            return []
        return groups_table.parse_groups(read_table(self.groups, **groups_table.COLUMNS))

    @property
    def paths(self) -> list[Path]:
        return [*(v for v in vars(self).values() if isinstance(v, Path)), *self.value_labels]


@dataclass(frozen=True)
class Tables:
    """Hold the tables of a run. `notes` tell of anything that was assumed in reading them.

    `levels` give the order of a variable's levels, where a study knows it. `code_order` gives that
    of a labelled column's codes.
    """

    respondents: Table
    targets: Table = NO_TARGETS
    responses: Table | None = None
    items: list[DatasetItem] | None = None
    notes: tuple[str, ...] = ()
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    groups: Sequence[Definition] = ()
    code_order: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def with_typed_groups(self, groups: Sequence[Definition]) -> "Tables":
        """Add groups that someone typed, with a note on each level that may be misspelt."""
        doubts = unmatched_levels(self.respondents, groups)
        return replace(self, groups=groups, notes=(*self.notes, *doubts))


def read_inputs(inputs: Inputs) -> Tables:
    return tables_of(*open_inputs(inputs)).with_typed_groups(inputs.named_groups)


def open_inputs(inputs: Inputs) -> tuple[Survey, Table]:
    """Read the survey and the targets, before any value is judged."""
    if inputs.targets is None and (inputs.census or inputs.area):
        raise InputError("A Census table is of use only with --targets that name its columns.")
    targets = NO_TARGETS
    if inputs.targets:
        targets = read_targets(inputs.targets, inputs.census, inputs.area)
    items = read_items_table(inputs.items, with_checks=True) if inputs.items else None
    files = Files(
        File(inputs.respondents),
        File(inputs.responses) if inputs.responses else None,
        [File(path) for path in inputs.value_labels],
    )
    names = targets.column("variable").unique()
    variables = {part.strip(): "" for name in names for part in (name, *name.split(":"))}
    variables |= {name: "" for group in inputs.named_groups for name in group.levels}
    personal = [*inputs.personal, *(group.name for group in inputs.named_groups)]
    levels = [*targets.column("level")]
    levels += [each for g in inputs.named_groups for own in g.levels.values() for each in own]
    survey = read_survey(files, inputs.layout, variables, items, personal, levels, inputs.by)
    if items and not survey.answers:
        raise InputError(
            message(
                "An items file is of use only with a responses file",
                flag("--responses"),
                f", or with columns in {survey.people.table.name} that hold its items",
                flag("--column"),
                ".",
            )
        )
    return survey, targets


def tables_of(survey: Survey, targets: Table) -> Tables:
    return replace(_tables_of(survey, targets), code_order=survey.code_order)


def _tables_of(survey: Survey, targets: Table) -> Tables:
    answers, items, notes = survey.answers, survey.items, survey.notes()
    notes += targets.notes if targets else ()
    if answers and _needs_no_recoding(survey):
        notes += [] if is_long(answers.table) else _on_direction(survey)
        return Tables(survey.respondents, targets, answers.table, items, tuple(notes))
    if faults := survey.faults():
        raise faults[0]
    if not answers:
        return Tables(survey.respondents, targets, notes=tuple(notes))
    found = survey.recoded.items
    notes += survey.notes_on_answers()
    if items is None:
        items = [each.item for each in found if each.item.options]
        notes.append(
            "Without an items file, each item's options are its value labels in the order of "
            "their codes, or else run from 1 to the highest seen, and no item has a key."
        )
    # The cells that were left out for their labels have a note of their own.
    told = sum(each.counts.get(code, 0) for each in found for code in each.reading.left_out)
    if count := sum(each.no_answers for each in found) - told:
        cells = counted(count, "other cell" if told else "cell")
        notes.append(f"{answers.table.name} has {cells} read as no answer.")
    if not is_long(answers.table):
        notes += _on_unread_columns(survey) + _on_direction(survey)
    return Tables(survey.respondents, targets, survey.recoded.table, items or None, tuple(notes))


def _needs_no_recoding(survey: Survey) -> bool:
    """civiq's own format goes straight on, which spares a large file a second pass."""
    sheet = survey.answers
    if sheet is None or not (sheet.is_own and survey.people.is_own):
        return False
    is_coded = survey.codebook or sheet.export.labels or survey.layout.missing
    return not is_coded and all(c.casefold() == i.casefold() for c, i in survey.columns.items())


def _on_direction(survey: Survey) -> list[str]:
    """A wide table most often comes from another tool, even where its id has civiq's name."""
    sheet, items = survey.answers, {item.item_id: item for item in survey.items or ()}
    if not sheet or not items or survey.layout.codes_are_options:
        return []
    for column, name in islice(survey.columns.items(), COLUMNS_SAMPLED):
        values, options = list(sheet.table.frame[column].unique()), items[name].options
        is_bare = not sheet.labels(column, survey.codebook, name, "*")
        if is_bare and read_values(values, Labels(), options, (), False).assumed:
            return [
                f"The numbers in {sheet.table.name} were read as option numbers, so that for item "
                f"{quoted(name)} 1 is {quoted(options[0])}. If they are another tool's codes, "
                "give their --value-labels; --codes-are-options confirms this reading."
            ]
    return []


def _on_unread_columns(survey: Survey) -> list[str]:
    sheet = survey.answers
    assert sheet
    read = {each.column for each in survey.recoded.items}
    known = set() if survey.is_one_file else set(map(name_key, survey.people.sources))
    unread = [
        column
        for column in column_matches.free_columns(sheet, [*survey.variables, *survey.personal])
        if column not in read
        and name_key(column) not in known
        and not is_design_name(column)
        and not column_matches.is_record(sheet, column)
    ]
    note = f"These columns of {sheet.table.name} name no item and were not read: {listed(unread)}."
    return [note] if unread else []
