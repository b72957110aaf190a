"""Run a weighing, from the respondents, targets, responses and items to a `Weighing`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import listed, quoted
from tabular.steps import steps
from tabular.table import Table
from weighting.calibration.by_wave import fit_by_wave
from weighting.calibration.fit import Fit, fit
from weighting.calibration.margins import indicators_of, is_blank, without_implied
from weighting.calibration.trimming import effect_of
from weighting.cycle_collection import without_cycle_collection
from weighting.dataset import ALL
from weighting.estimation import sensitivity
from weighting.estimation.answers import Answers
from weighting.estimation.changes import by_wave
from weighting.estimation.replicates import replicate
from weighting.estimation.sampling_units import read_sampling_units
from weighting.estimation.scores import scores_of
from weighting.estimation.shares import estimate
from weighting.estimation.subgroups import Grouping, break_down, grouping_by_answer, grouping_of
from weighting.estimation.variance import Design
from weighting.estimation.wave_units import units_across
from weighting.inputs import named_groups
from weighting.inputs.design_names import design_warnings
from weighting.inputs.files import Inputs, Tables, read_inputs
from weighting.inputs.respondents import (
    Respondents,
    check_existing_weights,
    parse_respondents,
    whole_sample,
)
from weighting.inputs.responses import Responses, parse_responses
from weighting.inputs.targets import NO_TARGETS, Target, parse_targets, variable_keys
from weighting.inputs.waves import waves_of, with_own_ids, with_waves
from weighting.result import Weighing
from weighting.run_options import EVENT, Options
from weighting.run_warnings import cautions

# It is told of each stage of a run, as that begins.
Begin = Callable[[str], None]


@without_cycle_collection()
def weigh_files(inputs: Inputs, options: Options, begin: Begin = lambda _: None) -> Weighing:
    """Read a run's files, and weigh them."""
    tables = read_inputs(replace(inputs, by=options.by))
    return replace(weigh_outside(tables, options, begin), sources=inputs.paths)


def weigh_outside(tables: Tables, options: Options, begin: Begin = lambda _: None) -> Weighing:
    """Weigh a user's own tables, whose design may have been forgotten as a study's cannot be."""
    items = [item.item_id for item in tables.items or ()]
    forgotten = design_warnings(tables.respondents, options, items)
    return weigh_tables(replace(tables, notes=(*forgotten, *tables.notes)), options, begin)


def weigh_tables(tables: Tables, options: Options, begin: Begin = lambda _: None) -> Weighing:
    """Find the weights, and estimate the shares of any responses."""
    begin("Weighting to the targets")
    options = options.for_targets(tables.targets is not NO_TARGETS)
    if options.by and tables.responses is None:
        raise InputError("Subgroups (--by) are of use only with responses.")
    if options.modelled and tables.responses is None:
        raise InputError("Modelled shares (--modelled) need responses.")
    if any(fold(item.item_id) == EVENT for item in tables.items or ()):
        options = replace(options, by_event=False)
    without_options = [item for item in tables.items or () if not item.options]
    tables = replace(tables, items=tables.items and [i for i in tables.items if i.options])
    tables, options = with_waves(tables, options)
    everyone = named_groups.with_membership(tables.respondents, tables.groups)
    tables = replace(tables, respondents=everyone)
    people = parse_respondents(everyone, options.base_weight)
    targets, doubts = parse_targets(tables.targets, options.margins, len(people.base))
    if options.method == "existing":
        doubts += check_existing_weights(people, is_named=bool(options.base_weight))
    targets, dropped = without_implied(targets)
    of_groups, unmet = named_groups.targets_of(people.table, tables.groups, targets, options.method)
    targets += of_groups
    people, fitted = fit_by_wave(people, targets, options)
    if waves := waves_of(people.table, options) if options.wave else None:
        units = units_across(waves, people.table, options)
    else:
        units = read_sampling_units(people.table, options)
    indicators = None if options.method in ("kornat", "existing") else indicators_of(fitted.margins)
    design = Design(fitted.weights, people.base, indicators, units.clusters, units.strata)
    warnings = [*tables.notes, *doubts, *dropped, *unmet, *fitted.notes, *units.notes]
    run = Weighing(
        options, people, fitted.margins, design, warnings, without_options=without_options
    )
    trimming = effect_of(options.trim, fitted.weights, fitted.untrimmed) if options.trim else None
    run = replace(run, waves=waves, trimming=trimming)
    if tables.responses is not None:
        run = _with_estimates(run, tables, fitted)
    if options.modelled:
        begin("Modelling the shares")
        run = _with_model(run)
    if options.method == "kornat":
        run = _with_raking(run, targets)
    if options.replicates:
        replicates, loose = replicate(fitted.margins, design, options)
        run = replace(run, replicates=replicates, warnings=run.warnings + loose)
    if people.lost:
        answers_with = (
            partial(_with_excluded, tables, run, run.responses) if run.responses else None
        )
        found = sensitivity.with_everyone(
            whole_sample(tables.respondents), people, targets, options, answers_with
        )
        run = replace(run, sensitivity=found)
    people = replace(people, table=with_own_ids(people.table))
    return replace(run, respondents=people, warnings=run.warnings + cautions(run))


