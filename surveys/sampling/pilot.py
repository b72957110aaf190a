"""Measure a pilot's pace, losses and design effect for the planner, in the worker.

They are measured again only once ten more people have finished a block. Nothing else moves them: a
withdrawal or an exclusion can concern one person, whom the difference would describe.
"""

from collections import Counter
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from items.kinds import CHECKS
from studies.models import Study
from surveys import sql
from surveys.dashboard import cells, snapshots
from surveys.kinds import LONG
from surveys.models import Answer, Block, Consent, Respondent
from surveys.sampling.models import PilotReading
from tabular.smallest_cell import SMALLEST_CELL

if TYPE_CHECKING:
    import pandas as pd

    from surveys.quality.study_flags import Judged

# A question that took longer than this many times the median was left open, and counts as that.
LONGEST = 5
MOST_LOST, MOST_DESIGN_EFFECT = 0.9, 20


def is_due(study: Study) -> bool:
    """Tell whether the pilot is large enough, and ten people are new since the stored reading."""
    entered = dict(_finishers(study).values_list("link").annotate(Count("pk")))
    return _is_new(study, entered, snapshots.excluded_links(study))


def remake(study: Study, judged: "Judged", basis: dict[str, Any]) -> None:
    """Measure the pilot afresh, and store the figures if ten people are new in it."""
    from surveys.export import answer_columns

    excluded = snapshots.excluded_links(study)
    pilots = study.waves.filter(is_pilot=True).values_list("pk", flat=True)
    answers = judged.answers[judged.answers["wave"].isin(list(pilots))]
    # Someone who came after the answers were read would hide nothing, so they are not counted.
    answering = set(answers["respondent"].unique())
    rows = _finishers(study).values_list(*snapshots.Person._fields)
    everyone = [each for each in map(snapshots.Person._make, rows) if each.pk in answering]
    entered = Counter(person.link for person in everyone)
    if not _is_new(study, entered, excluded):
        return
    people, flagged = [each for each in everyone if each.link not in excluded], judged.flagged
    answers = answers[answers["respondent"].isin([person.pk for person in people])]
    kinds = answer_columns.of_wordings(study, answers, "item__kind")
    is_usable = (answers["status"] == Answer.Status.ANSWERED.value) & ~kinds.isin(CHECKS)
    is_usable &= ~answers["respondent"].isin(flagged)
    seconds = _seconds(answers)
    facts = {
        "made_on": timezone.localdate(),
        "entered": entered,
        "people": cells.rounded(len(people)),
        "has_simulated": any(person.simulated for person in people),
        "seconds": _pace(seconds[~kinds.isin(LONG)], answers),
        "long_seconds": _pace(seconds[kinds.isin(LONG)], answers),
        "lost": min(round(1 - is_usable.mean(), 2), MOST_LOST),
        "design_effect": _design_effect(
            study, [each.demographics or {} for each in people if each.pk not in flagged]
        ),
    }
    with transaction.atomic():
        sql.lock_survey(study.pk)
        if _is_new(study, entered, excluded):  # Another worker may have stored one meanwhile.
            PilotReading.objects.update_or_create(study=study, defaults=facts)


def _finishers(study: Study) -> QuerySet[Respondent]:
    """Return those who finished a pilot's block here. Imported answers have no pace or checks."""
    done = Block.objects.filter(respondent=OuterRef("pk"), is_finished=True, wave__is_pilot=True)
    people = study.respondents.filter(Exists(done), link__wave__is_pilot=True)
    return people.exclude(consent__version=Consent.ELSEWHERE)


def _is_new(study: Study, entered: dict[int, int], excluded: list[int]) -> bool:
    if snapshots.newcomers(entered, {}, excluded) < SMALLEST_CELL:
        return False
    before = PilotReading.objects.filter(study=study).values_list("entered", flat=True).first()
    return snapshots.newcomers(entered, before or {}, excluded) >= cells.BATCH


def _seconds(answers: "pd.DataFrame") -> "pd.Series":
    """Return each answer's time on screen, or else its even part of its block's time."""
    sizes = answers.groupby(["respondent", "block"], observed=True)["position"].transform("size")
    return (answers["milliseconds"] / 1000).fillna(answers["seconds"] / sizes)


def _pace(seconds: "pd.Series", answers: "pd.DataFrame") -> int | None:
    """Return the mean seconds for an answer, or None if too few people were timed."""
    seconds = seconds.dropna()
    if answers["respondent"][seconds.index].nunique() < SMALLEST_CELL:
        return None
    return max(round(float(seconds.clip(upper=LONGEST * seconds.median()).mean())), 1)


def _design_effect(study: Study, people: list[dict[str, str]]) -> float | None:
    """Return Kish's design effect of raking these people, less what chance adds in so few.

    Assumed shares are left out, since the planner adds the cost of oversampling itself.
    """
    from surveys.assignment.raking import rake

    targets = {
        stratum.name: {level.label: level.target for level in stratum.levels.all() if level.target}
        for stratum in study.strata.prefetch_related("levels")
        if stratum.has_targets
    }
    if len(people) < SMALLEST_CELL or not targets:
        return None
    weights = rake(people, [1] * len(people), targets)
    kish = len(weights) * sum(weight**2 for weight in weights) / sum(weights) ** 2
    # Each target that a sample misses only by chance adds about 1 / n.
    by_chance = 1 + sum(len(shares) - 1 for shares in targets.values()) / len(people)
    return min(max(round(kish / by_chance, 1), 1), MOST_DESIGN_EFFECT)
