"""Publish a new version of the covenant, and change how a study decides on access.

Earlier versions never change.
"""

from django.db import transaction

from governance import access
from governance.covenant import signals
from governance.covenant.models import Covenant, Policy
from governance.covenant.terms import Terms
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys.setup.stale_forms import Stale

# Each setting's label, and its least and greatest value.
LIMITS = {
    "quorum": ("Votes that decide a request", 1, 25),
    "grant_days": ("Days that a grant lasts", 1, 1825),
    "report_days": ("Days between usage reports", 1, 1825),
}


def in_force(study: Study) -> Covenant | None:
    """Return the study's latest covenant, if it has one."""
    return study.covenants.order_by("version").last()


@transaction.atomic
def publish(
    *, study: Study, terms: Terms, changes: str = "", seen: int | None = None, by: User | None
) -> Covenant:
    """Publish the next version of the covenant, unless its terms are those in force.

    `seen` is the version that was edited: 0 for none, and None where no form was used.
    """
    access.GOVERN.require(by, study)
    Study.lock(study.pk)
    latest = in_force(study)
    if latest and Terms.of(latest) == terms:
        return latest
    check(terms=terms, changes=changes, seen=seen, latest=latest)
    covenant = study.covenants.create(
        version=latest.version + 1 if latest else 1,
        text=terms.text,
        forbidden_uses=list(terms.forbidden_uses),
        agreement=terms.agreement,
        changes=changes.strip(),
        published_by=by,
    )
    audit.record("covenant.published", covenant, study=study, by=by, digest=covenant.digest)
    signals.published.send(Covenant, covenant=covenant)
    return covenant


def check(*, terms: Terms, changes: str, seen: int | None, latest: Covenant | None) -> None:
    """Refuse what cannot follow `latest`."""
    terms.check()
    if latest is None:
        return
    if seen not in (None, latest.version):
        raise Stale(
            f"Version {latest.version} was published while you were editing, so yours is not "
            "published yet. Review your changes again to see how they differ from it.",
            latest.version,
        )
    if Terms.of(latest) == terms:
        raise Refused(f"This is the same as version {latest.version}; change something first.")
    if not changes.strip():
        raise Refused("Say what changed and why, for those who have to sign again.")


def signatures_on(covenant: Covenant) -> int:
    """Count the signatures that a new version would void."""
    counts = signals.counting_signatures.send(Covenant, covenant=covenant)
    return sum(int(count or 0) for _, count in counts)


@transaction.atomic
def set_policy(
    *, study: Study, quorum: int, grant_days: int, report_days: int, by: User | None
) -> Policy:
    access.GOVERN.require(by, study)
    Study.lock(study.pk)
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
