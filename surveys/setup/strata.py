"""Add, edit, reorder and remove strata, with their levels, targets and quotas."""

import math
import re
from dataclasses import asdict, dataclass

from django.db import transaction

from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.groups import services as groups
from surveys.language import voice
from surveys.models import Level, Stratum
from surveys.setup import stale_forms, stratum_names
from tabular.header import name_key
from tabular.label_match import fold
from tabular.messages import quoted

MOST_LEVELS = 60
SMALLEST_HARD_QUOTA = 10


@dataclass(frozen=True)
class LevelPlan:
    label: str
    target: float | None = None
    quota: int | None = None
    is_hard: bool = False


@dataclass(frozen=True)
class Plan:
    """Hold all that staff decide about one stratum."""

    name: str
    question: str
    levels: tuple[LevelPlan, ...]
    source: str = ""
    caveat: str = ""
    timing: str = Stratum.Timing.AS_NEEDED.value

    @classmethod
    def of(cls, stratum: Stratum) -> "Plan":
        rows = stratum.levels.values_list("label", "target", "quota", "is_hard")
        levels = tuple(LevelPlan(*row) for row in rows)
        return cls(
            stratum.name, stratum.question, levels, stratum.source, stratum.caveat, stratum.timing
        )


def are_in_use(study: Study) -> bool:
    """Tell whether anyone has given demographics, after which no level can be renamed or removed.

    One answer fixes every label. Fixing only those chosen would tell what people chose.
    """
    return study.respondents.filter(demographics__isnull=False).exists()


@transaction.atomic
def add_stratum(*, study: Study, plan: Plan, by: User | None) -> Stratum:
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    others = list(study.strata.all())
    for other in others:
        if other.name == plan.name and Plan.of(other) == plan:
            return other
    _check(plan, others)
    groups.require_no_group_named(study, plan.name)
    stratum = Stratum(study=study, position=others[-1].position + 1 if others else 0)
    _write(stratum, plan)
    audit.record("stratum.added", stratum, study=study, by=by, **_described(plan))
    return stratum


@transaction.atomic
def edit_stratum(*, stratum: Stratum, plan: Plan, seen: str | None = None, by: User | None) -> None:
    """Change a stratum. Once people have answered, it and its levels keep their names."""
    study = stratum.study
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    if (stored := study.strata.filter(pk=stratum.pk).first()) is None:
        raise Refused("Someone removed this stratum. Add it again if it is needed.")
    if (before := Plan.of(stored)) == plan:
        return
    stale_forms.require_fresh(before, seen)
    _check(plan, list(study.strata.exclude(pk=stratum.pk)))
    labels = {level.label for level in plan.levels}
    lost = [level.label for level in before.levels if level.label not in labels]
    if (lost or plan.name != before.name) and are_in_use(study):
        raise Refused(
            f"People have answered, so {quoted(lost[0] if lost else before.name)} "
            "can no longer be renamed or removed."
        )
    groups.require_no_group_named(study, plan.name)
    groups.require_unused(stored.levels.filter(label__in=lost))
    _write(stored, plan)
    old = _described(before)
    changed = {part: said for part, said in _described(plan).items() if said != old[part]}
    audit.record("stratum.edited", stored, study=study, by=by, **changed)


@transaction.atomic
def remove_stratum(*, stratum: Stratum, by: User | None) -> None:
    study = stratum.study
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    if are_in_use(study):
        raise Refused(f"People have answered, so {stratum} can no longer be removed.")
    groups.require_unused(Level.objects.filter(stratum=stratum))
    if study.strata.filter(pk=stratum.pk).delete()[0]:
        audit.record("stratum.removed", stratum, study=study, by=by)


@transaction.atomic
def move_stratum(*, stratum: Stratum, to: int, by: User | None) -> None:
    """Move a stratum to another place in the order of questions.

    `to` counts from 0. It names a place and not a step, so that a replay moves nothing.
    """
    study = stratum.study
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    before = list(study.strata.all())
    after = [each for each in before if each != stratum]
    after.insert(max(to, 0), stratum)
    if after != before:
        for position, each in enumerate(after):
            study.strata.filter(pk=each.pk).update(position=position)
        audit.record("stratum.moved", stratum, study=study, by=by, place=after.index(stratum) + 1)


def _check(plan: Plan, others: list[Stratum]) -> None:
    if not re.fullmatch(stratum_names.PATTERN, plan.name):
        raise Refused("A name starts with a letter, and has only a to z, digits and underscores.")
    # Tables match their columns loosely, so `baseweight` would pass for `base_weight`.
    if name_key(plan.name) in map(name_key, stratum_names.RESERVED):
        raise Refused(f"Exports use the name {plan.name} for a column of theirs. Choose another.")
    if any(name_key(other.name) == name_key(plan.name) for other in others):
        raise Refused(f"Another stratum has the name {plan.name}, or nearly. Choose another.")
    if not 2 <= len(plan.levels) <= MOST_LEVELS:
        raise Refused(f"A stratum needs from 2 to {MOST_LEVELS} levels.")
    if plan.timing == Stratum.Timing.LATER and any(each.quota for each in plan.levels):
        raise Refused(
            "A stratum with a quota is always asked before the first block. "
            "Ask it then, or remove its quotas."
        )
    labels = [fold(level.label) for level in plan.levels]
    for level in plan.levels:
        if labels.count(fold(level.label)) > 1:
            raise Refused(f"The level {quoted(level.label)} is listed twice. Remove one.")
        _check_level(level)
    if targets := [level.target for level in plan.levels if level.target is not None]:
        if min(targets) <= 0 or not math.isclose(sum(targets), 1, abs_tol=0.005):
            raise Refused("Targets must be shares above 0 that sum to 1.")
        if not plan.source.strip():
            raise Refused("Say where the targets come from. With no source, leave them blank.")


def _check_level(level: LevelPlan) -> None:
    label = quoted(level.label)
    if fold(level.label) == fold(voice.built_in(voice.ENGLISH)["prefer_not"]):
        raise Refused(f"Every question already offers {label}. Leave that level out.")
    if level.is_hard and level.quota is None:
        raise Refused(f"The quota of {label} is marked hard, but has no number. Give it one.")
    if level.is_hard and (level.quota or 0) < SMALLEST_HARD_QUOTA:
        raise Refused(
            f"A hard quota under {SMALLEST_HARD_QUOTA} would expose the few people in {label} "
            "when the next is turned away. Raise it, or let it steer."
        )


def _write(stratum: Stratum, plan: Plan) -> None:
    stratum.name, stratum.question = plan.name, plan.question
    stratum.source, stratum.caveat, stratum.timing = plan.source, plan.caveat, plan.timing
    stratum.save()
    stratum.levels.exclude(label__in=[level.label for level in plan.levels]).delete()
    for position, level in enumerate(plan.levels):
        # A level that stays keeps its row, and with it the places that are taken.
        facts = asdict(level) | {"position": position}
        Level.objects.update_or_create(stratum=stratum, label=level.label, defaults=facts)


def _described(plan: Plan) -> dict[str, str]:
    return {
        "name": plan.name,
        "question": plan.question,
        "levels": ", ".join(level.label for level in plan.levels),
        "targets": ", ".join(f"{each.label} {each.target}" for each in plan.levels if each.target),
        "quotas": ", ".join(
            f"{each.label} {each.quota}{' hard' * each.is_hard}"
            for each in plan.levels
            if each.quota
        ),
        "source": plan.source,
        "caveat": plan.caveat,
        "timing": plan.timing,
    }
