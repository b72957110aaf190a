"""Holders are told when the covenant or a release changes."""

from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from governance.applications import notices
from governance.covenant import signals as covenants
from governance.covenant.models import Covenant
from governance.grants.models import Grant
from governance.releases import signals as releases
from governance.releases.models import Release
from studies.models import Study, User


@receiver(covenants.published)
def ask_for_signatures(covenant: Covenant, **_: Any) -> None:
    holders = User.objects.filter(grants__in=_running(covenant.study)).distinct()
    notices.tell(holders, "grants/mail/covenant", study=covenant.study, covenant=covenant)


@receiver(covenants.counting_signatures)
def count_signatures(covenant: Covenant, **_: Any) -> int:
    in_force = covenant.signatures.filter(signer__grants__in=_running(covenant.study))
    return in_force.values("signer").distinct().count()


@receiver(releases.published)
def offer_release(release: Release, **_: Any) -> None:
    for grant in _running(release.study).select_related("holder"):
        notices.tell(
            [grant.holder], "grants/mail/release", study=release.study, release=release, grant=grant
        )


@receiver(releases.withdrawn)
def give_notice(release: Release, **_: Any) -> None:
    """Also to those whose grant has ended, since they may still have a copy."""
    holders = User.objects.filter(grants__releases=release).distinct()
    notices.tell(holders, "grants/mail/withdrawn", study=release.study, release=release)


def _running(study: Study) -> QuerySet[Grant]:
    return study.grants.filter(revoked_at=None, expires_on__gte=timezone.localdate())
