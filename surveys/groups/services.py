"""Add, change and remove a study's named groups."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.groups.definition import ALL, MOST_GROUPS, Definition, require_free_name
from surveys.groups.models import NamedGroup, groups_of
from surveys.models import Level
from surveys.setup import stale_forms
from tabular.header import name_key
from tabular.messages import quoted


@dataclass(frozen=True)
class Plan:
    """Hold all that staff decide about one group. `source` says where its target comes from."""

    definition: Definition
    source: str = ""

    @classmethod
    def of(cls, group: NamedGroup) -> "Plan":
        return cls(group.definition, group.source)

    def is_like(self, other: "Plan") -> bool:
        return (self.definition.digest, self.source) == (other.definition.digest, other.source)


@transaction.atomic
def add_group(*, study: Study, plan: Plan, by: User | None) -> NamedGroup:
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    others = groups_of(study)
    for other in others:
        if Plan.of(other).is_like(plan):
            return other
    if len(others) >= MOST_GROUPS:
        raise Refused(f"A study can name {MOST_GROUPS} groups. Remove one to add another.")
    group = NamedGroup(study=study)
    _write(group, plan, others)
    audit.record("group.added", group, study=study, by=by, **_described(plan))
    return group


@transaction.atomic
def edit_group(*, group: NamedGroup, plan: Plan, seen: str | None = None, by: User | None) -> None:
    """Change a group. A new name, rule or target needs a new decision by governance."""
    study = group.study
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    if (stored := study.named_groups.filter(pk=group.pk).first()) is None:
        raise Refused("Someone removed this group. Add it again if it is needed.")
    if (before := Plan.of(stored)).is_like(plan):
        return
    stale_forms.require_fresh(before, seen)
    if plan.definition.digest != before.definition.digest:
        stored.decision, stored.decided_digest, stored.reason = stored.Decision.WAITING, "", ""
        stored.decided_by = stored.decided_at = None
    _write(stored, plan, [other for other in groups_of(study) if other != stored])
    old = _described(before)
    changed = {part: said for part, said in _described(plan).items() if said != old[part]}
    audit.record("group.edited", stored, study=study, by=by, **changed)


@transaction.atomic
def remove_group(*, group: NamedGroup, by: User | None) -> None:
    study = group.study
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    if study.named_groups.filter(pk=group.pk).delete()[0]:
        audit.record("group.removed", group, study=study, by=by)


def require_unused(levels: QuerySet[Level]) -> None:
    """Refuse to let levels go while a group counts them, which would change whom it means."""
    if level := levels.exclude(named_groups=None).first():
        group = level.named_groups.first()
        raise Refused(
            f"The named group {group} includes {quoted(level.label)}. Take the level out of that "
            "group first, under Named groups."
        )


def require_no_group_named(study: Study, stratum: str) -> None:
    for group in study.named_groups.all():
        if name_key(group.name) == name_key(stratum):
            raise Refused(f"A named group is called {group}, or nearly. Choose another name.")


def _write(group: NamedGroup, plan: Plan, others: list[NamedGroup]) -> None:
    definition = plan.definition
    strata = {
        stratum.name: list(stratum.levels.all())
        for stratum in group.study.strata.prefetch_related("levels")
    }
    require_free_name(definition.name, strata, "a stratum")
    require_free_name(definition.name, map(str, others), "another group")
    chosen = _chosen_levels(definition, strata)
    if definition.target is not None:
        _check_target(definition, chosen, strata)
        if not plan.source.strip():
            raise Refused("Say where the target comes from. With no source, leave it blank.")
    group.name, group.match, group.target = definition.name, definition.match, definition.target
    group.source = plan.source
    group.save()
    group.levels.set(level for own in chosen.values() for level in own)


def _chosen_levels(
    definition: Definition, strata: dict[str, list[Level]]
) -> dict[str, list[Level]]:
    chosen = {}
    for name, labels in definition.levels.items():
        chosen[name] = [level for level in strata.get(name, ()) if level.label in labels]
        if lost := set(labels) - {level.label for level in chosen[name]}:
            raise Refused(f"The study has no level {quoted(min(lost))} of {name}. Choose again.")
        if len(chosen[name]) == len(strata[name]):
            raise Refused(
                f"Every level of {name} is chosen, which tells only who answered the question. "
                "Choose fewer, or none."
            )
    return chosen


def _check_target(
    definition: Definition, chosen: dict[str, list[Level]], strata: dict[str, list[Level]]
) -> None:
    """Refuse a target that the strata's own targets settle, or put out of reach.

    The reach is given by the Fréchet bounds. A level without a target can have any share.
    """
    least, most = [], []
    for name, own in chosen.items():
        known = sum(level.target or 0 for level in own)
        is_open = [level in own for level in strata[name] if level.target is None]
        if len(chosen) == 1 and known:
            raise Refused(
                f"The targets of {name} already settle this group’s share. Leave its own blank."
            )
        least.append(known if all(is_open) else 0)
        most.append(1 if any(is_open) else known)
    if definition.match == ALL:
        low, high = max(sum(least) - len(least) + 1, 0), min(most)
    else:
        low, high = max(least), min(sum(most), 1)
    if not low < (definition.target or 0) < high:
        raise Refused(
            f"By the targets of {' and '.join(chosen)}, this group is between {low:.1%} and "
            f"{high:.1%} of the population. Correct its target, or leave it blank."
        )


def _described(plan: Plan) -> dict[str, str]:
    definition = plan.definition
    return {
        "name": definition.name,
        "rule": definition.in_words,
        "target": str(definition.target or ""),
        "source": plan.source,
    }
