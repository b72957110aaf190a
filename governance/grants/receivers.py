"""Tell the holders of grants when the covenant or a release changes."""

from typing import Any

from django.dispatch import receiver

from governance import notices
from governance.covenant import signals as covenant_signals
from governance.covenant.models import Covenant
from governance.grants.permission import running
from governance.releases import signals as release_signals
from governance.releases.models import Release
from studies.models import User


@receiver(covenant_signals.published)
def ask_for_signatures(covenant: Covenant, **_: Any) -> None:
    """Ask the holders of running grants to sign a new covenant."""
    holders = User.objects.filter(grants__in=running(covenant.study)).distinct()
    notices.tell(holders, "grants/mail/covenant", study=covenant.study, covenant=covenant)


@receiver(covenant_signals.counting_signatures)
def count_signatures(covenant: Covenant, **_: Any) -> int:
    """Count the holders of running grants who signed this version."""
    in_force = covenant.signatures.filter(signer__grants__in=running(covenant.study))
    return in_force.values("signer").distinct().count()


@receiver(release_signals.published)
def offer_release(release: Release, **_: Any) -> None:
    """Tell the holders of running grants that a release is published."""
    for grant in running(release.study).select_related("holder"):
        notices.tell(
            [grant.holder], "grants/mail/release", study=release.study, release=release, grant=grant
        )


@receiver(release_signals.withdrawn)
def give_notice(release: Release, **_: Any) -> None:
    """Tell everyone who was granted a release that it is withdrawn.

    Those whose grant has ended are told too, since they may still have a copy.
    """
    holders = User.objects.filter(grants__releases=release).distinct()
    notices.tell(holders, "grants/mail/withdrawn", study=release.study, release=release)
