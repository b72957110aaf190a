from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string

from governance import access
from governance.releases import visibility
from governance.releases.models import Release
from studies import navigation
from studies.access import StaffRequest

navigation.add_tab("Releases", "releases", section="Governance", rule=access.SEE_RELEASES, order=74)

navigation.add_step(
    "Publish a release",
    "releases",
    rule=access.SEE_RELEASES,
    order=61,
    done=lambda study: visibility.issued(study).exists(),
    who="A researcher proposes it, and governance decides",
)


@navigation.panel("governance/releases/panel.html", rule=access.SEE_RELEASES, order=31)
def latest_release(request: StaffRequest) -> dict[str, Any]:
    standing = request.study.releases.exclude(status=Release.Status.DECLINED)
    return {"release": standing.order_by("version").last()}


@navigation.on_front_page
def benchmarks(request: HttpRequest) -> str:
    """List each study's newest published release on the front page."""
    published = Release.objects.filter(status=Release.Status.PUBLISHED).select_related("study")
    newest = {each.study: each for each in published.order_by("study__name", "version")}
    return render_to_string("governance/releases/front.html", {"releases": newest.values()})
