"""Plan a sample for a study's own strata, and adopt the plan as sizes, quotas and targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from django.db import transaction

from items.kinds import USUAL
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.assignment import dif_audit, wanted
from surveys.models import Level, Stratum
from surveys.sampling.forecast import Design, Forecast, forecast
from surveys.sampling.models import AdoptedPlan
from surveys.sampling.sample_size import Group, round_up
from surveys.setup.strata import are_in_use


@dataclass(frozen=True)
class Oversampling:
    level: Level
    factor: float = 1
    bound: float | None = None
    assumed_share: float | None = None


@dataclass(frozen=True)
class Part:
    """Hold a level's shares of the population and of the sample, and its head count."""

    population: float
    sample: float
    people: int
    is_oversampled: bool


@dataclass(frozen=True)
class Plan:
    """Hold a forecast with the parts of the levels whose share is known or assumed."""

    forecast: Forecast
    parts: dict[Level, Part]
    assumed: dict[int, float]  # shares, by a level's key

    @property
    def quotas(self) -> dict[int, int]:
        """Return the people wanted in each level that has no hard quota, by its key."""
        return {level.pk: part.people for level, part in self.parts.items() if not level.is_hard}

    @property
    def warnings(self) -> list[str]:
        """Return a sentence for each hard quota that is below the plan."""
        return [
            f"The hard quota on “{level}” turns people away at {level.quota:,}, and this"
            f" plan needs {part.people:,}. Adopting the plan does not change it."
            for level, part in self.parts.items()
            if level.is_hard and level.quota is not None and level.quota < part.people
        ]


def plan_for(
    study: Study, strata: Sequence[Stratum], design: Design, wishes: Sequence[Oversampling]
) -> Plan:
    """Work out a design for the study's strata, overall and in each level."""
    wished = {wish.level.pk: wish for wish in wishes}
    if len(wished) < len(wishes):
        raise Refused("A group is named twice. Keep one of its rows.")
    # People who came under an earlier plan's oversample are in the sample, whatever this one does.
    levels = (level for stratum in strata for level in stratum.levels.all() if not level.target)
    earlier = {each.pk: each.assumed_share for each in levels if each.assumed_share}
    assumed = earlier if are_in_use(study) else {}
    assumed |= {pk: share for pk, w in wished.items() if (share := _assumed(w, assumed.get(pk)))}
    groups = {each: own for each in strata if (own := _groups(each, wished, assumed))}
    by_name = {stratum.name: list(own.values()) for stratum, own in groups.items()}
    found = forecast(replace(design, strata=by_name))
    parts = {
        level: Part(group.share, share, round_up(found.people * share), level.pk in wished)
        for stratum, own in groups.items()
        for (level, group), share in zip(own.items(), found.mix.shares[stratum.name], strict=True)
        if level
    }
    return Plan(found, parts, assumed)


def _groups(
    stratum: Stratum, wished: Mapping[int, Oversampling], assumed: Mapping[int, float]
) -> dict[Level | None, Group]:
    """Return a stratum's levels as groups with their shares of the population.

    As in weighting, levels with targets share what the assumed ones leave, in their proportions.
    None stands for all the levels whose share nobody knows.
    """
    levels = list(stratum.levels.all())
    left = round(1 - sum(assumed.get(level.pk, 0) for level in levels), 9)
    targets = sum(level.target or 0 for level in levels)
    others = [level for level in levels if level.pk not in assumed]
    if left < 0 or (left == 0 and others):
        raise Refused(f"The assumed shares in {stratum} leave nobody for its other levels.")
    if left > 0 and not others:
        raise Refused(f"The assumed shares of all levels in {stratum} must add up to 100%.")
    groups: dict[Level | None, Group] = {}
    for level in levels:
        wish = wished.get(level.pk, Oversampling(level))
        if share := left * level.target / targets if level.target else assumed.get(level.pk):
            groups[level] = Group(share, wish.factor, wish.bound)
    if groups and left and not targets:
        groups[others[0] if len(others) == 1 else None] = Group(left)
    return groups


def _assumed(wish: Oversampling, earlier: float | None) -> float | None:
    level, share = wish.level, wish.assumed_share or earlier
    if level.target and share:
        raise Refused(f"“{level}” has a target of {level.percent:.1f}%. Clear its assumed share.")
    if not level.target and not share:
        raise Refused(f"“{level}” has no target. State the share that you assume it has.")
    return share


@transaction.atomic
def adopt(*, study: Study, plan: Plan, entered: Mapping[str, str], by: User | None) -> None:
    """Set the wanted sizes, the audit, the steering quotas and the assumed shares.

    `entered` refills the form.
    """
    access.DESIGN.require(by, study)
    found = plan.forecast
    if found.obstacle:
        raise Refused("This plan cannot be done, so it was not adopted. Choose an alternative.")
    sql.lock_survey(study.pk)
    earlier = AdoptedPlan.objects.filter(study=study).first()
    quotas, shares = _set_quotas(study, plan, earlier), _set_assumed_shares(study, plan)
    kinds = [kind for kind in found.design.others if kind.items]
    sizes = {USUAL: found.value.effective} | {kind.name: kind.size for kind in kinds}
    resized = wanted.set_sizes(study=study, sizes=sizes, by=by)
    if any(kind.is_keyed for kind in kinds):
        resized |= dif_audit.set_count(study=study, count=found.audit.items, by=by)
    if quotas or shares or resized or earlier is None or earlier.entered != entered:
        facts = {"entered": dict(entered), "quotas": list(plan.quotas.items())}
        AdoptedPlan.objects.update_or_create(
            study=study, defaults={**facts, "respondents": found.people}
        )
        audit.record(
            "plan.adopted",
            f"{found.people:,} respondents",
            study=study,
            by=by,
            effective_size=found.value.effective,
            quotas_changed=quotas,
            assumed_shares_changed=shares,
        )


def _set_quotas(study: Study, plan: Plan, earlier: AdoptedPlan | None) -> int:
    """Store the plan's steering quotas, and return how many changed."""
    steering = Level.objects.filter(stratum__study=study, is_hard=False)
    before = dict(steering.values_list("pk", "quota"))
    # What the last plan set goes with it, unless someone has changed it since.
    lapsed = {pk: None for pk, was in (earlier.quotas if earlier else []) if before.get(pk) == was}
    after: dict[int, int | None] = {**lapsed, **plan.quotas}
    changed = {pk: quota for pk, quota in after.items() if before.get(pk, quota) != quota}
    for pk, quota in changed.items():
        steering.filter(pk=pk).update(quota=quota)
    return len(changed)


def _set_assumed_shares(study: Study, plan: Plan) -> int:
    """Store the plan's assumed shares and no others, and return how many changed."""
    levels = Level.objects.filter(stratum__study=study)
    before = levels.values_list("pk", "assumed_share")
    changed = [pk for pk, share in before if share != plan.assumed.get(pk)]
    for pk in changed:
        levels.filter(pk=pk).update(assumed_share=plan.assumed.get(pk))
    return len(changed)
