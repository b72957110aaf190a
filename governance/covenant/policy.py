"""Change how a study decides on access."""

from django.db import transaction

from governance import access
from governance.covenant.models import Policy
from studies import audit
from studies.errors import Refused
from studies.models import Study, User

# Each setting's label, and its least and greatest value.
LIMITS = {
    "quorum": ("Votes that decide a request", 1, 25),
    "grant_days": ("Days that a grant lasts", 1, 1825),
    "report_days": ("Days between usage reports", 1, 1825),
}


@transaction.atomic
def set_policy(
    *, study: Study, quorum: int, grant_days: int, report_days: int, by: User | None
) -> Policy:
    access.GOVERN.require(by, study)
    Study.objects.select_for_update().get(pk=study.pk)
    wanted = {"quorum": quorum, "grant_days": grant_days, "report_days": report_days}
    for name, (label, least, most) in LIMITS.items():
        if not least <= wanted[name] <= most:
            raise Refused(f"{label}: choose from {least} to {most:,}.")
    policy = Policy.of(study)
    changed = {name: value for name, value in wanted.items() if value != getattr(policy, name)}
    if changed:
        policy, _ = Policy.objects.update_or_create(study=study, defaults=wanted)
        audit.record("access_policy.set", policy, study=study, by=by, **changed)
    return policy
