"""Match files of respondents and answers to a study's strata and approved items."""

import json
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from items.kinds import CHECKS, CHOICES
from items.models import Item
from studies.models import Study
from surveys.assignment.places import Sample
from surveys.setup.waves import current_approval
from tabular.errors import InputError
from tabular.messages import command, flag, listed, message, quoted
from tabular.plurals import counted
from tabular.table import Table
from weighting.dataset import DatasetItem
from weighting.imports import duplicates, person_keys, plans
from weighting.imports.models import Import
from weighting.imports.plans import Plan
from weighting.imports.rows import Rows
from weighting.imports.sample_design import SampleDesign, design_columns, unused_weights
from weighting.inputs import prolific
from weighting.inputs.layout import BASE_WEIGHT, Files, Layout
from weighting.inputs.preview import Preview
from weighting.inputs.preview_builder import describe
from weighting.inputs.respondents import Respondents, parse_respondents
from weighting.inputs.responses import Responses, parse_responses
from weighting.inputs.sheets import recoded
from weighting.inputs.survey_files import Survey, read_survey
from weighting.inputs.targets import level_key

USES = {"excluded": "reason to leave out", "simulated": "mark of simulated people"}


def make_plan(study: Study, files: Files, layout: Layout, folder: Path) -> Plan:
    """Plan an import, and leave the plan and its rows in `folder`.

    Bad input makes a plan that has problems.
    """
    found = Preview()
    try:
        items, levels = _approved(study), plans.levels_of(study)
        offered = [
            DatasetItem(item_id=i.code, text=i.revision.text, options=tuple(i.revision.options))
            for i in items
        ]
        questions = dict(study.strata.values_list("name", "question"))
        survey = read_survey(files, layout, questions, offered, (), chain(*levels.values()))
        columns = design_columns(survey)
        found = describe(survey, levels, USES | {column: use for use, column in columns.items()})
        plan = Plan(found, digest=files.respondents.digest())
        _require_new(study, plan)
        if not found.problems:
            plan = _plan(study, survey, columns, plan, items, levels, folder)
    except InputError as error:
        # `str` would lose the words that the message has for a page.
        plan = Plan(replace(found, problems=[error.args[0]]))
    plan.save(folder)
    return plan


def _approved(study: Study) -> list[Item]:
    items = study.items.filter(status=Item.Status.APPROVED, kind__in=CHOICES).exclude(
        kind__in=CHECKS
    )
    if found := list(items.select_related("current_revision").order_by("pk")):
        return found
    raise InputError(
        f"{study} has no approved items to match the answers to; import the items and have two "
        "editors approve them first."
    )


def _require_new(study: Study, plan: Plan) -> None:
    if twin := Import.twin(study, plan.digest, plan.fingerprint):
        raise InputError(
            f"These respondents are already in the import {twin}; to import them differently, "
            "remove that one first."
        )


def _plan(
    study: Study,
    survey: Survey,
    columns: dict[str, str],
    plan: Plan,
    items: list[Item],
    levels: dict[str, list[str]],
    folder: Path,
) -> Plan:
    table = survey.respondents
    if survey.answers is None:
        raise InputError(
            message(
                f"No column of {table.name} has the id or the wording of an approved item; add the "
                "file of answers",
                flag("--responses"),
                ", or say which column holds which item",
                flag("--column"),
                ".",
            )
        )
    # A column called base_weight counts only if it was chosen.
    unused = {"base_weight"}.difference(columns.values())
    frame = table.frame.drop(columns=list(unused), errors="ignore")
    people = parse_respondents(replace(table, frame=frame), columns.get(BASE_WEIGHT))
    if people.simulated.any() and not study.is_demo:
        raise InputError(f"{table.name} has simulated respondents, and a real study takes none.")
    answers, unknown = survey.recoded.table, survey.recoded.unknown
    answers = replace(answers, frame=answers.frame[~answers.frame["item_id"].isin(list(unknown))])
    _require_room(len(people.base), len(answers.frame))
    if answers.frame.empty:
        raise InputError(f"{answers.name} has no answer to an approved item of {study}.")
    responses = parse_responses(answers, people, survey.items, ())
    imports = list(Import.standing(study))
    keys = _keys(study, survey, people, plan.digest, imports)
    rows, stored = _rows(people, responses, keys, items, levels)
    design = SampleDesign.of(survey.people, columns, stored)
    rows = replace(
        rows,
        base_weight=design.weights,
        design_stratum=design.strata,
        design_cluster=design.clusters,
    )
    withdrawn = int((keys < 0).sum())
    notes = plan.preview.notes + _on_codes(survey) + _side_effects(study, table, rows)
    notes += unused_weights(survey.people, columns)
    plan = replace(
        plan,
        preview=replace(plan.preview, notes=notes),
        imports=[made.pk for made in imports],
        fingerprint=rows.fingerprint(),
        people=len(rows.keys),
        simulated=int(rows.simulated.sum()),
        answers=len(rows.option),
        revisions=np.unique(rows.revision).tolist(),
        levels=levels,
        left_out=_left_out(survey, people, responses, len(rows.keys), withdrawn),
        design=design.described({use: survey.people.sources[c] for use, c in columns.items()}),
    )
    _require_new(study, plan)
    duplicates.require_new_people(study, rows)
    rows.save(plan.rows_in(folder))
    return plan


