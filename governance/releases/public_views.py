"""What anyone may see of a study's releases."""

from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from governance.public import PublicRequest, public_page
from governance.releases import croissant, showing
from governance.releases.models import CONTROLLED, PUBLIC, Release


@public_page
def benchmark(request: PublicRequest) -> HttpResponse:
    """The newest release that stands."""
    if newest := _issued(request).filter(status=Release.Status.PUBLISHED).first():
        return _page(request, newest)
    context = {"section": "releases", "issued": _issued(request)}
    return render(request, "governance/releases/none_yet.html", context)


@public_page
def release(request: PublicRequest, version: int) -> HttpResponse:
    found = get_object_or_404(_issued(request), version=version)
    return _page(request, found) if found.is_published else _gone(request, found)


@public_page
def sample(request: PublicRequest, version: int) -> HttpResponse:
    found = get_object_or_404(_issued(request), version=version)
    if not found.is_published:
        return _gone(request, found)
    context = {"section": "releases", "release": found, "page": showing.sample_page(request, found)}
    return render(request, "governance/releases/public_sample.html", context)


@public_page
def file(request: PublicRequest, version: int, name: str) -> HttpResponseBase:
    found = get_object_or_404(_issued(request), version=version)
    if name not in PUBLIC:
        raise Http404
    return showing.download(found, name) if found.is_published else _gone(request, found)


def _issued(request: PublicRequest) -> QuerySet[Release]:
    return request.benchmark.releases.filter(status__in=Release.ISSUED).order_by("-version")


def _page(request: PublicRequest, found: Release) -> HttpResponse:
    held = found.grants.filter(revoked_at=None).order_by("pk")
    context = {
        "grant": request.user.is_authenticated and held.filter(holder=request.user).last(),
        "section": "releases",
        "release": found,
        "card": found.card,
        "issued": list(_issued(request)),
        "public": showing.listing(found, PUBLIC),
        "controlled": showing.listing(found, CONTROLLED),
        "citation": croissant.bibtex(found),
        "sections": showing.sections(request, found),
    }
    return render(request, "governance/releases/public.html", context)


def _gone(request: PublicRequest, found: Release) -> HttpResponse:
    context = {"section": "releases", "release": found, "issued": _issued(request)}
    return render(request, "governance/releases/gone.html", context, status=410)
