"""Decide whether somebody may have a release now, from the dates at each call."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date

from django.db.models import QuerySet
from django.urls import reverse

from governance.applications.models import Signature
from governance.covenant.models import Covenant
from governance.grants.models import Grant
from governance.releases.models import Release
from studies.models import Study, User

LABELS = {
    "revoked": "Revoked",
    "expired": "Expired",
    "report_overdue": "Suspended: report overdue",
    "covenant_unsigned": "Suspended: new covenant unsigned",
    "second_factor": "Needs two-factor sign-in",
}


@dataclass(frozen=True)
class Refusal:
    """Say why a download is refused, and what would mend that."""

    code: str
    message: str
    remedy: str = ""
    remedy_url: str = ""

    @property
    def label(self) -> str:
        return LABELS[self.code]

    @property
    def tone(self) -> str:
        return {"revoked": "error", "expired": ""}.get(self.code, "warning")


def running(study: Study) -> QuerySet[Grant]:
    """Return the grants that are neither revoked nor expired, though they may be suspended."""
    unended = study.grants.filter(revoked_at=None, expires_on__gte=study.today())
    return unended.exclude(report_due_on=None)


def refusal(user: User, release: Release) -> Refusal | None:
    """Return why `user` may not download the release's controlled files, or None if they may."""
    if release.status == Release.Status.WITHDRAWN:
        return Refusal("withdrawn", f"{release} is withdrawn. Stop using it and delete your copy.")
    held = user.grants.filter(study=release.study_id).select_related("study").order_by("-pk")
    covering = list(held.filter(releases=release))
    if not (covering and release.is_published and user.is_active):
        if grant := held.filter(revoked_at=None).first():
            remedy = ("Add it by renewing", _renewal(grant))
        else:
            remedy = ("Request access", reverse("request-access", args=[release.study.slug]))
        return Refusal(
            "not_covered", f"No grant of yours covers release {release.version}.", *remedy
        )
    found = list(holds(covering).values())
    if None in found:
        return None
    # Of several grants, the one that is easiest to mend.
    return max(filter(None, found), key=lambda each: list(LABELS).index(each.code))


def holds(grants: Collection[Grant]) -> dict[int, Refusal | None]:
    """Return what holds each grant back, by its id.

    It takes three queries, however many grants there are.
    """
    holders, studies = {each.holder_id for each in grants}, {each.study_id for each in grants}
    covenants = Covenant.objects.filter(study__in=studies).only("study", "version")
    current = {covenant.study_id: covenant for covenant in covenants.order_by("version")}
    signatures = Signature.objects.filter(signer__in=holders, covenant__in=current.values())
    signed = set(signatures.values_list("signer", "covenant"))
    # A late report suspends all of a person's grants in the study, or a second would get round it.
    held = Grant.objects.filter(holder__in=holders, study__in=studies, revoked_at=None)
    overdue = {
        (grant.holder_id, grant.study_id): grant
        for grant in held.select_related("study")
        if grant.is_overdue
    }

    def hold(grant: Grant) -> Refusal | None:
        if grant.revoked_at:
            return Refusal("revoked", f"Your grant was revoked. The reason: {grant.reason}")
        if grant.has_expired:
            message = f"Your grant ended on {_day(grant.expires_on)}. Renew it to go on."
            return Refusal("expired", message, "Renew the grant", _renewal(grant))
        if (owing := overdue.get((grant.holder_id, grant.study_id))) and owing.report_due_on:
            message = (
                f"Your usage report was due on {_day(owing.report_due_on)}. "
                "Access resumes as soon as you send it."
            )
            page = reverse("usage-report", args=[owing.pk])
            return Refusal("report_overdue", message, "Send the report", page)
        covenant = current[grant.study_id]
        if (grant.holder_id, covenant.pk) not in signed:
            message = (
                f"The covenant is now at version {covenant.version}. "
                "Access resumes as soon as you sign it."
            )
            page = reverse("sign-covenant", args=[grant.study.slug])
            return Refusal("covenant_unsigned", message, "Read and sign it", page)
        return None

    return {grant.pk: hold(grant) for grant in grants}


def with_holds(grants: Iterable[Grant]) -> list[tuple[Grant, Refusal | None]]:
    """Pair each grant with what holds it back, or with None."""
    listed = list(grants)
    found = holds(listed)
    return [(grant, found[grant.pk]) for grant in listed]


def _renewal(grant: Grant) -> str:
    return reverse("renew-grant", args=[grant.study.slug, grant.pk])


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
