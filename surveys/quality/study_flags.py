"""Put a study's stored answers to its rules. No flag is ever stored."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Count

from items.kinds import CHOICES, KINDS
from items.models import Revision
from items.review import steps
from items.review.models import Review
from items.scales import option_scale
from items.twins import scale_mismatch
from items.wording import Wording
from studies.models import Study
from surveys.export import answer_columns
from surveys.kinds import ASKING
from surveys.models import Answer, Consent
from surveys.pace.models import Rush
from surveys.quality import settings
from surveys.quality.flags import Bank, Evidence, flag, gather, with_rushes
from surveys.quality.rules import Rules

COLUMNS = {
    "respondent": "int64",
    "block": "int32",
    "position": "int16",
    "revision": "int64",
    "option": "int16",
    "order": "category",
    "milliseconds": "float32",
    "seconds": "float32",
}
ROWS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Judged:
    """Hold a study's answers with the evidence and the flags that its rules give."""

    rules: Rules
    answers: pd.DataFrame
    evidence: Evidence
    flags: pd.DataFrame

    @property
    def flagged(self) -> set[int]:
        return set(self.flags.index[self.flags.any(axis="columns")])


def judge(study: Study, answers: pd.DataFrame) -> Judged:
    """Flag a study's respondents by its rules. `answers` come from `answer_columns.answers_of`."""
    rules = settings.rules_of(study)
    found = evidence_of(study, answers, rules)
    flagged = flag(found.people, rules)
    # Answers from elsewhere come with no checks, and in no known order of options.
    imported = study.respondents.filter(consent__version=Consent.ELSEWHERE)
    flagged[flagged.index.isin(list(imported.values_list("pk", flat=True)))] = False
    return Judged(rules, answers, found, flagged)


def evidence_of(study: Study, answers: pd.DataFrame, rules: Rules) -> Evidence:
    """Count the signs of carelessness in a study's answers.

    It takes a few people at a time, since nobody's evidence depends on anyone else.
    """
    is_choice = answer_columns.of_wordings(study, answers, "item__kind").isin(CHOICES)
    is_answered = answers["status"] == Answer.Status.ANSWERED.value
    counts = (is_choice & is_answered).to_numpy()
    values = answers["value"].cat.categories
    options = np.array([int(text) if text.isdecimal() else 0 for text in values], int)
    person, bank, found = answers["respondent"].cat.codes.to_numpy(), bank_of(study), []
    starts = np.unique(person.searchsorted(person[ROWS_AT_ONCE::ROWS_AT_ONCE]))
    for start, end in pairwise([0, *starts[starts > 0], len(answers)]):
        some = answers.iloc[start:end][counts[start:end]]
        some = some.assign(option=options[some["value"].cat.codes])
        found.append(gather(some[list(COLUMNS)].astype(COLUMNS), bank, rules))
    checks = pd.concat(each.checks for each in found).groupby("revision").sum()
    given = answers["respondent"][is_answered].value_counts().loc[lambda count: count > 0]
    given.index = given.index.astype("int64")
    people = pd.concat(each.people for each in found)
    return Evidence(with_rushes(people, given, _rushed_answers(study)), checks)


def _rushed_answers(study: Study) -> pd.Series:
    """Count each respondent's answers in rushed blocks."""
    blocks = Rush.objects.filter(block__wave__study=study).values("block")
    answers = Answer.objects.filter(block__in=blocks, status=Answer.Status.ANSWERED)
    counts = dict(answers.values_list("respondent").annotate(Count("pk")))
    return pd.Series(list(counts.values()), pd.Index(list(counts), "int64"), "int64")


def bank_of(study: Study) -> Bank:
    """Return what the checks need to know of the study's fielded wordings."""
    # Only wordings that were ever in the field have a tally.
    tallies = study.tallies.values_list(
        "revision", "kind", "revision__options", "revision__details"
    )
    fielded = [(pk, kind, Wording("", own, details=details)) for pk, kind, own, details in tallies]
    checks = settings.counted_checks(study)
    attention = checks.filter(kind="attention")
    attention_keys: Any = attention.values_list("approved_revision", "approved_revision__answer")
    return Bank(
        options={revision: len(wording.options) for revision, _, wording in fielded},
        shuffled=frozenset(pk for pk, kind, wording in fielded if ASKING[kind].shuffles(wording)),
        attention_keys=dict(attention_keys),
        pairs=_approved_pairs(study),
        scales={pk: option_scale(each) for pk, kind, each in fielded if KINDS[kind].has_scale},
    )


def _approved_pairs(study: Study) -> list[tuple[int, int, bool]]:
    """Return each check with every wording of its twin under which two editors approved it.

    A review does not name the twin's wording, but shows the one that is current at the time. A
    pair whose scales do not match is left out, even though it was approved.
    """
    checks = settings.counted_checks(study).exclude(twin=None)
    wordings: dict[int | None, list[tuple[datetime, int]]] = defaultdict(list)
    twins = Revision.objects.filter(item__in=checks.values("twin")).order_by("number")
    for revision in twins.exclude(pk__in=steps.undone_wordings()):
        wordings[revision.item_id].append((revision.created_at, revision.pk))
    own = Revision.objects.filter(pk__in=checks.values("approved_revision"))
    revisions = {revision.pk: revision for revision in (*twins, *own)}
    approvals = Review.objects.filter(
        revision__in=checks.values("approved_revision"), decision=Review.Decision.APPROVE
    )
    editors = defaultdict(set)
    for check, is_reversed, twin, editor, at in approvals.values_list(
        "revision", "revision__is_reversed", "revision__item__twin", "editor", "created_at"
    ):
        if earlier := bisect_right(wordings[twin], at, key=lambda wording: wording[0]):
            editors[check, wordings[twin][earlier - 1][1], is_reversed].add(editor)
    return [
        (check, twin, is_reversed)
        for (check, twin, is_reversed), approvers in editors.items()
        if len(approvers) >= 2 and not scale_mismatch(revisions[check], revisions[twin])
    ]