def _with_estimates(run: Weighing, tables: Tables, fitted: Fit) -> Weighing:
    assert tables.responses is not None
    table = run.respondents.table
    named, empty = named_groups.groupings_of(table, tables.groups)
    taken = {variable_keys(group.name) for group in tables.groups}
    by = [name for name in run.options.by if variable_keys(name) not in taken]
    responses = parse_responses(
        tables.responses, run.respondents, tables.items, _not_items(run, tables)
    )
    items, answers, design = responses.items, fitted.adjusted(responses.answers), run.design
    if design.clusters is not None or design.strata is not None or run.waves:
        answers = answers.by_unit(design.units)  # This spares each group a sort of its own.
    groupings = [*(_grouping(name, table, responses, tables) for name in by), *named]
    breakdowns = [
        break_down(grouping, answers, design) for grouping in steps(groupings, "variable")
    ]
    return replace(
        run,
        responses=responses,
        answers=answers,
        estimates=estimate(answers, design),
        by_wave=by_wave(run.waves, answers, scores_of(items), design) if run.waves else None,
        breakdowns=[each for each in breakdowns if each.grouping.item is None],
        answer_breakdowns=[each for each in breakdowns if each.grouping.item is not None],
        warnings=run.warnings + empty + responses.warnings,
    )


def _grouping(name: str, people: Table, responses: Responses, tables: Tables) -> Grouping:
    """A name is an item's, unless it is also a demographic's."""
    levels = _levels_of(name, tables)
    if not levels and fold(name) in (ids := [fold(item.item_id) for item in responses.items]):
        place = ids.index(fold(name))
        item, answers = responses.items[place], responses.answers
        grouping = grouping_by_answer(place, item, answers, len(people.frame))
        # Where one wide table holds both people and answers, the item has a column there too.
        if people.find(name) is None or grouping.follows_from(people.column(name)):
            return grouping
    if ":" not in name and people.find(name) is None:
        raise InputError(
            f"{people.name} has no column {quoted(name)}, and no item has that id. The columns are "
            f"{listed(people.frame.columns)}."
        )
    return grouping_of(name, people, levels, tables.code_order)


def _with_model(run: Weighing) -> Weighing:
    from weighting.estimation.modelled.run import model_groups  # Only this needs SciPy.

    assert run.responses is not None
    if any(b.grouping.variable == ALL and ALL in b.grouping.levels for b in run.breakdowns):
        return _without_model(run, f"a group has the name {quoted(ALL)}, which stands for everyone")
    try:
        groups = model_groups(
            run.responses.answers,
            np.array([item.answer or 0 for item in run.responses.items]),
            run.design,
            [breakdown.grouping for breakdown in run.breakdowns],
            [margin.codes for margin in run.margins],
            run.options.seed,
        )
    except (np.linalg.LinAlgError, MemoryError) as error:
        is_memory = isinstance(error, MemoryError)
        return _without_model(run, "memory ran out" if is_memory else "no fit was found")
    return replace(run, modelled=groups)


def _without_model(run: Weighing, cause: str) -> Weighing:
    warning = f"There are no modelled shares, since {cause}. The measured ones are not affected."
    return replace(run, warnings=[*run.warnings, warning])


def _levels_of(variable: str, tables: Tables) -> list[str]:
    rows = zip(tables.targets.column("variable"), tables.targets.column("level"), strict=True)
    targeted = [level for name, level in rows if variable_keys(name) == variable_keys(variable)]
    return [level for level in tables.levels.get(variable, ()) if not is_blank([level])] + targeted


def _not_items(run: Weighing, tables: Tables) -> set[str]:
    """Columns that describe people, should a wide table of responses hold them too."""
    names = [
        *tables.targets.column("variable"),
        *(name for name in run.options.by if ":" in name or run.respondents.table.find(name)),
        *(name for group in tables.groups for name in (group.name, *group.levels)),
        *run.options.design_columns,
        *filter(None, [tables.respondents.find(EVENT)]),
    ]
    parts = {part for name in names for part in name.split(":")}
    return {*parts, run.respondents.base_column or "base_weight", "simulated"}


def _with_raking(run: Weighing, targets: list[Target]) -> Weighing:
    """KorNAT's weights miss the margins, so the report shows raked ones beside them."""
    try:
        raked = fit(run.respondents, targets, replace(run.options, method="rake"))
    except InputError as error:
        return replace(run, warnings=[*run.warnings, f"Raking cannot be shown beside it. {error}"])
    return replace(run, raked=raked.weights)


def _with_excluded(
    tables: Tables, run: Weighing, responses: Responses, everyone: Respondents
) -> Answers:
    """Only the excluded people's rows are parsed again."""
    table, known = tables.responses, responses.answers
    assert table is not None
    added = everyone.table.column("respondent_id").iloc[len(run.weights) :]
    theirs = table.column("respondent_id").isin(added.tolist())
    ids = [item.item_id for item in responses.items]
    if not theirs.any():
        return known
    table = replace(table, frame=table.frame[theirs])
    more = parse_responses(table, everyone, tables.items, _not_items(run, tables), responses.scales)
    # Without an items file, they may have answered other items and options than the rest.
    place = pd.Index(ids).get_indexer([item.item_id for item in more.items])[more.answers.item]
    option = more.answers.column - more.answers.starts[more.answers.item]
    fits = (place >= 0) & (option < known.option_counts[place])
    return Answers(
        np.concatenate([known.respondent, more.answers.respondent[fits]]),
        np.concatenate([known.column, (known.starts[place] + option)[fits]]),
        known.option_counts,
    )
