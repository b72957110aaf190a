"""Show anyone a study's releases."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render

from governance.public import PublicRequest
from governance.releases import croissant, page_context, visibility
from governance.releases.about import about
from governance.releases.models import CONTROLLED, PUBLIC, Release


@visibility.release_page("releases")
def release(request: PublicRequest, found: Release) -> HttpResponse:
    return _page(request, found)


@visibility.release_page("releases")
def file(request: PublicRequest, found: Release, name: str) -> HttpResponseBase:
    if name not in PUBLIC:
        raise Http404
    return page_context.download(found, name)


def _page(request: PublicRequest, found: Release) -> HttpResponse:
    held = found.grants.filter(revoked_at=None).order_by("pk")
    context = {
        "grant": request.user.is_authenticated and held.filter(holder=request.user).last(),
        "section": "releases",
        "release": found,
        "card": found.card,
        "about": about(found.card, request.reader),
        "issued": list(visibility.issued(request.benchmark)),
        "newer": next((each for each in request.standing if each > found.version), None),
        "public": page_context.listing(found, PUBLIC),
        "controlled": page_context.listing(found, CONTROLLED),
        "citation": croissant.bibtex(found),
    }
    return render(request, "governance/releases/public.html", context)
