from django.http import HttpRequest
from django.template.loader import render_to_string

from governance import access, public_names
from governance.public import reader_for
from governance.releases.models import Release
from studies import navigation
from surveys.language import phrases

navigation.add_tab(
    "Releases", "releases", section="Data", rule=access.SEE_RELEASES, order=70, group="Governance"
)
phrases.on_public_pages(public_names.names)


@navigation.on_front_page
def benchmarks(request: HttpRequest) -> str:
    """List each study's newest published release on the front page."""
    published = Release.objects.filter(status=Release.Status.PUBLISHED).select_related("study")
    newest = {each.study: each for each in published.order_by("study__name", "version")}
    releases = [(release, reader_for(request, study)) for study, release in newest.items()]
    return render_to_string("governance/releases/front.html", {"releases": releases})
