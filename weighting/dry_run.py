"""Read the files as a run would, and describe them, for `civiq weigh --preview`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tabular.errors import InputError
from tabular.table import Table
from weighting.calibration.margins import level_codes
from weighting.estimation.sampling_units import read_sampling_units
from weighting.inputs.design_names import design_warnings
from weighting.inputs.files import Inputs, open_inputs, tables_of
from weighting.inputs.named_groups import with_membership
from weighting.inputs.preview import Preview
from weighting.inputs.preview_builder import describe
from weighting.inputs.respondents import check_existing_weights, parse_respondents
from weighting.inputs.responses import parse_responses
from weighting.inputs.targets import parse_targets, source_of, variable_keys
from weighting.inputs.waves import with_waves
from weighting.run_options import EVENT, Options


def preview_inputs(inputs: Inputs, options: Options, uses: Mapping[str, str]) -> Preview:
    """Return how each column would be read, with the problems that would stop a run."""
    options = options.for_targets(inputs.targets is not None)
    margins, base_weight = options.margins, options.base_weight
    survey, targets = open_inputs(replace(inputs, by=options.by))
    # An item by whose answers people are grouped is still read as an item.
    uses = {name: use for name, use in uses.items() if name not in survey.columns}
    own = {"excluded": "reason to exclude", "simulated": "mark of simulated people"}
    own[base_weight or "base_weight"] = "base weight"
    if event := survey.people.table.find(EVENT):
        own[event] = "event"
    own |= {name: "in a named group" for group in inputs.named_groups for name in group.levels}
    found = describe(survey, _levels(targets, margins, survey.people.table), own | dict(uses))
    if found.problems:
        return found
    try:
        tables = tables_of(survey, targets).with_typed_groups(inputs.named_groups)
        tables, _ = with_waves(tables, options)
        people = parse_respondents(with_membership(tables.respondents, tables.groups), base_weight)
        parsed, notes = parse_targets(targets, margins, len(people.base))
        if inputs.targets is None:
            notes.append("There are no targets, so the base weights will be used as they are.")
            notes += check_existing_weights(people, is_named=bool(base_weight))
        notes += read_sampling_units(people.table, options).notes
        notes += design_warnings(people.table, options, survey.columns)
        for target in parsed:
            level_codes(target, people.table)
        if tables.responses:
            not_items = [*survey.variables, *own, *uses, *survey.personal]
            notes += parse_responses(tables.responses, people, tables.items, not_items).warnings
    except InputError as error:
        return replace(found, problems=[str(error)])
    return replace(found, notes=[*tables.notes, *notes])


def _levels(targets: Table, margins: Sequence[str] | None, people: Table) -> dict[str, list[str]]:
    """Each column's levels. A joint margin gives those of its parts."""
    chosen = {
        variable_keys(source_of(m, targets.column("variable").unique())) for m in margins or ()
    }
    used = {key for margin in margins or () for key in variable_keys(margin)}
    levels: dict[str, dict[str, None]] = {}
    for variable, level in zip(targets.column("variable"), targets.column("level"), strict=True):
        if chosen and variable_keys(variable) not in chosen:
            continue
        is_joint = people.find(variable) is None
        names = variable.split(":") if is_joint else [variable]
        for name, part in zip(names, level.split(":", len(names) - 1), strict=False):
            if not used or used.issuperset(variable_keys(name)):
                levels.setdefault(people.find(name.strip()) or name, {})[part.strip()] = None
    return {name: list(own) for name, own in levels.items()}
