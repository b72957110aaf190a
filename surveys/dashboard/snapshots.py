"""Remake the snapshot, but only once ten people have entered who were in no earlier one.

Nothing else remakes it: no withdrawal, change of rules or exclusion. Each of those can concern one
person, whose levels would be the difference between two snapshots. They take effect with the next
ten people, who hide them.
"""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from studies.models import Study
from surveys import sql
from surveys.assignment import dif_audit, wanted
from surveys.dashboard import cells
from surveys.dashboard.models import Snapshot
from surveys.models import Block, Respondent, Stratum, Survey

if TYPE_CHECKING:
    from surveys.quality.study_flags import Judged


class Person(NamedTuple):
    pk: int
    link: int
    demographics: dict[str, str]
    simulated: bool


def excluded_links(study: Study) -> list[int]:
    links = study.waves.filter(links__exclusion__gt="").values_list("links", flat=True)
    return sorted(links)


def is_due(study: Study) -> bool:
    """Tell whether ten people have entered since the stored snapshot."""
    entered = dict(_entered(study).values_list("link").annotate(Count("pk")))
    before = Snapshot.objects.filter(study=study).values_list("entered", flat=True).first()
    return newcomers(entered, before or {}, excluded_links(study)) >= cells.BATCH


def remake(study: Study, judged: "Judged", basis: dict[str, Any]) -> None:
    """Count the sample afresh, and store the snapshot if ten people are new in it."""
    excluded = excluded_links(study)
    everyone = list(map(Person._make, _entered(study).values_list(*Person._fields)))
    entered = Counter(person.link for person in everyone)
    people = [person for person in everyone if person.link not in excluded]
    strata = list(study.strata.prefetch_related("levels"))
    flagged = judged.flagged
    facts: dict[str, Any] = {
        "made_on": timezone.localdate(),
        "entered": entered,
        "basis": basis | {"excluded": excluded},
        "has_simulated": any(person.simulated for person in people),
        "people": cells.rounded(len(people)),
        "cells": _table(people, strata),
        "under_ten": {
            name: cells.under_ten(counts, len(people))
            for name, counts in _counts(people, strata).items()
        },
        **_precision(study, judged, {person.pk for person in people} - flagged, excluded),
    }
    caught = [person for person in people if person.pk in flagged]
    flags = _flags(facts, caught, [person for person in people if person.pk not in flagged], strata)
    with transaction.atomic():
        # Decided on the very rows that were counted, and against what another worker stored.
        sql.lock_survey(study.pk)
        stored = Snapshot.objects.filter(study=study).first()
        if newcomers(entered, stored.entered if stored else {}, excluded) < cells.BATCH:
            return
        # Ten newcomers may hold no flagged person, so they hide no change among the flagged. Two
        # sets whose sizes differ by ten do differ by ten people, however the rules went to and fro.
        totals = stored.flag_totals if stored else []
        if all(abs(len(caught) - total) >= cells.BATCH for total in (0, *totals)):
            facts |= {"flags": flags, "flag_totals": [*totals, len(caught)]}
        Snapshot.objects.update_or_create(study=study, defaults=facts)


def _entered(study: Study) -> QuerySet[Respondent]:
    """Return those who hold a place for good, which takes an answer in a main wave."""
    return study.respondents.filter(place=Respondent.Place.HELD)


def newcomers(now: Mapping[int, int], before: Mapping[str, int], excluded: list[int]) -> int:
    """Return the least number of people who are new.

    Counting by link keeps a restored link from passing for new.
    """
    return sum(
        max(count - before.get(str(link), 0), 0)
        for link, count in now.items()
        if link not in excluded
    )


def _counts(people: list[Person], strata: list[Stratum]) -> dict[str, dict[str, int]]:
    said = Counter(pair for person in people for pair in (person.demographics or {}).items())
    return {
        each.name: {level.label: said[each.name, level.label] for level in each.levels.all()}
        for each in strata
    }


def _table(people: list[Person], strata: list[Stratum]) -> dict[str, cells.Cells]:
    counted = _counts(people, strata)
    return {name: cells.publish(counts, len(people)) for name, counts in counted.items()}


def _flags(
    facts: dict[str, Any], caught: list[Person], others: list[Person], strata: list[Stratum]
) -> dict[str, Any]:
    """Return flagged and all people by level, where neither they nor their difference is hidden."""
    flagged, unflagged, everyone = _table(caught, strata), _table(others, strata), facts["cells"]
    return {
        "made_on": facts["made_on"].isoformat(),
        "basis": facts["basis"],
        "overall": [cells.rounded(len(caught)), facts["people"]],
        "cells": {
            name: {
                label: [count, everyone[name][label]]
                for label, count in levels.items()
                if count and unflagged[name][label] and everyone[name][label]
            }
            for name, levels in flagged.items()
        },
    }


def _precision(
    study: Study, judged: "Judged", counted: set[int], excluded: list[int]
) -> dict[str, Any]:
    """Return effective sizes, (Σw)² / Σw², over the answers that an export would keep.

    The tallies will not do: they count flagged people and unanswered questions, and each step that
    one takes gives away a person's weight, and with it their levels.
    """
    answers = judged.answers
    counts = answers["respondent"].isin(counted) & (answers["status"] == "answered")
    kept = answers.loc[counts & (answers["weight"] > 0), ["revision", "part", "weight"]]
    sums = kept.assign(square=kept["weight"] ** 2).groupby(["revision", "part"])
    of_parts = sums["weight"].sum() ** 2 / sums["square"].sum()
    # A story is as thin as the thinner of its two tasks.
    sizes = of_parts.groupby("revision").min().round(6)
    sizes = sizes.set_axis(sizes.index.astype(int)).sort_index()
    kinds = dict(study.tallies.values_list("revision", "kind"))
    blocks = Block.objects.filter(wave__study=study, wave__is_pilot=False, is_finished=True)
    finished = max(blocks.exclude(respondent__link__in=excluded).count(), 1)
    goals = wanted.sizes(Survey.objects.get(study=study))
    return {
        "sizes": {
            str(revision): _rounded_down(size, goals.get(kinds.get(revision, ""), 0))
            for revision, size in sizes.items()
        },
        "answers": {
            str(int(revision)): _rounded_down(count, dif_audit.ANSWERS)
            for revision, count in kept.groupby("revision").size().items()
            if kinds.get(revision) in wanted.KEYED
        },
        "gains": {
            kind: float(f"{total / finished:.2g}")
            for kind, total in sizes.groupby(kinds).sum().items()
        },
    }


def _rounded_down(size: float, goal: int) -> int:
    """Round down to tens, but leave no item short that has reached its goal."""
    return max(int(size // cells.BATCH) * cells.BATCH, goal * (size >= goal))
