"""Tell staff of a release that concerns them."""

from governance.releases.models import Release
from studies import mail
from studies.models import Role


def proposed(release: Release) -> None:
    staff = release.study.memberships.filter(role=Role.GOVERNANCE)
    _send(release, list(staff.values_list("user__email", flat=True)), "proposed")


def decided(release: Release) -> None:
    if release.proposed_by and release.proposed_by != release.decided_by:
        _send(release, [release.proposed_by.email], "decided")


def _send(release: Release, to: list[str], name: str) -> None:
    template = f"governance/releases/{name}.txt"
    mail.send(study=release.study, to=to, template=template, context={"release": release})
