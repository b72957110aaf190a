"""Read and change the rules that a study flags by."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from items.kinds import CHECKS
from items.models import Item
from items.review.fitness import why_unpaired
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.quality.models import QualityRules
from surveys.quality.rules import LIMITS, PRESETS, Rules
from surveys.setup import stale_forms


def rules_of(study: Study) -> Rules:
    stored = QualityRules.objects.filter(study=study).first()
    return Rules(**stored.rules) if stored else Rules()


def counted_checks(study: Study) -> QuerySet[Item]:
    """Return the study's attention and consistency checks that count toward flags.

    Only their latest approved wording counts, so mending a faulty check clears its failures. A
    check whose twin was rejected does not count.
    """
    checks = study.items.filter(kind__in=CHECKS).exclude(approved_revision=None)
    return checks.exclude(status=Item.Status.REJECTED).exclude(twin__status=Item.Status.REJECTED)


def broken_checks(study: Study) -> list[tuple[Item, str]]:
    """Return each approved consistency check that cannot be compared with its twin, and why."""
    checks = study.items.filter(status=Item.Status.APPROVED, kind__in=CHECKS).exclude(twin=None)
    whole = checks.select_related("current_revision", "twin__current_revision").order_by("pk")
    reasons = ((check, why_unpaired(check.revision.wording, check.twin)) for check in whole)
    return [(check, reason) for check, reason in reasons if reason]


def basis_of(study: Study) -> dict[str, Any]:
    """Return all that flags depend on besides answers.

    Stored counts keep a copy, by which they are known to be old.
    """
    checks = counted_checks(study).values_list("approved_revision", flat=True)
    basis = {"rules": asdict(rules_of(study)), "checks": list(checks.order_by("pk"))}
    broken = [check.pk for check, _ in broken_checks(study)]
    return basis | {"broken": broken} if broken else basis


@transaction.atomic
def change(*, study: Study, rules: Rules, seen: str | None = None, by: User | None) -> None:
    """Store new rules, unless they are out of bounds or the form is stale."""
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    before = rules_of(study)
    if changed := stale_forms.changes(before, rules):
        stale_forms.require_fresh(before, seen)
        _check(rules)
        QualityRules.objects.update_or_create(study=study, defaults={"rules": asdict(rules)})
        said = {name: "off" if value is None else value for name, value in changed.items()}
        audit.record("quality.changed", study, study=study, by=by, **said)


def _check(rules: Rules) -> None:
    if rules.method not in PRESETS:
        raise Refused(f"Checks are judged by {' or '.join(PRESETS)}.")
    for name, (low, high) in LIMITS.items():
        if (value := getattr(rules, name)) is not None and not low <= value <= high:
            raise Refused(f"The setting {name} must be from {low} to {high}.")