def _keys(
    study: Study, survey: Survey, people: Respondents, digest: str, imports: list[Import]
) -> np.ndarray:
    """Return each person's key, or −1 for one who has withdrawn."""
    names = people.table.column("respondent_id").tolist()
    if not survey.people.id_columns:
        names = [person_keys.row_name(digest, row) for row in names]
    taken = set(study.respondents.values_list("pk", flat=True))
    for made in imports:
        if made.rows.exists():
            taken.update(Rows.load(made.rows).keys.tolist())
    found = person_keys.free_keys(study, names, taken)
    return np.array([-1 if key is None else key for key in found], dtype=np.int64)


def _on_codes(survey: Survey) -> list[str]:
    coded = next((each.item for each in survey.recoded.items if each.is_assumed), None)
    if coded is None or survey.layout.codes_are_options:
        return []
    return [
        f"The numbers were read as option numbers, so that for item {quoted(coded.item_id)} 1 is "
        f"{quoted(coded.options[0])}. If they are another tool's codes, give their value labels."
    ]


def _side_effects(study: Study, respondents: Table, rows: Rows) -> list[str]:
    """Say what storing the rows would do to the study, which whoever confirms should know."""
    notes = []
    if absent := [each.name for each in study.strata.all() if not respondents.find(each.name)]:
        notes.append(
            message(
                f"No column holds {listed(absent)}, so these are left blank for everyone, and "
                "cannot be weighted to their targets. If the file has them, say in which columns",
                flag("--column"),
                ".",
            )
        )
    if current_approval(study) is None:
        notes.append("The study has no ethics approval in force. Make sure that one covers this.")
    return notes + _on_quotas(study, rows)


def _on_quotas(study: Study, rows: Rows) -> list[str]:
    more = rows.by_level()
    full = [
        f"{level.stratum} {level.label}"
        for level in Sample.of(study.pk).levels
        if level.is_hard
        and level.quota is not None
        and more[level.stratum, level.label]
        and level.taken + more[level.stratum, level.label] >= level.quota
    ]
    note = f"The hard quota of {listed(full)} will be full, and the survey will turn those away."
    return [note] if full else []


def _require_room(people: int, answers: int) -> None:
    if people > plans.MOST_RESPONDENTS or answers > plans.MOST_ANSWERS:
        raise InputError(
            message(
                f"One import takes at most {plans.MOST_RESPONDENTS:,} respondents and "
                f"{plans.MOST_ANSWERS:,} answers; split the files, or weigh them with ",
                command("civiq weigh"),
                ".",
            )
        )


def _rows(
    people: Respondents,
    responses: Responses,
    keys: np.ndarray,
    items: list[Item],
    levels: dict[str, list[str]],
) -> tuple[Rows, pd.Index]:
    """Return what is stored of the levels and answers, and each stored person's row in the file."""
    answers = responses.answers.take(keys[responses.answers.respondent] >= 0)
    if not len(answers.column):
        raise InputError(f"Nobody in {people.table.name} is left who has an answer to import.")
    answering, who = np.unique(answers.respondent, return_inverse=True)
    drawn = keys[answering]
    by_key = drawn.argsort()
    person = by_key.argsort()[who]
    order = np.lexsort((answers.column, person))
    item, chosen = answers.item[order], answering[by_key]
    demographics, patterns = pd.factorize(_demographics(people, levels)[chosen])
    rows = Rows(
        keys=drawn[by_key],
        demographics=demographics,
        patterns=patterns.astype(str),
        simulated=people.simulated[chosen],
        person=person[order],
        item=np.array([each.pk for each in items])[item],
        revision=np.array([each.current_revision_id for each in items])[item],
        options=answers.option_counts[item].astype(np.int8),
        option=(answers.column[order] - answers.starts[item] + 1).astype(np.int8),
    )
    return rows, people.table.frame.index[chosen]


def _demographics(people: Respondents, levels: dict[str, list[str]]) -> np.ndarray:
    """Only the study's own labels are kept, never a cell of the file."""
    said: list[dict[str, str]] = [{} for _ in people.base]
    for name in filter(people.table.find, sorted(levels)):
        known = {level_key(level): level for level in levels[name]}
        labels = recoded(people.table.column(name), level_key).map(known).fillna("")
        for own, label in zip(said, labels, strict=True):
            own |= {name: label} if label else {}
    return np.array(list(map(json.dumps, said)), dtype=object)


def _left_out(
    survey: Survey, people: Respondents, responses: Responses, stored: int, withdrawn: int
) -> list[str]:
    """A reason for exclusion may be free text about a person, so only Prolific's are named."""
    named = {why: count for why, count in people.exclusions.items() if why in prolific.REASONS}
    others = sum(people.exclusions.values()) - sum(named.values())
    unknown = survey.recoded.unknown
    counts = [
        *((count, "respondent", why) for why, count in named.items()),
        (others, "respondent", "marked as excluded, or as a trial run"),
        (withdrawn, "respondent", "with the id of someone who withdrew"),
        (len(people.base) - stored - withdrawn, "respondent", "with no answer to an approved item"),
        (sum(responses.exclusions.values()), "answer", "excluded, or by someone who is"),
        (
            sum(unknown.values()),
            "answer",
            f"to items that are not approved here: {listed(unknown)}",
        ),
        (sum(each.no_answers for each in survey.recoded.items), "cell", "read as no answer"),
    ]
    return [f"{counted(count, noun)} {why}" for count, noun, why in counts if count]
