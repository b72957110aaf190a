"""Plan a sample for a study's own strata, and adopt the plan as quotas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction

from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.models import Level, Stratum, Survey
from surveys.sampling import sample_size
from surveys.sampling.models import AdoptedPlan

MOST_RESPONDENTS = 10_000_000


@dataclass(frozen=True)
class Oversampling:
    level: Level
    factor: float = 1
    bound: float | None = None
    assumed_share: float | None = None


@dataclass(frozen=True)
class Row:
    stratum: Stratum
    level: Level | None  # None stands for all the levels whose share nobody knows
    share: float
    size: sample_size.GroupSize
    is_oversampled: bool

    @property
    def percents(self) -> dict[str, float]:
        parts = {"population": self.share, "sample": self.size.share, "bound": self.size.bound}
        return {name: 100 * part for name, part in parts.items()}


@dataclass(frozen=True)
class Plan:
    sizes: sample_size.Sizes
    rows: list[Row]

    @property
    def quotas(self) -> dict[int, int]:
        """Return the people wanted in each level that has no hard quota, by its key."""
        steered = ((row.level, row.size.people) for row in self.rows)
        return {level.pk: people for level, people in steered if level and not level.is_hard}

    @property
    def warnings(self) -> list[str]:
        """Return a sentence for each way in which the plan and the strata's design conflict."""
        found = []
        for row in self.rows:
            if (level := row.level) is None:
                continue
            if row.is_oversampled and not level.target:
                found.append(
                    f"“{level}” has no target, and raking undoes oversampling only where there is"
                    " one. The group would count for too much in every result: draw the sample"
                    " from a frame stratified by it, or enter the assumed shares as targets."
                )
            if level.is_hard and level.quota is not None and level.quota < row.size.people:
                found.append(
                    f"The hard quota on “{level}” turns people away at {level.quota:,}, and this"
                    f" plan needs {row.size.people:,}. Adopting the plan does not change it."
                )
        return found


def plan_for(
    strata: Sequence[Stratum], assumed: sample_size.Assumptions, wishes: Sequence[Oversampling]
) -> Plan:
    """Work out how many respondents are needed, overall and in each level."""
    wished = {wish.level.pk: wish for wish in wishes}
    if len(wished) < len(wishes):
        raise Refused("A group is named twice. Keep one of its rows.")
    groups = {stratum: found for stratum in strata if (found := _groups(stratum, wished))}
    sizes = sample_size.plan(assumed, {s.name: list(found.values()) for s, found in groups.items()})
    if sizes.respondents > MOST_RESPONDENTS:
        raise Refused(
            f"This plan takes more than {MOST_RESPONDENTS:,} respondents."
            " Allow a wider error bound, or oversample less."
        )
    rows = [
        Row(stratum, level, group.share, size, level is not None and level.pk in wished)
        for stratum, found in groups.items()
        for (level, group), size in zip(found.items(), sizes.groups[stratum.name], strict=True)
    ]
    oversampled = {row.stratum for row in rows if row.is_oversampled}
    return Plan(sizes, sorted(rows, key=lambda row: row.stratum not in oversampled))


def _groups(
    stratum: Stratum, wished: Mapping[int, Oversampling]
) -> dict[Level | None, sample_size.Group]:
    """Return a stratum's levels as groups with their shares of the population.

    As in weighting, levels with targets share what the others leave, in their proportions.
    """
    levels = list(stratum.levels.all())
    assumed = {level: _assumed(wished[level.pk]) for level in levels if level.pk in wished}
    left = round(1 - sum(assumed.values()), 9)
    targets = sum(level.target or 0 for level in levels)
    has_others = any(not assumed.get(level) for level in levels)
    if left < 0 or (left == 0 and has_others):
        raise Refused(f"The assumed shares in {stratum} leave nobody for its other levels.")
    if left > 0 and assumed and not has_others:
        raise Refused(f"The assumed shares of all levels in {stratum} must add up to 100%.")
    groups: dict[Level | None, sample_size.Group] = {}
    for level in levels:
        wish = wished.get(level.pk, Oversampling(level))
        if share := left * level.target / targets if level.target else assumed.get(level):
            groups[level] = sample_size.Group(share, wish.factor, wish.bound)
    if groups and left and not targets:
        groups[None] = sample_size.Group(left)
    return groups


def _assumed(wish: Oversampling) -> float:
    level = wish.level
    if level.target and wish.assumed_share:
        raise Refused(f"“{level}” has a target of {level.percent:.1f}%. Clear its assumed share.")
    if not level.target and not wish.assumed_share:
        raise Refused(f"“{level}” has no target. State the share that you assume it has.")
    return wish.assumed_share or 0


@transaction.atomic
def adopt(*, study: Study, plan: Plan, entered: Mapping[str, str], by: User | None) -> None:
    """Set the steering quotas and the size wanted for each item. `entered` refills the form."""
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    steering = Level.objects.filter(stratum__study=study, is_hard=False)
    earlier = AdoptedPlan.objects.filter(study=study).first()
    before = dict(steering.values_list("pk", "quota"))
    # What the last plan set goes with it, unless someone has changed it since.
    lapsed = {pk: None for pk, was in (earlier.quotas if earlier else []) if before.get(pk) == was}
    wanted: dict[int, int | None] = {**lapsed, **plan.quotas}
    changed = {pk: quota for pk, quota in wanted.items() if before.get(pk, quota) != quota}
    for pk, quota in changed.items():
        steering.filter(pk=pk).update(quota=quota)
    size, respondents = plan.sizes.effective, plan.sizes.respondents
    resized = Survey.objects.filter(study=study).exclude(wanted_size=size).update(wanted_size=size)
    if changed or resized or earlier is None or earlier.entered != entered:
        facts = {"entered": dict(entered), "quotas": list(plan.quotas.items())}
        AdoptedPlan.objects.update_or_create(
            study=study, defaults={**facts, "respondents": respondents}
        )
        audit.record(
            "plan.adopted",
            f"{respondents:,} respondents",
            study=study,
            by=by,
            effective_size=size,
            quotas_changed=len(changed),
        )
