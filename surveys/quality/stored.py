"""Put a study's stored answers to its rules. No flag is ever stored."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd
from django.db import connection

from items.kinds import CHOICES
from items.models import Revision
from items.review.models import Review
from studies.models import Study
from surveys import sql
from surveys.kinds import ASKING, LONG
from surveys.models import Answer, Consent
from surveys.quality import evidence, flags, settings
from surveys.quality.rules import Rules

_ANSWERED = """
SELECT a.respondent_id, b.number, a.position, a.revision_id, CAST(a.value AS TEXT),
       CAST(a."order" AS TEXT), a.milliseconds, b.seconds, b.weight
FROM surveys_answer a JOIN surveys_block b ON b.id = a.block_id
JOIN surveys_wave w ON w.id = b.wave_id JOIN items_item i ON i.id = a.item_id
WHERE w.study_id = %s AND a.status = 'answered' AND i.kind IN ({kinds})
"""
COLUMNS = {
    "respondent": "int64",
    "block": "int32",
    "position": "int16",
    "revision": "int64",
    "option": "int16",
    "order": "str",
    "milliseconds": "float32",
    "seconds": "float32",
}
ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Judged:
    rules: Rules
    answers: pd.DataFrame
    evidence: evidence.Evidence
    flags: pd.DataFrame

    @property
    def flagged(self) -> set[int]:
        return set(self.flags.index[self.flags.any(axis="columns")])


def judge(study: Study, answers: pd.DataFrame) -> Judged:
    rules = settings.rules_of(study)
    found = evidence.gather(answers, bank_of(study), rules)
    flagged = flags.flag(found.people, rules)
    # Answers from elsewhere come with no checks, and in no known order of options.
    imported = study.respondents.filter(consent__version=Consent.ELSEWHERE)
    flagged[flagged.index.isin(list(imported.values_list("pk", flat=True)))] = False
    return Judged(rules, answers, found, flagged)


def answers_of(study: Study) -> pd.DataFrame:
    """`COLUMNS`, and the block's provisional weight."""
    types = COLUMNS | {"weight": "float64"}
    with connection.cursor() as cursor:
        cursor.execute(_ANSWERED.format(kinds=sql.marks(CHOICES)), [study.pk, *CHOICES])
        parts = []
        while True:
            rows = cursor.fetchmany(ROWS_AT_ONCE)
            parts.append(pd.DataFrame(rows, columns=list(types)).astype(types))
            if len(rows) < ROWS_AT_ONCE:
                return pd.concat(parts, ignore_index=True)


def long_answers_of(study: Study) -> pd.DataFrame:
    """Who answered each prompt and each story's task, with their weight. Never what they said."""
    types = {"respondent": "int64", "revision": "int64", "part": "int64", "weight": "float64"}
    given = Answer.objects.filter(
        respondent__study=study, status=Answer.Status.ANSWERED, item__kind__in=LONG
    )
    rows = list(given.values_list("respondent", "revision", "part", "block__weight"))
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def bank_of(study: Study) -> evidence.Bank:
    # Only wordings that were ever in the field have a tally.
    fielded = list(study.tallies.values_list("revision", "kind", "revision__options"))
    checks = settings.counted_checks(study)
    attention = checks.filter(kind="attention")
    attention_keys: Any = attention.values_list("approved_revision", "approved_revision__answer")
    return evidence.Bank(
        options={revision: len(options) for revision, _, options in fielded},
        shuffled=frozenset(pk for pk, kind, _ in fielded if ASKING[kind].shuffles_options),
        attention_keys=dict(attention_keys),
        pairs=_approved_pairs(study),
    )


def _approved_pairs(study: Study) -> list[tuple[int, int, bool]]:
    """Each check with every wording of its twin under which two editors approved it.

    A review does not name the twin's wording, but shows the one that is current at the time.
    """
    checks = settings.counted_checks(study).exclude(twin=None)
    wordings: dict[int | None, list[tuple[datetime, int]]] = defaultdict(list)
    twins = Revision.objects.filter(item__in=checks.values("twin")).order_by("number")
    for item, created_at, revision in twins.values_list("item", "created_at", "pk"):
        wordings[item].append((created_at, revision))
    approvals = Review.objects.filter(
        revision__in=checks.values("approved_revision"), decision=Review.Decision.APPROVE
    )
    editors = defaultdict(set)
    for check, is_reversed, twin, editor, at in approvals.values_list(
        "revision", "revision__is_reversed", "revision__item__twin", "editor", "created_at"
    ):
        if earlier := bisect_right(wordings[twin], at, key=lambda wording: wording[0]):
            editors[check, wordings[twin][earlier - 1][1], is_reversed].add(editor)
    return [pair for pair, approvers in editors.items() if len(approvers) >= 2]
