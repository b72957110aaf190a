"""What anyone may see of a study's releases."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render

from governance.public import PublicRequest, public_page
from governance.releases import croissant, finding, showing
from governance.releases.models import CONTROLLED, PUBLIC, Release


@public_page
def benchmark(request: PublicRequest) -> HttpResponse:
    """The newest release that stands."""
    newest = finding.published(request.benchmark).first()
    return _page(request, newest) if newest else finding.none_yet(request, "releases")


@finding.release_page("releases")
def release(request: PublicRequest, found: Release) -> HttpResponse:
    return _page(request, found)


@finding.release_page("releases")
def sample(request: PublicRequest, found: Release) -> HttpResponse:
    context = {"section": "releases", "release": found, "page": showing.sample_page(request, found)}
    return render(request, "governance/releases/public_sample.html", context)


@finding.release_page("releases")
def file(request: PublicRequest, found: Release, name: str) -> HttpResponseBase:
    if name not in PUBLIC:
        raise Http404
    return showing.download(found, name)


def _page(request: PublicRequest, found: Release) -> HttpResponse:
    held = found.grants.filter(revoked_at=None).order_by("pk")
    context = {
        "grant": request.user.is_authenticated and held.filter(holder=request.user).last(),
        "section": "releases",
        "release": found,
        "card": found.card,
        "issued": list(finding.issued(request.benchmark)),
        "public": showing.listing(found, PUBLIC),
        "controlled": showing.listing(found, CONTROLLED),
        "citation": croissant.bibtex(found),
        "sections": showing.sections(request, found),
    }
    return render(request, "governance/releases/public.html", context)
